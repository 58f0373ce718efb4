// Whether code matters to anyone's timing.
#pragma once

#include "engine/align/regions.h"
#include "engine/model/heat.h"
#include "engine/model/policy.h"

namespace jitgate {

struct MethodHeat {
  Heat heat = Heat::plain;
  bool is_named = false;     // by the policy, or called by what it names
  bool constructs = false;   // only constructors reach it, so a loop of constant length is a table being filled
  bool is_borrowed = false;  // from a class library that both sides share, so that not even samples make it hot
  float calling_cycles = 0;  // where only its callers make it hot, what they spend for each call to it
};

// By the method alone: the policy, its name, and what its author plainly tuned.
MethodHeat own_heat(const Body& body, const Policy& policy);

// Whether the loop works through the input of a method with that heat.
// A throw helper ends the loop that calls it, even where the JIT does not know that it never returns.
bool only_throws(const Analysis& analysis);

bool is_hot_loop(const Work& work, const MethodHeat& method);

// Of a whole method that there is nothing to compare with, and whose samples are not known.
Heat heat_without_partner(const Body& body, const MethodHeat& method);

bool is_hot(const Body& body, double share_of_method, const Thresholds& thresholds);

Heat heat_of(const Both<Body>& bodies, const Region& region, const MethodHeat& method, const Thresholds& thresholds);

}  // namespace jitgate
