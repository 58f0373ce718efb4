// `jitgate merge`: joins the reports of a CI matrix.
#pragma once

#include "cli/output/report_options.h"

namespace jitgate {

struct MergeOptions {
  Strings inputs;
  size_t expect = 0;
  ReportOptions report;
};

void clear_old_reports(const MergeOptions& command);
int run_merge(const MergeOptions& command);

}  // namespace jitgate
