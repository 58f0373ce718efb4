// Loads that the store before them cannot be forwarded to, whether the method made that store or its callee did.
#pragma once

#include "engine/cost/calls.h"

namespace jitgate {

std::vector<RoundTrip> find_round_trips(const Analysis& analysis, const Turn& path, const CallCosts& calls);

// The narrow stores on the usual path of a method that go through a pointer that it was given.
std::vector<ArgumentStore> find_argument_stores(const Analysis& analysis, const Turn& path);

}  // namespace jitgate
