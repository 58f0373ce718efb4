// The rules, as plain data. docs/rules.md explains each.
#pragma once

#include <optional>
#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

enum class RuleId : uint8_t {
  tier,
  vector_width,
  loop_shape,
  allocation,
  lock,
  call,
  division,
  bounds_check,
  runtime_helper,
  stack_traffic,
  dependency_chain,
  instruction_cost,
  callee_cost,
  hot_spot_shift,
  requirement,
  size_budget,
  coverage,
  conditional_move,
  vzeroupper,
  loop_alignment,
  frame_size,
  code_size,
  perf_score,
  measured_time,
  measured_allocation,
};

Text name_of(RuleId rule);
std::optional<RuleId> rule_named(Text name);
// Whether its findings are about a benchmark, and not about a method.
bool is_measured_rule(Text name);
// Fails with the nearest name.
void require_rule(Text name);
const std::vector<Text>& rule_names();

}  // namespace jitgate
