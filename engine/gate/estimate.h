#pragma once

#include "engine/gate/doubts.h"

namespace jitgate {

// A region's cost on both sides, as figures and in plain words.
Estimate estimate_of(const Both<Body>& bodies, const Region& region, const Weighing& weighing);

// That of the hot region where most of the time goes. Null if none is hot.
SharedEstimate estimate_of_method(const Both<Body>& bodies, const Regions& regions, const Policy& policy);

}  // namespace jitgate
