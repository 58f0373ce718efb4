// A launch is one fresh process for each side. They take turns in short slices, so that whatever else the machine does
// falls on both alike.
#pragma once

#include <optional>
#include <span>

#include "engine/model/both.h"

namespace jitgate {

// What some calls of a benchmark took. Times are in nanoseconds.
struct Slice {
  double calls = 0;
  double wall = 0;
  double process_cpu = 0;
  double thread_cpu = 0;  // of the thread that made the calls
  double bytes = 0;
  double collections = 0;
  double waits = 0;              // how often that thread gave up the processor by itself
  std::optional<double> queued;  // how long it was ready while others had the processor, if the system says
};

// All figures are for one operation.
struct Launch {
  Both<double> cpu_nanoseconds = {};  // with the waits that are too rare for the wall clock's median
  Both<double> wall_nanoseconds = {};
  Both<double> bytes = {};
  bool needs_wall_clock = false;  // a side waits or uses other threads, which CPU time cannot see
};

// Whether other threads did a good part of the work.
bool uses_threads(std::span<const Slice> slices);

// The sides have the same number of slices, and those at one index ran next to each other.
// Without `counts_waits`, the system does not tell waiting from being interrupted.
Launch summarise_launch(const Both<std::span<const Slice>>& slices, double operations_per_call, bool counts_waits);

}  // namespace jitgate
