// The rules that look at a whole run, not at one pair of methods.
#pragma once

#include "engine/compare.h"

namespace jitgate {

void check_run_rules(Comparison& comparison, const Options& options);

// requirements.cpp. `pair` of each finding is the index of its method in the listing.
std::vector<Finding> check_requirements(const Listing& listing, const Policy& policy);

}  // namespace jitgate
