#include "engine/gate/severity.h"

namespace jitgate {

Severity severity_of(const Observation& observation, const Standing& standing) {
  if (observation.claim == Claim::violation) return Severity::error;
  if (observation.claim == Claim::caution) return Severity::warning;
  if (observation.claim == Claim::remark || observation.direction != Direction::regression) return Severity::note;
  if (standing.heat < Heat::lean || standing.cheaper_overall) return Severity::note;
  if (standing.is_costly && !standing.is_explained) {
    if (standing.doubts == 0) return Severity::error;
    // A dearer callee is no known cause, only a guess of its own. Two guesses are not worth a warning.
    const size_t guesses = standing.doubts + (observation.rule == RuleId::callee_cost ? 1 : 0);
    return guesses > 1 ? Severity::note : Severity::warning;
  }
  if (standing.heat < Heat::hot) return Severity::note;
  if (observation.claim == Claim::shape) return Severity::warning;
  return standing.could_matter && !standing.is_explained ? Severity::warning : Severity::note;
}

// A team that names a rule wants it wherever code runs, whatever the estimate. Cold code and improvements stay notes.
Severity severity_under(const Policy& policy, Text method, const Observation& observation, const Standing& standing) {
  const std::optional<Severity> chosen = policy.severity_for(name_of(observation.rule), method);
  const bool is_open_to_policy = observation.direction != Direction::improvement && standing.heat != Heat::cold;
  return chosen && (is_open_to_policy || *chosen == Severity::off) ? *chosen : severity_of(observation, standing);
}

}  // namespace jitgate
