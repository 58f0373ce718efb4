#pragma once

#include "engine/flow/analysis.h"

namespace jitgate {

// A counter, its start, a guard or an early exit is not recognised in every shape that the JIT gives it. A loop of the
// diff that does what its partner did takes over the partner's guesses where only the shape can have made them differ.
void inherit_trip_counts(const Analysis& base, Analysis& diff);

}  // namespace jitgate
