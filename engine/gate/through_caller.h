// Inlining and extracting make methods come and go. Their cost is judged as part of the caller's.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// For each pair: whether only one side has it, and a judged method calls it on that side alone.
std::vector<bool> judged_through_caller(const Comparison& comparison, const Parallel& parallel);

}  // namespace jitgate
