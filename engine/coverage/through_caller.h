// Inlining and extracting make methods come and go. Their cost is judged as part of the caller's.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// For each of the comparison's pairs: whether only one side has it, and it is part of a method that both have.
// `all_pairs` has those that were not selected too.
std::vector<bool> judged_through_caller(const Comparison& comparison, const std::vector<MethodPair>& all_pairs,
                                        const Parallel& parallel);

}  // namespace jitgate
