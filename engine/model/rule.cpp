#include "engine/model/rule.h"

#include <algorithm>

#include "engine/model/nearest.h"
#include "normalize/support/error.h"

namespace jitgate {

// In the order of RuleId.
const std::vector<Text>& rule_names() {
  static const std::vector<Text> names = {"tier",
                                          "vector-width",
                                          "loop-shape",
                                          "allocation",
                                          "lock",
                                          "call",
                                          "division",
                                          "bounds-check",
                                          "runtime-helper",
                                          "stack-traffic",
                                          "dependency-chain",
                                          "instruction-cost",
                                          "callee-cost",
                                          "hot-spot-shift",
                                          "requirement",
                                          "size-budget",
                                          "coverage",
                                          "conditional-move",
                                          "vzeroupper",
                                          "loop-alignment",
                                          "frame-size",
                                          "code-size",
                                          "perf-score",
                                          "measured-time",
                                          "measured-allocation"};
  return names;
}

Text name_of(RuleId rule) { return rule_names()[static_cast<size_t>(rule)]; }

std::optional<RuleId> rule_named(Text name) {
  const auto found = std::ranges::find(rule_names(), name);
  if (found == rule_names().end()) return std::nullopt;
  return static_cast<RuleId>(found - rule_names().begin());
}

bool is_measured_rule(Text name) {
  return name == name_of(RuleId::measured_time) || name == name_of(RuleId::measured_allocation);
}

void require_rule(Text name) {
  if (!rule_named(name))
    fail("{}: no such rule; did you mean '{}'? `jitgate explain` lists them", name, nearest_word(name, rule_names()));
}

}  // namespace jitgate
