// `jitgate bench`: times the benchmarks on two revisions or in lone files, and samples them all.
#pragma once

#include "cli/input/selection.h"
#include "cli/measure/measuring_options.h"
#include "cli/output/report_options.h"
#include "cli/record/recording_options.h"
#include "cli/workspace/revisions.h"

namespace jitgate {

struct BenchOptions {
  SideOptions sides;
  SelectionOptions selection;
  RecordingOptions running;  // its framework, runtime, settings, levels and limits
  MeasuringOptions measuring = {.is_wanted = true};
  ReportOptions report;
};

void clear_old_reports(const BenchOptions& command);
int run_bench(const BenchOptions& command);

}  // namespace jitgate
