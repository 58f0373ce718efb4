#include "engine/model/rule.h"

#include <algorithm>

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
                                          "perf-score"};
  return names;
}

Text name_of(RuleId rule) { return rule_names()[static_cast<size_t>(rule)]; }

std::optional<RuleId> rule_named(Text name) {
  const auto found = std::ranges::find(rule_names(), name);
  if (found == rule_names().end()) return std::nullopt;
  return static_cast<RuleId>(found - rule_names().begin());
}

}  // namespace jitgate
