// The regression that `bisect` follows through the history.
#pragma once

#include "engine/gate/bisection.h"
#include "engine/model/comparison.h"

namespace jitgate {

struct Regression {
  Text rule;
  Severity severity = Severity::error;
  std::string subject;          // a method or a benchmark, as the JSON report names it
  std::string description;      // "the allocation regression in Parser.Scan(string)"
  std::set<std::string> names;  // that it has on either side, without ordinals
  std::string scope;
};

struct RegressionChoice {
  std::vector<std::string> rules;  // empty for any
  bool is_measured = false;
};

// The most important error or warning that the choice allows.
std::optional<Regression> choose_regression(const Comparison& comparison, const RegressionChoice& choice);

// `why_skipped` is set where the comparison cannot tell.
CommitState state_of(const Comparison& comparison, const Regression& regression, std::string& why_skipped);

}  // namespace jitgate
