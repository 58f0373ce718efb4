// `jitgate compare`: builds, records, compares and times two revisions.
#pragma once

#include "cli/stages/judge_change.h"

namespace jitgate {

struct CompareOptions : ChangeOptions {};

void clear_old_reports(const CompareOptions& command);
int run_compare(const CompareOptions& command);

}  // namespace jitgate
