// `jitgate compare`: builds, records, compares and times two revisions.
#pragma once

#include "cli/input/selection.h"
#include "cli/measure/measuring_options.h"
#include "cli/output/report_options.h"
#include "cli/record/recording_options.h"
#include "cli/workspace/revisions.h"

namespace jitgate {

struct CompareOptions {
  SideOptions sides;
  SelectionOptions selection;
  RecordingOptions recording;
  MeasuringOptions measuring;
  ReportOptions report;
};

void clear_old_reports(const CompareOptions& command);
int run_compare(const CompareOptions& command);

}  // namespace jitgate
