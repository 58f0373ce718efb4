// `jitgate show`: describes one run.
#pragma once

#include "cli/input/selection.h"
#include "cli/output/report_options.h"

namespace jitgate {

struct ShowOptions {
  std::string run;
  std::string format;
  SelectionOptions selection;
  ReportOptions display;
};

int run_show(const ShowOptions& command);

}  // namespace jitgate
