#include "engine/rules/rules.h"

#include <algorithm>

namespace jitgate {
namespace {

constexpr auto rules = std::to_array<Rule>({
    {"tier", check_tier},
    {"vector-width", check_vector_width},
    {"allocation", check_allocations},
    {"call", check_calls},
    {"division", check_divisions},
    {"bounds-check", check_bounds_checks},
    {"runtime-helper", check_runtime_helpers},
    {"stack-traffic", check_stack_traffic},
    {"loop-shape", check_loop_shape},
    {"hot-spot-shift", check_hot_spot_shift},
    {"requirement", nullptr},
    {"size-budget", nullptr},
    {"conditional-move", check_conditional_moves, true},
    {"vzeroupper", check_upper_state, true},
    {"loop-alignment", check_loop_alignment, true},
    {"frame-size", check_frame_size, true},
    {"code-size", check_code_size, true},
    {"perf-score", check_perf_score, true},
});

}  // namespace

std::span<const Rule> all_rules() { return rules; }

const std::vector<Text>& rule_names() {
  static const std::vector<Text> names = [] {
    std::vector<Text> list(rules.size());
    std::ranges::transform(rules, list.begin(), &Rule::name);
    return list;
  }();
  return names;
}

const Rule* rule_named(Text name) {
  const auto* const found = std::ranges::find(rules, name, &Rule::name);
  return found == rules.end() ? nullptr : found;
}

Drafts check_rules(Context& context) {
  const bool comparable = gates(context.base.method) && gates(context.diff.method);
  if (comparable) match_loops(context);
  // An OSR body is entered in mid-loop, with its locals in the frame. Against a full body, only its width compares.
  const bool only_width = (context.base.method.tier == Tier::osr) != (context.diff.method.tier == Tier::osr);
  Drafts drafts;
  for (const Rule& rule : rules) {
    if (rule.check == nullptr || (!comparable && rule.check != check_tier)) continue;
    if (!context.changed && rule.check != check_hot_spot_shift && rule.check != check_tier) continue;
    if (only_width && rule.check != check_tier && rule.check != check_vector_width) continue;
    const size_t first = drafts.size();
    rule.check(context, drafts);
    for (Draft& draft : std::span(drafts).subspan(first)) draft.rule = rule.name;
  }
  reduce_to_causes(drafts);
  return drafts;
}

}  // namespace jitgate
