#include <fmt/core.h>

#include "engine/rules/rules.h"

namespace jitgate {

void check_tier(const Context& context, Observations& observations) {
  const Method& base = context.sides.base.method;
  const Method& diff = context.sides.diff.method;
  if (base.tier == diff.tier || (!gates(base) && !gates(diff))) return;
  if (diff.tier == Tier::min_opts) {
    observations.push_back({.rule = RuleId::tier,
                            .claim = Claim::violation,
                            .direction = Direction::regression,
                            .kind = "lost",
                            .message = "The JIT no longer optimises the method: it is now MinOpts.",
                            .weight = 100});
  } else if (base.tier == Tier::min_opts) {
    observations.push_back({.rule = RuleId::tier,
                            .direction = Direction::improvement,
                            .kind = "gained",
                            .message = "The JIT now optimises the method, which was MinOpts."});
  } else if (!gates(base) || !gates(diff) || (base.tier != Tier::unknown && diff.tier != Tier::unknown)) {
    const auto name = [](Tier tier) { return tier == Tier::unknown ? "optimised code" : tier_name(tier); };
    observations.push_back(
        {.rule = RuleId::tier,
         .claim = Claim::caution,
         .kind = "differs",
         .message = fmt::format("The base reached {} and the diff {}, so the two cannot be compared fairly.",
                                name(base.tier), name(diff.tier))});
  }
}

}  // namespace jitgate
