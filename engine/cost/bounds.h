// What one iteration of a loop costs, or one pass through the code outside loops.
#pragma once

#include "engine/cost/calls.h"
#include "engine/cost/chains.h"

namespace jitgate {

struct TurnCost {
  Price price;
  Bound bound;
  std::vector<int> critical;  // the instructions that make the bound
  std::vector<RoundTrip> round_trips;
};

// Loop -1 is the code outside loops, and `path` its usual path.
TurnCost price_turn(const Analysis& analysis, int loop, const Turn& path, const CallCosts& calls);

StepLatency step_latency(const Analysis& analysis, const CallCosts& calls);

}  // namespace jitgate
