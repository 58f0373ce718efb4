// The shared driver of the rules that count one kind of instruction, in each pair of loops and in the rest.
#pragma once

#include "engine/rules/wording.h"

namespace jitgate {

struct Counted {
  Cost cost;
  Text noun;
  bool outside_loops = true;
  // Lets a rule lower the severity of a regression, or drop it with `off`. `pair` is null outside loops.
  Severity (*review)(const Context& context, const LoopPair* pair, const Draft& draft) = nullptr;
};

void check_count(const Counted& rule, const Context& context, Drafts& drafts);

// Calls of every kind. A listing without names cannot tell them apart, so one kind only grew if this did too.
int all_calls(const Tally& tally);
bool has_nameless_calls(const Analysis& analysis);

// Drops a named helper's regression where the base may have had the same call without a name.
Severity unless_only_named(const Context& context, const LoopPair* pair, const Draft& draft);

}  // namespace jitgate
