#pragma once

#include "normalize/support/parallel.h"

namespace jitgate {

// 0 for every core that this process may use. Long loops show their progress on a terminal.
Parallel make_parallel(size_t jobs);

}  // namespace jitgate
