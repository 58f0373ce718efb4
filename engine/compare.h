// Two Listings in, a Comparison out.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// Fails where there is nothing to give a verdict on. `decide` then gives the verdict.
Comparison compare(const Listing& base, const Listing& diff, const Options& options);

}  // namespace jitgate
