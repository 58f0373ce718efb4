#include "engine/gate/measured.h"

#include <cmath>
#include <set>

#include "engine/gate/cleared.h"
#include "engine/gate/fingerprints.h"
#include "engine/gate/measured_cause.h"
#include "engine/gate/severity.h"
#include "engine/gate/verdict.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// Above every estimate's weight, so that what was measured comes first.
constexpr float measured_weight = 1000;

// Chosen to leave room for a ratio that differs from one machine to the next. What is larger is a new regression.
constexpr double accepted_growth = 1.2;

constexpr Text time_kind = "time";
constexpr Text bytes_kind = "bytes";
constexpr Text breakage_kind = "breaks";

// A finding before the policy has had its say.
struct Observed {
  RuleId rule;
  Text kind;
  Direction direction;
  Severity severity;
  std::string message;
  double size = 0;        // what the fingerprint holds
  double least_size = 0;  // what it is beyond doubt
  float weight = 0;
};

std::string allocation_sentence(const MeasuredAllocation& allocated) {
  const auto [base, diff] = allocated.bytes;
  if (base != diff) return fmt::format("Allocates {} -> {} per operation.", bytes_text(base), bytes_text(diff));
  return base == 0 ? "Allocates nothing on either side."
                   : fmt::format("Allocates {} per operation on both sides.", bytes_text(base));
}

std::optional<Observed> observe_time(const Benchmark& benchmark) {
  if (benchmark.breaks_with_change)
    return Observed{RuleId::measured_time, breakage_kind, Direction::regression, Severity::error, benchmark.why, 0, 0,
                    measured_weight};
  if (!benchmark.time || !benchmark.allocated || benchmark.result == BenchmarkResult::same) return std::nullopt;
  constexpr double percent = 100;
  const MeasuredTime& time = *benchmark.time;
  Observed seen = {.rule = RuleId::measured_time,
                   .kind = time_kind,
                   .direction = worse_if(benchmark.result != BenchmarkResult::faster),
                   .severity = severity_of({.heat = Heat::hot, .placement = place(benchmark.result)}),
                   .message = fmt::format("{} the {}time ({} to {}): {} -> {}. {}", ratio_text(time.ratio),
                                          time.is_wall_time ? "wall " : "", ratio_text(time.low), ratio_text(time.high),
                                          time_text(time.nanoseconds.base), time_text(time.nanoseconds.diff),
                                          allocation_sentence(*benchmark.allocated)),
                   .size = percent * time.ratio,
                   .least_size = percent * time.low,
                   .weight = static_cast<float>(std::abs(std::log2(time.ratio)))};
  if (benchmark.result == BenchmarkResult::unsure) seen.message += " " + benchmark.why;
  return seen;
}

std::optional<Observed> observe_bytes(const Benchmark& benchmark) {
  if (!benchmark.allocated || benchmark.allocated->change == AllocationChange::none) return std::nullopt;
  const MeasuredAllocation& allocated = *benchmark.allocated;
  Observed seen = {.rule = RuleId::measured_allocation,
                   .kind = bytes_kind,
                   .direction = Direction::regression,
                   .severity = allocated.change == AllocationChange::first ? Severity::error : Severity::warning,
                   .message = allocation_sentence(allocated),
                   .size = allocated.bytes.diff,
                   .least_size = allocated.bytes.diff};
  // A table or a cache that pays for itself, with its collections counted, is a trade and no accident.
  if (seen.severity == Severity::error && benchmark.result == BenchmarkResult::faster) {
    seen.severity = Severity::warning;
    seen.message += " Not an error, since the benchmark is faster for it.";
  }
  if (allocated.change == AllocationChange::shrank)
    std::tie(seen.direction, seen.severity) = std::pair(Direction::improvement, Severity::note);
  return seen;
}

Finding finding_under(const Policy& policy, const Benchmark& benchmark, const Observed& seen) {
  const auto fingerprint = [&](double size) {
    return measured_fingerprint(benchmark.name, seen.kind, std::llround(std::ceil(size)));
  };
  Finding finding = {.rule = name_of(seen.rule),
                     .direction = seen.direction,
                     .severity = seen.severity,
                     .weight = measured_weight + seen.weight,
                     .fingerprint = fingerprint(seen.size),
                     .method = benchmark.name,
                     .message = seen.message,
                     .scope = benchmark.scope};
  const bool is_regression = seen.direction == Direction::regression;
  const bool is_certain = seen.kind != time_kind || benchmark.result != BenchmarkResult::unsure;
  // The policy can lower anything, but makes no error of what may be noise.
  if (const std::optional<Severity> chosen = policy.severity_for(finding.rule, benchmark.name))
    finding.severity = is_regression && is_certain ? *chosen : std::min(*chosen, seen.severity);
  for (const Acceptance& acceptance : policy.accepted) {
    if (is_regression && covers_measured(acceptance.fingerprint, fingerprint(seen.least_size / accepted_growth)))
      std::tie(finding.accepted, finding.accepted_as) = std::tie(acceptance.reason, acceptance.fingerprint);
  }
  return finding;
}

std::vector<std::string> find_untimed_hot_methods(const Comparison& comparison,
                                                  const std::vector<Benchmark>& benchmarks) {
  std::set<std::string> hot;
  const auto was_sampled = [&](const PairResult& pair) {
    return comparison.listing_of(pair).origin_of(comparison.method_of(pair)).nanoseconds > 0;
  };
  for (const PairResult& pair : comparison.pairs) {
    if ((pair.status == Status::changed || pair.status == Status::added) && pair.heat == Heat::hot &&
        !was_sampled(pair))
      hot.insert(display_name(comparison.method_of(pair).name));
  }
  // Only hot code gets an estimate.
  for (const Finding& finding : comparison.outcome.findings) {
    if (finding.estimate && finding.pair >= 0 && comparison.pairs[finding.pair].status == Status::changed &&
        !was_sampled(comparison.pairs[finding.pair]))
      hot.insert(finding.method);
  }
  for (const Benchmark& benchmark : benchmarks) {
    for (const ReachedMethod& method : benchmark.reaches) {
      if (benchmark.time) hot.erase(method.name);
    }
  }
  return {hot.begin(), hot.end()};
}

// The acceptance of a benchmark that was left out of this run may be needed in another.
void note_stale_acceptances(Outcome& outcome, const std::vector<Benchmark>& benchmarks, const Policy& policy) {
  for (const Acceptance& acceptance : policy.accepted) {
    const auto is_its = [&](const Benchmark& benchmark) {
      return benchmark.result != BenchmarkResult::not_measured &&
             std::ranges::any_of(std::array{time_kind, bytes_kind, breakage_kind}, [&](Text kind) {
               return without_size(measured_fingerprint(benchmark.name, kind, 0)) ==
                      without_size(acceptance.fingerprint);
             });
    };
    if (std::ranges::any_of(benchmarks, is_its)) note_if_stale(outcome, acceptance, policy);
  }
}

}  // namespace

void judge_measurement(Comparison& comparison, Measurement measurement, const Policy& policy) {
  Outcome& outcome = comparison.outcome;
  lower_cleared_errors(comparison, measurement.benchmarks, policy);
  measurement.untimed_hot_methods = find_untimed_hot_methods(comparison, measurement.benchmarks);
  std::vector<Finding> measured;
  std::map<Text, std::vector<std::string>> without_samples;
  for (const Benchmark& benchmark : measurement.benchmarks) {
    const std::span<const Finding> of_code = outcome.findings;
    std::optional<Finding> on_time;
    for (const std::optional<Observed>& seen : {observe_time(benchmark), observe_bytes(benchmark)}) {
      if (!seen) continue;
      Finding finding = finding_under(policy, benchmark, *seen);
      if (finding.severity == Severity::off) continue;
      // How fast the code looks says nothing of why it throws.
      explain_measured(finding, benchmark, benchmark.breaks_with_change ? of_code.first(0) : of_code);
      if (benchmark.breaks_with_change) finding.cause = mix_hash(finding.cause, hash_text(benchmark.why));
      if (seen->kind == time_kind) on_time = finding;
      measured.push_back(std::move(finding));
    }
    if (benchmark.profile) hold_to_measured_time(outcome.findings, benchmark, on_time ? &*on_time : nullptr);
    if (!benchmark.why_no_profile.empty()) without_samples[benchmark.why_no_profile].push_back(benchmark.title());
  }
  for (const auto& [why, titles] : without_samples) {
    outcome.notices.push_back(
        fmt::format("{}{} no samples, and so no listing of the code that ran: {}.", titles[0],
                    titles.size() > 1 ? fmt::format(" and {} more have", titles.size() - 1) : " has", why));
  }
  std::ranges::move(measured, std::back_inserter(outcome.findings));
  note_stale_acceptances(outcome, measurement.benchmarks, policy);
  outcome.measured = std::move(measurement);
}

void require_something_timed(const Measurement& measurement) {
  const std::vector<Benchmark>& benchmarks = measurement.benchmarks;
  const auto first = std::ranges::find(benchmarks, BenchmarkResult::not_measured, &Benchmark::result);
  const auto tells = [](const Benchmark& benchmark) { return benchmark.time || benchmark.breaks_with_change; };
  if (first == benchmarks.end() || std::ranges::any_of(benchmarks, tells)) return;
  const int64_t others = std::ranges::count(benchmarks, BenchmarkResult::not_measured, &Benchmark::result) - 1;
  fail("{}: could not be timed{}. {} To go on without a time, use --allow-partial", first->name,
       others > 0 ? fmt::format(", nor could the {} that were selected with it", counted(others, "benchmark")) : "",
       first->why);
}

void require_benchmark_patterns_match(const std::vector<std::string>& names, const Policy& policy) {
  const auto require = [&](const Patterns& patterns, Text key) {
    for (const std::string& pattern : patterns) {
      if (std::ranges::none_of(names, [&](const std::string& name) { return matches_benchmark({pattern}, name); }))
        fail("{}: no benchmark matches the pattern '{}' of {}; correct or remove it", policy.path, pattern, key);
    }
  };
  for (const MeasureSettings::OwnThreshold& entry : policy.measure.overrides)
    require(entry.benchmarks, "[[measure.override]]");
  for (const Override& entry : policy.overrides) {
    if (entry.sets_measured_rule()) require(entry.methods, "[[override]]");
  }
}

}  // namespace jitgate
