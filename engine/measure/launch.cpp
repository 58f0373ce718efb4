#include "engine/measure/launch.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/measure/statistics.h"

namespace jitgate {
namespace {

double sum_of(std::span<const Slice> slices, double Slice::* field) {
  double sum = 0;
  for (const Slice& slice : slices) sum += slice.*field;
  return sum;
}

// A collection or a page fault makes an odd slice wait, in any benchmark.
bool usually_waits(std::span<const Slice> slices, bool counts_waits) {
  constexpr double least_busy_share = 0.8;
  const auto waited = [&](const Slice& slice) {
    return counts_waits ? slice.waits > 0 : slice.thread_cpu < least_busy_share * slice.wall;
  };
  return 2 * std::ranges::count_if(slices, waited) >= std::ssize(slices);
}

// What is left of the wall time when the thread neither ran nor was ready to. A collection waits for the runtime's own
// threads, whose time in the queue is not known.
double time_spent_waiting(std::span<const Slice> slices) {
  double sum = 0;
  for (const Slice& slice : slices) {
    if (slice.waits > 0 && slice.collections == 0 && slice.queued)
      sum += std::max(0.0, slice.wall - slice.process_cpu - *slice.queued);
  }
  return sum;
}

// A clock can stand still over a very short call, and a ratio needs more than zero.
double per_call(double nanoseconds, double calls) { return std::max(nanoseconds, 1.0) / calls; }

}  // namespace

bool uses_threads(std::span<const Slice> slices) {
  // A background collection alone stays below this.
  constexpr double least_share_of_others = 0.15;
  return sum_of(slices, &Slice::thread_cpu) < (1 - least_share_of_others) * sum_of(slices, &Slice::process_cpu);
}

Launch summarise_launch(const Both<std::span<const Slice>>& slices, double operations_per_call, bool counts_waits) {
  const auto waits_or_uses_threads = [&](Side side) {
    return uses_threads(slices[side]) || usually_waits(slices[side], counts_waits);
  };
  Launch launch = {.needs_wall_clock = std::ranges::any_of(both_sides, waits_or_uses_threads)};
  for (const Side side : both_sides) {
    const double calls = sum_of(slices[side], &Slice::calls);
    // Sums, since the least or the median slice would hide collections and rare expensive calls.
    const double time =
        sum_of(slices[side], &Slice::process_cpu) + (launch.needs_wall_clock ? 0 : time_spent_waiting(slices[side]));
    launch.cpu_nanoseconds[side] = per_call(time, calls) / operations_per_call;
    // Rounded, since the runtime itself allocates now and then.
    launch.bytes[side] = std::round(sum_of(slices[side], &Slice::bytes) / calls) / operations_per_call;
  }
  // Medians, since on a busy machine a slice's wall time can hold another program's turn.
  std::vector<double> base_times;
  std::vector<double> ratios;
  for (size_t pair = 0; pair < slices.base.size(); ++pair) {
    base_times.push_back(per_call(slices.base[pair].wall, slices.base[pair].calls));
    ratios.push_back(per_call(slices.diff[pair].wall, slices.diff[pair].calls) / base_times.back());
  }
  launch.wall_nanoseconds.base = median_of(base_times) / operations_per_call;
  launch.wall_nanoseconds.diff = launch.wall_nanoseconds.base * median_of(ratios);
  return launch;
}

}  // namespace jitgate
