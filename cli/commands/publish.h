// Sends a result wherever the arguments ask: the terminal, report files, artifacts and the CI system.
#pragma once

#include "cli/commands/settings.h"

namespace jitgate {

// `comparison` is null for a merged outcome, which has no code. Returns the exit status.
int publish(Outcome& outcome, const Comparison* comparison, const Arguments& arguments, const Parallel& parallel);

}  // namespace jitgate
