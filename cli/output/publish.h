// Sends a result wherever the options ask: the terminal, report files, artifacts and the CI system.
#pragma once

#include "cli/output/report_files.h"

namespace jitgate {

// `comparison` is null for a merged outcome, which has no code. Returns the exit status.
int publish(Outcome& outcome, const Comparison* comparison, const ReportOptions& report, const Parallel& parallel,
            const ReadsFile& reads, const Strings& also_read = {});

}  // namespace jitgate
