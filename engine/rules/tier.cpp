#include "engine/rules/wording.h"

namespace jitgate {

void check_tier(const Context& context, Drafts& drafts) {
  const Method& base = context.base.method;
  const Method& diff = context.diff.method;
  if (base.tier == diff.tier || (!gates(base) && !gates(diff))) return;
  if (diff.tier == Tier::min_opts) {
    add_draft(drafts, Direction::regression, Severity::error, "lost",
              "The JIT no longer optimises the method: it is now MinOpts.")
        .weight = 100;
  } else if (base.tier == Tier::min_opts) {
    add_draft(drafts, Direction::improvement, Severity::note, "gained",
              "The JIT now optimises the method, which was MinOpts.");
  } else if (!gates(base) || !gates(diff) || (base.tier != Tier::unknown && diff.tier != Tier::unknown)) {
    const auto name = [](Tier tier) { return tier == Tier::unknown ? "optimised code" : tier_name(tier); };
    add_draft(drafts, Direction::change, Severity::warning, "differs",
              fmt::format("The base reached {} and the diff {}, so the two cannot be compared fairly.", name(base.tier),
                          name(diff.tier)));
  }
}

}  // namespace jitgate
