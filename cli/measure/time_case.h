// Launches one case until its result is plain, or says why it has none.
#pragma once

#include "cli/measure/cases.h"
#include "engine/model/benchmark.h"

namespace jitgate {

// Returns `benchmark` with its result. It comes with its name and threshold.
Benchmark time_case(Benchmark benchmark, const BenchCase& chosen, const Budget& budget);

}  // namespace jitgate
