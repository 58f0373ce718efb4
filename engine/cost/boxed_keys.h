// Structs without IEquatable, which a collection has to box in order to compare them.
#pragma once

#include <set>

#include "engine/cost/summary.h"

namespace jitgate {

// The types of a run that have no Equals for their own type. Only a run that lists every method can show that.
std::set<Text> find_types_without_equals(const Listing& run);

// What comparing two such keys costs.
const CalleeSummary& boxing_equals();

}  // namespace jitgate
