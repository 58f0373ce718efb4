// Divides a benchmark's measured time among its loops and callees, by where its samples were.
#pragma once

#include "engine/model/benchmark.h"

namespace jitgate {

// From the largest gain of time to the largest loss, without those that have under 1% on both sides.
std::vector<TimeSpent> divide_time(const Both<SampledStacks>& profiles, Both<double> nanoseconds);

}  // namespace jitgate
