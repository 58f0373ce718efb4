// What the stopwatch makes of findings on the code.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// The doubts of an estimated error that a benchmark made milder.
constexpr Text measured_faster_doubt = "measured-faster";
constexpr Text measured_same_doubt = "measured-same";

// Whether a benchmark that runs the finding's method is slower, may be, or broke.
bool is_borne_out(const Finding& finding, const std::vector<Benchmark>& benchmarks);

// Makes a warning of an estimated error that no benchmark bears out, if one is faster, or is as fast and spent so much
// time in that code that the slowdown would have shown.
void lower_cleared_errors(Comparison& comparison, const std::vector<Benchmark>& benchmarks, const Policy& policy);

// The code that a benchmark was sampled in differs from launch to launch, so its findings explain the time and do not
// outvote it. `verdict` is the benchmark's own finding on its time, or null.
void hold_to_measured_time(std::vector<Finding>& findings, const Benchmark& benchmark, const Finding* verdict);

}  // namespace jitgate
