// A checked-in baseline as the base of `compare`.
#pragma once

#include "cli/io/system.h"
#include "normalize/support/parallel.h"

namespace jitgate {

// Against a baseline, `auto` among the levels means the baseline's.
Strings with_levels_of_baseline(Strings levels, const std::string& baseline, const Parallel& parallel);

// Fails unless the run is of the baseline's runtime, system and levels.
void require_same_target(const std::string& baseline, const std::string& run, const Parallel& parallel);

}  // namespace jitgate
