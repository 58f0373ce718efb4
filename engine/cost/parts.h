#pragma once

#include "engine/cost/summary.h"

namespace jitgate {

// Tells the main loops from the bounded ones, the remainders and those that did not run.
void assign_parts(const Analysis& analysis, std::vector<Work>& works);

}  // namespace jitgate
