#include "engine/gate/severity.h"

namespace jitgate {

Placement place(const Range& range, double threshold) {
  if (range.low >= threshold) return Placement::above;
  return range.high >= threshold ? Placement::spanning : Placement::below;
}

// The stopping rule has placed the interval already, since it had to know when to stop.
Placement place(BenchmarkResult result) {
  if (result == BenchmarkResult::slower) return Placement::above;
  return result == BenchmarkResult::unsure ? Placement::spanning : Placement::below;
}

Severity severity_of(const Standing& standing) {
  if (standing.claim == Claim::violation) return Severity::error;
  if (standing.claim == Claim::caution) return Severity::warning;
  if (standing.claim == Claim::remark || standing.direction != Direction::regression || standing.heat < Heat::lean)
    return Severity::note;
  if (standing.placement == Placement::above) return Severity::error;
  const bool is_told_at_any_cost = standing.claim == Claim::shape || standing.claim == Claim::first_kind;
  return standing.placement == Placement::spanning || (is_told_at_any_cost && standing.heat == Heat::hot)
             ? Severity::warning
             : Severity::note;
}

// A team that names a rule wants it wherever code runs, whatever the estimate. Cold code and improvements stay notes.
Severity severity_under(const Policy& policy, RuleId rule, Text method, const Standing& standing) {
  const std::optional<Severity> chosen = policy.severity_for(name_of(rule), method);
  const bool is_open_to_policy = standing.direction != Direction::improvement && standing.heat != Heat::cold;
  return chosen && (is_open_to_policy || *chosen == Severity::off) ? *chosen : severity_of(standing);
}

}  // namespace jitgate
