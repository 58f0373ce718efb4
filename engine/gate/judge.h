// From observations to findings: heat, the range, the policy and causes, in that order.
#pragma once

#include "engine/align/inlining.h"
#include "engine/gate/heat.h"
#include "engine/rules/run_rules.h"

namespace jitgate {

struct JudgedPair {
  const Both<Body>& bodies;
  const Regions& regions;
  const Policy& policy;
  MethodHeat heat;
  Inlining inlining;
};

// What is about no one region gets the estimate of the method.
std::vector<Finding> judge(const JudgedPair& pair, Observations observations);

// That of the hot region where most of the time goes. Null if none is hot.
SharedEstimate estimate_of_method(const JudgedPair& pair);

// Of an observation that rests on no estimate. Nothing if the policy turns its rule off.
std::optional<Finding> judge(const RunObservation& observed, const Policy& policy);

}  // namespace jitgate
