// Two Listings in, a Comparison out.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// Fails where the sides cannot be trusted. `decide` then gives the verdict.
Comparison compare(const Listing& base, const Listing& diff, const Options& options);

}  // namespace jitgate
