// Two launches of one build differ by far more than two slices of one launch, because dynamic PGO and the placing of
// code come out differently each time. So a launch counts as one observation, the log of its ratio, and launches are
// added until the answer is plain. With m their mean, h its margin and L the log of the threshold:
//
//   from 2 launches   not slower if m < L/2, and no launch is past the threshold
//   from 4            slower if m > L, m - h > L/2 and m is several h; not slower if m < L/2 or m + h < L
//   at 10             unsure
//
// Equal code thus costs two launches. Every look at the launches is a chance of a false alarm, and a suite has many
// benchmarks: the third condition is what keeps the noisy ones from failing. Faster is the mirror image.
#include "engine/measure/stopping_rule.h"

#include <algorithm>
#include <cmath>

#include "engine/measure/statistics.h"

namespace jitgate {
namespace {

// Dynamic PGO can go another way in two launches out of three, and still rarely does in four out of four.
constexpr size_t launches_for_a_change = 4;

enum class Answer : uint8_t { no, open, yes };

// Whether the log ratios, whose mean has this margin, are above the threshold's log.
Answer is_above(std::span<const double> log_ratios, double margin, double limit) {
  const double mean = mean_of(log_ratios);
  if (log_ratios.size() < launches_for_a_change)
    return mean < limit / 2 && std::ranges::max(log_ratios) < limit ? Answer::no : Answer::open;
  // From 3 at four launches to 1.8 at ten. By Student's t, equal code then gets this far in 3 looks out of 1,000.
  const double margins_from_no_change = 1 + 8 / static_cast<double>(log_ratios.size());
  if (mean > limit && mean - margin > limit / 2 && mean > margins_from_no_change * margin) return Answer::yes;
  return mean < limit / 2 || mean + margin < limit ? Answer::no : Answer::open;
}

struct ClockReading {
  MeasuredTime time;
  Answer slower = Answer::open;
  Answer faster = Answer::open;
};

ClockReading read_clock(std::span<const Launch> launches, Both<double> Launch::* clock, double threshold) {
  // Launches can agree by chance more closely than the next one will.
  constexpr double least_deviation = 0.01;
  // Below this, where a few instructions lie decides the time, and launches are several times as noisy.
  constexpr double tiny_nanoseconds = 10;
  MeasuredTime time = {.is_wall_time = clock == &Launch::wall_nanoseconds};
  std::vector<double> log_ratios;
  std::vector<double> log_base_times;
  for (const Launch& launch : launches) {
    time.launches.push_back((launch.*clock).diff / (launch.*clock).base);
    log_ratios.push_back(std::log(time.launches.back()));
    log_base_times.push_back(std::log((launch.*clock).base));
  }
  const double mean = mean_of(log_ratios);
  time.ratio = std::exp(mean);
  time.nanoseconds.base = std::exp(mean_of(log_base_times));
  time.nanoseconds.diff = time.nanoseconds.base * time.ratio;
  const bool is_tiny = std::max(time.nanoseconds.base, time.nanoseconds.diff) < tiny_nanoseconds;
  const double margin = margin_of(log_ratios, least_deviation) * (is_tiny ? 2 : 1);
  time.low = std::exp(mean - margin);
  time.high = std::exp(mean + margin);
  const double limit = std::log(threshold);
  const Answer slower = is_above(log_ratios, margin, limit);
  std::ranges::transform(log_ratios, log_ratios.begin(), std::negate<>());
  return {std::move(time), slower, is_above(log_ratios, margin, limit)};
}

// CPU time is the steadier clock. For a benchmark that waits or uses threads, wall time is what its caller feels; but
// that is a median, so more CPU time still counts, unless it bought less wall time or is a small part of it.
ClockReading deciding_reading(std::span<const Launch> launches, double threshold) {
  ClockReading cpu = read_clock(launches, &Launch::cpu_nanoseconds, threshold);
  if (2 * std::ranges::count(launches, true, &Launch::needs_wall_clock) < std::ssize(launches)) return cpu;
  ClockReading wall = read_clock(launches, &Launch::wall_nanoseconds, threshold);
  const bool mostly_computes = 2 * cpu.time.nanoseconds.diff > wall.time.nanoseconds.diff;
  return mostly_computes && wall.faster == Answer::no && cpu.slower > wall.slower ? cpu : wall;
}

// PGO decides in each launch anew what goes on the stack, so the sides' ranges must not overlap.
MeasuredAllocation compare_bytes(std::span<const Launch> launches, double threshold) {
  const Both<std::vector<double>> bytes = for_both([&](Side side) {
    std::vector<double> values;
    for (const Launch& launch : launches) values.push_back(launch.bytes[side]);
    std::ranges::sort(values);
    return values;
  });
  MeasuredAllocation allocated = {{median_of(bytes.base), median_of(bytes.diff)}};
  if (bytes.diff.front() > bytes.base.back() * threshold)
    allocated.change = bytes.base.back() == 0 ? AllocationChange::first : AllocationChange::grew;
  if (bytes.base.front() > bytes.diff.back() * threshold) allocated.change = AllocationChange::shrank;
  return allocated;
}

}  // namespace

Conclusion conclude(std::span<const Launch> launches, double threshold) {
  ClockReading reading = deciding_reading(launches, threshold);
  Conclusion conclusion = {.time = std::move(reading.time), .allocated = compare_bytes(launches, threshold)};
  if (reading.slower == Answer::yes) conclusion.result = BenchmarkResult::slower;
  if (reading.slower == Answer::no)
    conclusion.result = reading.faster == Answer::yes ? BenchmarkResult::faster : BenchmarkResult::same;
  const bool are_bytes_open =
      conclusion.allocated.change != AllocationChange::none && launches.size() < launches_for_a_change;
  if (are_bytes_open) conclusion.allocated.change = AllocationChange::none;
  const bool is_open = reading.slower == Answer::open || reading.faster == Answer::open || are_bytes_open;
  conclusion.is_final = !is_open || launches.size() >= most_launches;
  return conclusion;
}

}  // namespace jitgate
