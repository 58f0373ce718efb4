#include "cli/stages/regression.h"

#include <fmt/core.h>

#include "engine/model/rule.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

bool is_regression(const Finding& finding) {
  return finding.is_loud() && finding.counts() && finding.direction != Direction::improvement;
}

// A method may be renamed on the way.
std::set<std::string> names_in(const Comparison& comparison, const Finding& finding) {
  std::set<std::string> names = {portable_name(finding.method)};
  if (finding.pair < 0 || is_measured_rule(finding.rule)) return names;
  const Both<const Method*> methods = comparison.methods_of(comparison.pairs[finding.pair]);
  for (const Side side : both_sides) {
    if (methods[side] != nullptr) names.insert(portable_name(display_name(methods[side]->name)));
  }
  return names;
}

std::string why_not_timed(const Outcome& outcome, const Regression& regression) {
  for (const Benchmark& benchmark : outcome.measured.value().benchmarks) {
    if (benchmark.name != regression.subject || benchmark.scope != regression.scope) continue;
    if (benchmark.result == BenchmarkResult::unsure) return "its time is too near the threshold to tell";
    return benchmark.result == BenchmarkResult::not_measured ? "the benchmark was not timed. " + benchmark.why : "";
  }
  return "it lacks the benchmark";
}

std::string why_not_compared(const Outcome& outcome, const Regression& regression) {
  for (const Skipped& skipped : outcome.skipped) {
    if (regression.names.contains(portable_name(skipped.method)))
      return "the method was not compared: " + skipped.reason;
  }
  return "";
}

}  // namespace

std::optional<Regression> choose_regression(const Comparison& comparison, const RegressionChoice& choice) {
  for (const Finding& finding : comparison.outcome.findings) {
    const bool is_chosen = choice.rules.empty() ? is_measured_rule(finding.rule) == choice.is_measured &&
                                                      finding.rule != name_of(RuleId::coverage)
                                                : std::ranges::count(choice.rules, finding.rule) > 0;
    if (is_chosen && is_regression(finding))
      return Regression{.rule = finding.rule,
                        .severity = finding.severity,
                        .subject = finding.method,
                        .description = fmt::format("the {} regression in {}", finding.rule, subject_of(finding)),
                        .names = names_in(comparison, finding),
                        .scope = finding.scope};
  }
  return std::nullopt;
}

CommitState state_of(const Comparison& comparison, const Regression& regression, std::string& why_skipped) {
  const Outcome& outcome = comparison.outcome;
  const bool is_measured = is_measured_rule(regression.rule);
  for (const Finding& finding : outcome.findings) {
    if (finding.rule != regression.rule || finding.scope != regression.scope || !is_regression(finding)) continue;
    const std::set<std::string> names = names_in(comparison, finding);
    if (std::ranges::find_first_of(names, regression.names) != names.end() &&
        (!is_measured || finding.severity >= regression.severity))
      return CommitState::bad;
  }
  why_skipped = is_measured ? why_not_timed(outcome, regression) : why_not_compared(outcome, regression);
  return why_skipped.empty() ? CommitState::good : CommitState::skipped;
}

}  // namespace jitgate
