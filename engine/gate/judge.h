// From observations to findings: heat, doubts, policy and causes, in that order.
#pragma once

#include "engine/gate/heat.h"
#include "engine/rules/run_rules.h"

namespace jitgate {

struct Trial {
  const Both<Body>& bodies;
  const Regions& regions;
  const Policy& policy;
  // The method's heat once its callers count too. It is dear, and only asked for where it can change a severity.
  std::function<MethodHeat(MethodHeat own)> with_callers;
  // For what is about no one region, and likewise only asked for then.
  std::function<SharedEstimate()> estimate_of_method;
};

std::vector<Finding> judge(const Trial& trial, Observations observations);

// Of an observation that rests on no estimate. Nothing if the policy turns its rule off.
std::optional<Finding> judge(const Sighting& sighting, const Policy& policy);

}  // namespace jitgate
