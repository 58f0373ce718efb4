// `jitgate show`: describes one run, or the code of a project, an assembly or a package.
#pragma once

#include "cli/input/selection.h"
#include "cli/output/report_options.h"
#include "cli/record/recording_options.h"

namespace jitgate {

struct ShowOptions {
  std::string run;
  std::string format;
  bool with_code = false;
  SelectionOptions selection;
  RecordingOptions compiling;  // for a project, an assembly or a package
  ReportOptions display;
};

int run_show(const ShowOptions& command);

}  // namespace jitgate
