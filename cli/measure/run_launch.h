// Starts a process for each side, warms both up, and lets them take turns.
#pragma once

#include "cli/measure/bench_process.h"
#include "cli/measure/budget.h"

namespace jitgate {

struct LaunchOutcome {
  std::optional<Launch> launch;  // otherwise one of the following says why not, or else the budget is spent
  Both<std::optional<BenchFailure>> failures;
  bool never_warmed_up = false;
  double longest_base_step = 0;  // in seconds, to tell a diff that hangs from a benchmark that is just slow
};

LaunchOutcome run_launch(const Both<Command>& commands, const CaseAddress& address, const Budget& budget);

}  // namespace jitgate
