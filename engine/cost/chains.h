// The longest ways through the dependencies of an iteration.
#pragma once

#include <functional>

#include "engine/cost/summary.h"

namespace jitgate {

// Cycles from the moment that a step's input in this slot is ready to the moment that its result is. Nothing if the
// result does not wait for that input.
using StepLatency = std::function<std::optional<float>(const Step& step, int slot)>;

struct Chain {
  struct Link {
    int instruction = 0;
    float cycles = 0;
    bool through_memory = false;
  };

  float cycles = 0;  // an iteration
  std::vector<Link> links;
};

// The longest chain that one iteration hands to the next.
Chain carried_chain(const Turn& turn, const StepLatency& latency);

// For each argument that the result depends on.
std::vector<Latency> argument_latencies(const Analysis& analysis, const Turn& path, const StepLatency& latency);

}  // namespace jitgate
