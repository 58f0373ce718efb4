// `jitgate record`: records one run, or the baseline.
#pragma once

#include "cli/input/selection.h"
#include "cli/record/recording_options.h"

namespace jitgate {

struct RecordOptions {
  std::string out;
  bool update_baseline = false;
  SelectionOptions selection;
  RecordingOptions recording;
};

int run_record(const RecordOptions& command);

}  // namespace jitgate
