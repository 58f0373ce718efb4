#include "engine/report/benchmarks.h"

#include <map>
#include <span>

#include "engine/model/wording.h"
#include "engine/report/escape.h"

namespace jitgate {
namespace {

constexpr size_t longest_title = 100;

// What tells cases apart is at the end of their names, so a long one gives up its namespace first.
std::string short_title(const Benchmark& benchmark) {
  constexpr size_t longest_with_namespace = 70;
  std::string title = benchmark.title();
  const Text method = without_parameters(benchmark.name);
  const size_t dot = before(method.substr(0, method.rfind('.')), "<").rfind('.');
  if (title.size() > longest_with_namespace && dot != npos) title.erase(0, dot + 1);
  return shortened(title, longest_title);
}

std::vector<std::string> benchmark_row(const Benchmark& benchmark) {
  const MeasuredTime time = benchmark.time.value_or(MeasuredTime{});
  const Both<double> bytes = benchmark.allocated.value_or(MeasuredAllocation{}).bytes;
  return {plain_text(short_title(benchmark)),
          time_text(time.nanoseconds.base),
          time_text(time.nanoseconds.diff),
          fmt::format("{} ({} to {})", ratio_text(time.ratio), ratio_text(time.low), ratio_text(time.high)),
          bytes_text(bytes.base),
          bytes_text(bytes.diff),
          std::string(name_of(benchmark.result))};
}

}  // namespace

std::string measurement_phrase(const Measurement& measurement) {
  const std::vector<Benchmark>& benchmarks = measurement.benchmarks;
  const int64_t unreached = std::ranges::count(benchmarks, BenchmarkResult::not_reached, &Benchmark::result);
  const int64_t unmeasured = std::ranges::count(benchmarks, BenchmarkResult::not_measured, &Benchmark::result);
  const Shard& shard = measurement.shard;
  return fmt::format("timed {} of {}{}{}{}", std::ssize(benchmarks) - unreached - unmeasured,
                     counted(std::ssize(benchmarks), "benchmark"),
                     shard.count > 1 ? fmt::format(" in shard {}/{}", shard.index, shard.count) : "",
                     unreached > 0 ? fmt::format(", {} not reached", unreached) : "",
                     unmeasured > 0 ? fmt::format(", {} not measured", unmeasured) : "");
}

std::vector<const Benchmark*> timed_benchmarks(const Measurement& measurement) {
  std::vector<const Benchmark*> timed;
  for (const Benchmark& benchmark : measurement.benchmarks) {
    if (benchmark.time) timed.push_back(&benchmark);
  }
  std::ranges::stable_sort(timed, {}, [](const Benchmark* benchmark) {
    const double ratio = benchmark->time ? benchmark->time->ratio : 1;
    if (benchmark->result == BenchmarkResult::slower) return std::pair(0, -ratio);
    if (benchmark->result == BenchmarkResult::unsure) return std::pair(1, -ratio);
    if (benchmark->result == BenchmarkResult::faster) return std::pair(2, ratio);
    const bool allocates_otherwise = benchmark->allocated && benchmark->allocated->change != AllocationChange::none;
    return std::pair(allocates_otherwise ? 3 : 4, 0.0);
  });
  return timed;
}

Table benchmark_table(const Measurement& measurement, size_t most) {
  const std::vector<const Benchmark*> timed = timed_benchmarks(measurement);
  if (timed.empty()) return {};
  Table table = {{"Benchmark", "Base", "Diff", "Ratio", "Base bytes", "Diff bytes", "Result"}};
  const size_t shown = timed.size() - 1 <= most ? timed.size() : most;
  for (const Benchmark* benchmark : std::span(timed).first(shown)) table.push_back(benchmark_row(*benchmark));
  if (shown < timed.size()) {
    const bool are_all_same = timed[shown]->result == BenchmarkResult::same;
    table.push_back({fmt::format("({} more)", timed.size() - shown), "", "", "", "", "", are_all_same ? "same" : ""});
  }
  if (measurement.has_base) return table;
  constexpr size_t diff_time = 2;
  constexpr size_t diff_bytes = 5;
  for (std::vector<std::string>& row : table) row = {row[0], row[diff_time], row[diff_bytes]};
  table[0] = {"Benchmark", "Time", "Allocated"};
  return table;
}

std::vector<NotMeasured> not_measured(const Measurement& measurement) {
  std::vector<NotMeasured> reasons;
  std::map<Text, int64_t> counts;
  for (const Benchmark& benchmark : measurement.benchmarks) {
    // One that broke is a finding.
    if (benchmark.result != BenchmarkResult::not_measured || benchmark.breaks_with_change) continue;
    if (++counts[benchmark.why] == 1) reasons.push_back({short_title(benchmark), benchmark.why});
  }
  for (NotMeasured& reason : reasons) {
    if (counts[reason.why] > 1) reason.benchmarks += fmt::format(" and {} more", counts[reason.why] - 1);
  }
  return reasons;
}

}  // namespace jitgate
