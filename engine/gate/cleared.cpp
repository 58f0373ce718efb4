#include "engine/gate/cleared.h"

#include <algorithm>

#include "engine/flow/analysis.h"
#include "engine/gate/measured_cause.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// The lines of a finding in the change's source.
struct FindingLines {
  std::set<std::string> marked;
  std::set<std::string> of_region;  // its loop, or else its method
};

FindingLines lines_of(const Finding& finding, const Comparison& comparison) {
  FindingLines lines;
  if (finding.pair < 0 || comparison.pairs[finding.pair].diff < 0) return lines;
  Analysis analysis;
  Analyser().load(comparison.diff, comparison.diff.methods[comparison.pairs[finding.pair].diff], analysis);
  const SourceNotes& source = analysis.code.source;
  int loop = -1;
  for (const int mark : finding.diff.marks) {
    if (mark >= analysis.code.size()) continue;
    if (const Statement* const statement = source.statement_at(mark)) lines.marked.emplace(statement->place);
    if (loop < 0) loop = analysis.block_at(mark).loop;
  }
  for (int index = 0; index < analysis.code.size(); ++index) {
    const Statement* const statement = source.statement_at(index);
    if (statement != nullptr && analysis.graph.encloses(loop, analysis.graph.block_of[index]))
      lines.of_region.emplace(statement->place);
  }
  return lines;
}

// With what those lines call, and wherever the method was inlined.
double share_at(const SampledStacks& profile, Text method, const std::set<std::string>& lines) {
  int64_t samples = 0;
  for (const SampledStack& stack : profile.stacks) {
    const auto is_there = [&](uint32_t frame) {
      return profile.frames[frame].method == method && lines.contains(profile.frames[frame].source);
    };
    if (std::ranges::any_of(stack.frames, is_there)) samples += stack.samples;
  }
  return static_cast<double>(samples) / static_cast<double>(std::max<int64_t>(1, profile.samples));
}

// Code that has this share of the change's time, and got slower by the least that was estimated, gives the benchmark a
// ratio of 1 / (1 - share + share / estimate). That has to lie beyond both its threshold and its interval.
std::optional<double> share_that_would_have_shown(const Finding& finding, const FindingLines& lines,
                                                  const Benchmark& benchmark) {
  // The loop can run without the branch that has the new code.
  constexpr double least_marked_share = 0.01;
  if (!benchmark.profile || !benchmark.profile->stacks || !benchmark.time) return std::nullopt;
  const SampledStacks& profile = benchmark.profile->stacks->diff;
  const std::string method = dotted_name(stable_name(finding.method));
  const double share = share_at(profile, method, lines.of_region);
  const double estimate = finding.estimate->low > 0 ? finding.estimate->low : finding.estimate->ratio;
  const double expected = 1 / (1 - share + share / estimate);
  const bool would_show = expected > std::max(benchmark.threshold, benchmark.time->high);
  return would_show && share_at(profile, method, lines.marked) >= least_marked_share ? std::optional(share)
                                                                                     : std::nullopt;
}

std::optional<Doubt> doubt_from_stopwatch(const Finding& finding, const Comparison& comparison,
                                          const std::vector<Benchmark>& benchmarks) {
  for (const Benchmark& benchmark : benchmarks) {
    if (benchmark.result != BenchmarkResult::faster || !benchmark.time || !runs_method_of(benchmark, finding)) continue;
    return Doubt{std::string(measured_faster_doubt),
                 fmt::format("{} runs it in {} the time, and no benchmark that runs it is slower", benchmark.name,
                             ratio_text(benchmark.time->ratio))};
  }
  // What these cost, in collections and in waiting, comes with a real program's load.
  if (is_one_of(finding.rule, {name_of(RuleId::allocation), name_of(RuleId::lock)})) return std::nullopt;
  std::optional<FindingLines> lines;
  for (const Benchmark& benchmark : benchmarks) {
    if (benchmark.result != BenchmarkResult::same || !runs_method_of(benchmark, finding)) continue;
    if (!lines) lines = lines_of(finding, comparison);
    if (const std::optional<double> share = share_that_would_have_shown(finding, *lines, benchmark))
      return Doubt{std::string(measured_same_doubt),
                   fmt::format("{} spends {:.0f}% of its time there and takes as long as before, and no benchmark that "
                               "runs it is slower",
                               benchmark.name, 100 * *share)};
  }
  return std::nullopt;
}

}  // namespace

bool is_borne_out(const Finding& finding, const std::vector<Benchmark>& benchmarks) {
  return std::ranges::any_of(benchmarks, [&](const Benchmark& benchmark) {
    const bool is_worse = benchmark.result == BenchmarkResult::slower || benchmark.result == BenchmarkResult::unsure ||
                          benchmark.breaks_with_change;
    return is_worse && runs_method_of(benchmark, finding);
  });
}

void lower_cleared_errors(Comparison& comparison, const std::vector<Benchmark>& benchmarks, const Policy& policy) {
  for (Finding& finding : comparison.outcome.findings) {
    const bool is_estimated = finding.estimate && finding.rule != name_of(RuleId::requirement) &&
                              !policy.severity_for(finding.rule, finding.method);
    if (finding.severity != Severity::error || !is_estimated || is_borne_out(finding, benchmarks)) continue;
    if (std::optional<Doubt> doubt = doubt_from_stopwatch(finding, comparison, benchmarks)) {
      finding.severity = Severity::warning;
      finding.doubts.push_back(std::move(*doubt));
    }
  }
}

void hold_to_measured_time(std::vector<Finding>& findings, const Benchmark& benchmark, const Finding* verdict) {
  const std::string scope = benchmark.title();
  const Severity most = verdict != nullptr && verdict->counts() ? verdict->severity : Severity::note;
  // Two launches of the same code differ in as much.
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.scope == scope && benchmark.result == BenchmarkResult::same && !finding.is_loud();
  });
  for (Finding& finding : findings) {
    if (finding.scope != scope) continue;
    finding.explains_benchmark = verdict != nullptr;
    if (finding.severity <= most) continue;
    finding.severity = most;
    if (benchmark.result == BenchmarkResult::same)
      finding.doubts.push_back({std::string(measured_same_doubt), "the benchmark takes as long as before"});
    if (benchmark.result == BenchmarkResult::faster)
      finding.doubts.push_back({std::string(measured_faster_doubt), "the benchmark is faster"});
  }
}

}  // namespace jitgate
