#pragma once

#include "engine/cost/summary.h"

namespace jitgate {

// Tells the main loops from the bounded ones, the remainders and those that did not run.
void assign_parts(const Analysis& analysis, std::vector<Work>& works);

// Whether one call can run both of these outermost works, or must choose between them.
bool run_together(const std::vector<Work>& works, int first, int second);

}  // namespace jitgate
