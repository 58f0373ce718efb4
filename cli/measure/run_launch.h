// Starts a process for each side, warms both up, and lets them take turns.
#pragma once

#include "cli/measure/bench_process.h"
#include "cli/measure/budget.h"
#include "cli/sample/sample_file.h"

namespace jitgate {

struct LaunchOutcome {
  std::optional<Launch> launch;  // otherwise one of the following says why not, or else the budget is spent
  Both<std::optional<BenchFailure>> failures;
  Both<double> calls = {};  // that each side was asked for
  // What the base took for the step in which the diff failed, to tell a hang from a benchmark that is just slow.
  double base_step_seconds = 0;
};

LaunchOutcome run_launch(const Both<Command>& commands, const CaseAddress& address, const Budget& budget);

// Warms both sides up, and then only runs them, with their samplers writing to those files. Returns the samples from
// after the warm-up, or nothing if a side failed or the budget ran out.
std::optional<Both<SampleWindow>> run_sampled_launch(const Both<Command>& commands, const CaseAddress& address,
                                                     const Both<std::string>& files, const Budget& budget);

// Whether a side fails in so many calls also without the other side's process beside it.
bool fails_alone(const Command& command, const CaseAddress& address, double calls, const Budget& budget);

}  // namespace jitgate
