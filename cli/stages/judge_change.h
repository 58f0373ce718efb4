// The stages of a comparison, up to its verdict: workspace, record, compare, measure, decide.
#pragma once

#include "cli/input/compare_runs.h"
#include "cli/input/selection.h"
#include "cli/measure/measure.h"
#include "cli/output/report_options.h"

namespace jitgate {

struct ChangeOptions {
  SideOptions sides;
  SelectionOptions selection;
  RecordingOptions recording;
  MeasuringOptions measuring;
  ReportOptions report;
};

struct JudgedChange {
  Revisions revisions;
  std::string baseline;
  ComparedRuns compared;  // reads from `scratch`
};

JudgedChange judge_change(const ChangeOptions& command, const Options& options, TemporaryFolder& scratch);

// Adds the times, the sampled code and their findings to a comparison.
void add_measured(Measured measured, const Options& options, ComparedRuns& compared);

}  // namespace jitgate
