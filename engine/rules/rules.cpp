#include "engine/rules/rules.h"

namespace jitgate {
namespace {

// An OSR body keeps checks and locals that a full compilation does not. Only what is plainly costly stays worth saying.
void allow_for_tiers(Observations& observations) {
  std::erase_if(observations, [](const Observation& seen) {
    return seen.direction == Direction::improvement && seen.rule != RuleId::vector_width;
  });
  for (Observation& seen : observations) {
    if (seen.claim == Claim::cause) seen.potential = 0;
  }
}

}  // namespace

bool tiers_differ(const Both<Body>& sides) {
  const Both<Tier> tiers = for_both([&](Side side) { return sides[side].method.tier; });
  return tiers.base != tiers.diff && tiers.base != Tier::unknown && tiers.diff != Tier::unknown;
}

Observations observe(const Context& context) {
  Observations observations;
  check_tier(context, observations);
  if (!gates(context.sides.base.method) || !gates(context.sides.diff.method)) return observations;
  check_hot_spot_shift(context, observations);
  if (context.regions.list.empty()) return observations;
  for (size_t index = 0; index < context.regions.list.size(); ++index) {
    const Scene scene = {context, index, for_both([&](Side side) {
                           return instructions_of(context.sides[side], context.regions.list[index], side);
                         })};
    Observations seen;
    for (const auto check : {check_vector_width, check_loop_shape, check_counts}) check(scene, seen);
    check_residue(scene, seen, observations);
    std::ranges::move(seen, std::back_inserter(observations));
  }
  check_remarks(context, observations);
  if (tiers_differ(context.sides)) allow_for_tiers(observations);
  return observations;
}

}  // namespace jitgate
