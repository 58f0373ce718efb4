#pragma once

#include "normalize/parallel.h"

namespace jitgate {

// 0 for every core that this process may use. Long loops show their progress on a terminal.
Parallel make_parallel(size_t jobs);

}  // namespace jitgate
