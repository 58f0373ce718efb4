// The callees that a recording keeps beside the methods that it was asked for.
#pragma once

#include "normalize/model/listing.h"

namespace jitgate {

// How many calls away a recording looks. Wrappers are inlined, so a kernel is seldom further.
constexpr int recorded_call_depth = 3;

// Those of `others` that the callers call, directly or through each other. All have origins of `run`.
std::vector<Method> reached_callees(const Listing& run, std::vector<Method> callers, const std::vector<Method>& others);

}  // namespace jitgate
