// `jitgate diff`: compares runs that are on disk.
#pragma once

#include "cli/input/selection.h"
#include "cli/output/report_options.h"
#include "normalize/read/benchmark_jobs.h"

namespace jitgate {

struct DiffOptions {
  Strings runs;  // BASE and DIFF, or one that holds both
  Both<Strings> runs_of;
  JobChoice jobs = {};
  std::string format;
  SelectionOptions selection;
  ReportOptions report;
};

void clear_old_reports(const DiffOptions& command);
int run_diff(const DiffOptions& command);

}  // namespace jitgate
