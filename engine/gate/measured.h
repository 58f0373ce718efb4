// Brings the stopwatch's results into the verdict.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// Adds the measurement and its findings to the outcome. `decide` then gives the verdict.
void judge_measurement(Comparison& comparison, Measurement measurement, const Policy& policy);

// Fails if benchmarks were selected, and none of them gave a time or an error.
void require_something_timed(const Measurement& measurement);

// Fails for a pattern of the policy that is meant for benchmarks, and matches none of these names.
void require_benchmark_patterns_match(const std::vector<std::string>& names, const Policy& policy);

}  // namespace jitgate
