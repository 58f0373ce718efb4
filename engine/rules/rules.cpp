#include "engine/rules/rules.h"

namespace jitgate {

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
  return observations;
}

}  // namespace jitgate
