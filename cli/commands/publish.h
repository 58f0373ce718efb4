// Sends a result wherever the arguments ask: the terminal, report files, artifacts and the CI system.
#pragma once

#include "cli/commands/settings.h"

namespace jitgate {

using IsInput = std::function<bool(const std::string& path)>;

// `comparison` is null for a merged outcome, which has no code. Returns the exit status.
int publish(Outcome& outcome, const Comparison* comparison, const ReportArguments& report, const Parallel& parallel,
            const IsInput& is_input);

// After exit status 2, a report of an earlier run must not be taken for this one's. Takes the raw command line, which
// may not have parsed, and removes only files that jitgate wrote.
void remove_stale_reports(const Strings& words);

}  // namespace jitgate
