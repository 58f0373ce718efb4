// `jitgate bisect`: finds the first commit that has a regression.
#pragma once

#include "cli/stages/judge_change.h"

namespace jitgate {

// `sides.refs` are GOOD and BAD, and `report.rules` also choose the regression.
struct BisectOptions : ChangeOptions {};

void clear_old_reports(const BisectOptions& command);
int run_bisect(const BisectOptions& command);

}  // namespace jitgate
