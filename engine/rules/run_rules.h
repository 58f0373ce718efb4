// The rules that look at a whole run, not at one pair of methods.
#pragma once

#include "engine/cost/call_graph.h"
#include "engine/model/comparison.h"
#include "engine/model/observation.h"

namespace jitgate {

// An observation, and the method that it is about.
struct RunObservation {
  Observation observation;
  const Listing* listing = nullptr;
  std::optional<int> method;  // in that listing
  std::string name;           // where there is no such method
  std::string scope;          // likewise
};

// May add a notice to the outcome.
std::vector<RunObservation> observe_run(Comparison& comparison, const Policy& policy);

// requirements.cpp
std::vector<RunObservation> check_requirements(const CallGraph& run, const Policy& policy);

// The loops that hold the samples. Without samples, the widest innermost ones that work through the input.
std::vector<int> main_loops(const Body& body, const Thresholds& thresholds);

}  // namespace jitgate
