// The measuring stage: the sides' source in, a result for each benchmark out.
#pragma once

#include "cli/measure/measuring_options.h"
#include "cli/record/levels.h"
#include "cli/workspace/workspace.h"

namespace jitgate {

struct MeasureRequest {
  const MeasuringOptions& measuring;
  const RecordingOptions& recording;  // for the levels and the memory limit
  const WorkspaceRequest& workspace;
  const Comparison& comparison;  // of the code; may be empty
  std::vector<Level> levels;     // at which the code was compared; empty if it was not
  bool times_unreached = false;
};

struct Measured {
  Measurement measurement;
  Strings notices;
};

// Fails if there is no benchmark, or if none of those that were selected could be timed.
Measured measure(const MeasureRequest& request, SideTrees& sides, TemporaryFolder& scratch);

}  // namespace jitgate
