#pragma once

#include "engine/gate/doubts.h"

namespace jitgate {

// A region's cost on both sides, as figures and in plain words.
Estimate estimate_of(const Both<Body>& bodies, const Region& region, const Weighing& weighing);

}  // namespace jitgate
