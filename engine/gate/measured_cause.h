// Why a benchmark changed: where its time went, and what the comparison of the code found in the methods that it ran.
#pragma once

#include <span>

#include "engine/model/outcome.h"

namespace jitgate {

// Gives the benchmark's finding its reason, its place and the code that proves it, and a `cause` that it shares with
// other benchmarks' findings of the same origin. `of_code` are the findings in methods.
void explain_measured(Finding& finding, const Benchmark& benchmark, std::span<const Finding> of_code);

// Whether the benchmark ran the finding's method, at its level.
bool runs_method_of(const Benchmark& benchmark, const Finding& finding);

}  // namespace jitgate
