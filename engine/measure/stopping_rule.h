// When a benchmark has had enough launches, and what they say.
#pragma once

#include "engine/measure/launch.h"
#include "engine/model/benchmark.h"

namespace jitgate {

constexpr size_t least_launches = 2;
constexpr size_t most_launches = 10;

struct Conclusion {
  bool is_final = false;  // otherwise another launch is wanted, and the rest is what can be said without it
  BenchmarkResult result = BenchmarkResult::unsure;
  MeasuredTime time;
  MeasuredAllocation allocated;
};

// Of `least_launches` or more. `threshold` is the ratio from which a benchmark is slower, such as 1.1.
Conclusion conclude(std::span<const Launch> launches, double threshold);

}  // namespace jitgate
