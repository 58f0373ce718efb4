#pragma once

#include "engine/estimate/range.h"

namespace jitgate {

// A region's cost on both sides, as figures and in plain words.
Estimate estimate_of(const Both<Body>& bodies, const Region& region, const Range& range);

}  // namespace jitgate
