// The statistics of a measurement, on seeded timings whose truth is known.
#include <cmath>
#include <random>

#include "engine/measure/enough_samples.h"
#include "engine/measure/statistics.h"
#include "engine/measure/stopping_rule.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

constexpr double usual_threshold = 1.1;

Launch launch_of(double ratio, double base_nanoseconds = 100, Both<double> bytes = {}) {
  const Both<double> times = {base_nanoseconds, base_nanoseconds * ratio};
  return {.cpu_nanoseconds = times, .wall_nanoseconds = times, .bytes = bytes};
}

template <class NextLaunch>
Conclusion launch_until_final(const NextLaunch& next) {
  std::vector<Launch> launches = {next()};
  for (;;) {
    launches.push_back(next());
    if (Conclusion conclusion = conclude(launches, usual_threshold); conclusion.is_final) return conclusion;
  }
}

// The standard library's distributions differ between systems, and its engines do not.
class Noise {
 public:
  double uniform() { return (static_cast<double>(engine_()) + 0.5) / 0x1p32; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::acos(-1.0) * uniform());
  }

 private:
  std::mt19937 engine_{20};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same timings in every run
};

struct Rates {
  std::map<BenchmarkResult, double> results;
  double covered = 0;  // by the interval
  double launches = 0;
};

template <class NextRatio>
Rates rates_of(double truth, const NextRatio& next_ratio) {
  constexpr int trials = 4000;
  Rates rates;
  for (int trial = 0; trial < trials; ++trial) {
    const Conclusion conclusion = launch_until_final([&] { return launch_of(next_ratio()); });
    rates.results[conclusion.result] += 1.0 / trials;
    rates.covered += conclusion.time.low <= truth && truth <= conclusion.time.high ? 1.0 / trials : 0;
    rates.launches += static_cast<double>(conclusion.time.launches.size()) / trials;
  }
  return rates;
}

Rates rates_with_deviation(double truth, double deviation) {
  Noise noise;
  return rates_of(truth, [&] { return truth * std::exp(deviation * noise.normal()); });
}

TEST_CASE("the mean, the median and the margin are those of the textbook") {
  const std::vector<double> values = {1, 2, 3, 10};
  CHECK(mean_of(values) == 4);
  CHECK(median_of(values) == 2.5);
  CHECK(median_of({9, 1, 4}) == 4);
  // The deviation is 4.082, and t for three degrees of freedom 2.353.
  CHECK(margin_of(values, 0) == doctest::Approx(4.803).epsilon(0.001));
  CHECK(margin_of(std::vector<double>{5, 5, 5, 5}, 2) == doctest::Approx(2.353));
}

TEST_CASE("steady timings take two launches if they are equal, and four if they are not") {
  for (const auto& [ratio, result, launches] :
       {std::tuple(1.0, BenchmarkResult::same, 2U), std::tuple(1.07, BenchmarkResult::same, 4U),
        std::tuple(1.12, BenchmarkResult::slower, 4U), std::tuple(0.5, BenchmarkResult::faster, 4U),
        std::tuple(1.098, BenchmarkResult::unsure, 10U)}) {
    const Conclusion conclusion = launch_until_final([steady = ratio] { return launch_of(steady); });
    CHECK(conclusion.result == result);
    CHECK(conclusion.time.launches.size() == launches);
    CHECK(conclusion.time.ratio == doctest::Approx(ratio));
    CHECK(conclusion.time.nanoseconds.diff / conclusion.time.nanoseconds.base == doctest::Approx(ratio));
  }
}

TEST_CASE("equal code is almost never slower, however noisy its launches are") {
  for (const auto& [deviation, most_alarms] : {std::pair(0.02, 0.0), std::pair(0.05, 0.001), std::pair(0.14, 0.012)}) {
    Rates rates = rates_with_deviation(1, deviation);
    CHECK(rates.results[BenchmarkResult::slower] <= most_alarms);
    CHECK(rates.results[BenchmarkResult::same] > 0.9);
  }
  CHECK(rates_with_deviation(1, 0.02).launches < 2.1);
}

TEST_CASE("nor is equal code that PGO makes half as slow again in one launch out of five") {
  Noise noise;
  const auto time = [&] { return (noise.uniform() < 0.2 ? 1.5 : 1) * std::exp(0.02 * noise.normal()); };
  Rates rates = rates_of(1, [&] {
    const double base = time();
    return time() / base;
  });
  CHECK(rates.results[BenchmarkResult::slower] < 0.01);
}

TEST_CASE("a slowdown is found, and lies in its interval") {
  for (const auto& [truth, deviation] : {std::pair(1.15, 0.02), std::pair(1.25, 0.05), std::pair(2.0, 0.14)}) {
    Rates rates = rates_with_deviation(truth, deviation);
    CHECK(rates.results[BenchmarkResult::slower] > 0.99);
    CHECK(rates.covered > 0.87);
    CHECK(rates_with_deviation(1 / truth, deviation).results[BenchmarkResult::faster] > 0.99);
  }
}

TEST_CASE("a case of a few nanoseconds gets twice the margin") {
  const auto margin = [](double nanoseconds) {
    return std::log(conclude(std::vector(4, launch_of(1, nanoseconds)), usual_threshold).time.high);
  };
  CHECK(margin(3) == doctest::Approx(2 * margin(300)));
}

TEST_CASE("wall time decides only for a case that waits or uses threads") {
  const auto result = [](Both<double> cpu, Both<double> wall, bool needs_wall_clock) {
    return launch_until_final([&] { return Launch{cpu, wall, {}, needs_wall_clock}; }).result;
  };
  CHECK(result({100, 100}, {100, 300}, false) == BenchmarkResult::same);
  CHECK(result({100, 100}, {100, 300}, true) == BenchmarkResult::slower);
  // More threads, a rare expensive call, and a little more work beside a long wait.
  CHECK(result({100, 130}, {100, 50}, true) == BenchmarkResult::faster);
  CHECK(result({100, 200}, {100, 100}, true) == BenchmarkResult::slower);
  CHECK(result({10, 20}, {1000, 1010}, true) == BenchmarkResult::same);
}

TEST_CASE("bytes count only where the sides' launches do not overlap") {
  const auto change = [](std::vector<Both<double>> bytes) {
    size_t next = 0;
    return launch_until_final([&] { return launch_of(1, 100, bytes[next++ % bytes.size()]); }).allocated.change;
  };
  CHECK(change({{0, 24}}) == AllocationChange::first);
  CHECK(change({{100, 120}}) == AllocationChange::grew);
  CHECK(change({{100, 108}}) == AllocationChange::none);
  CHECK(change({{24, 0}}) == AllocationChange::shrank);
  CHECK(change({{0, 24}, {0, 24}, {24, 24}}) == AllocationChange::none);
}

TEST_CASE("a launch counts a rare expensive call or wait, and not another program's turn") {
  const Slice usual = {.calls = 1000, .wall = 1e6, .process_cpu = 1e6, .thread_cpu = 1e6, .bytes = 48'010};
  const std::vector<Slice> base(20, usual);
  std::vector<Slice> diff = base;
  diff[3].wall = 50e6;
  diff[7] = {.calls = 1000, .wall = 21e6, .process_cpu = 21e6, .thread_cpu = 21e6, .bytes = 48'000, .waits = 1};
  const Launch launch = summarise_launch({base, diff}, 2, true);
  CHECK(launch.cpu_nanoseconds.base == 500);
  CHECK(launch.cpu_nanoseconds.diff == 1000);
  CHECK(launch.wall_nanoseconds.diff == 500);
  CHECK(launch.bytes.diff == 24);
  CHECK_FALSE(launch.needs_wall_clock);

  diff[3].waits = 1;
  diff[3].queued = 29e6;
  CHECK(summarise_launch({base, diff}, 2, true).cpu_nanoseconds.diff == 1500);

  for (Slice& slice : diff) slice.wall = 3 * slice.process_cpu;
  CHECK_FALSE(summarise_launch({base, diff}, 1, true).needs_wall_clock);
  CHECK(summarise_launch({base, diff}, 1, false).needs_wall_clock);
  for (Slice& slice : diff) slice.thread_cpu /= 2;
  CHECK(summarise_launch({base, diff}, 1, true).needs_wall_clock);
}

TEST_CASE("sampling goes on for longer only where that gives a profile that would be missing") {
  const auto sampled_at = [](double samples_a_second) {
    double seconds = 0;
    while (needs_more_samples(static_cast<size_t>(samples_a_second * seconds), seconds)) seconds += 0.125;
    return seconds;
  };
  CHECK(sampled_at(4000) < 1);
  CHECK(sampled_at(100) == 3);
  for (const double slow_rate : {8, 20, 30}) {
    CHECK(slow_rate * sampled_at(slow_rate) > least_samples);
    CHECK(sampled_at(slow_rate) <= 15);
  }
  CHECK(sampled_at(2) == 3);
}

}  // namespace
}  // namespace jitgate::test
