// The measuring stage: the sides' source in, a result for each benchmark out.
#pragma once

#include "cli/measure/measuring_options.h"
#include "cli/measure/suites.h"
#include "cli/record/levels.h"
#include "cli/workspace/workspace.h"

namespace jitgate {

struct MeasureRequest {
  const MeasuringOptions& measuring;
  const RecordingOptions& recording;  // for the levels and the memory limit
  const WorkspaceRequest& workspace;
  const Comparison& comparison;  // of the code; may be empty
  std::vector<Level> levels;     // at which the code was compared; empty if it was not
  bool takes_all = false;        // times and samples every benchmark, whatever it reaches
};

struct Measured {
  Measurement measurement;
  Strings notices;
  Both<Listing> sampled_code;
};

// Fails if there is no benchmark, or if none of those that were selected could be timed.
Measured measure(const MeasureRequest& request, SideTrees& sides, TemporaryFolder& scratch);

// The same for benchmarks that are built already.
Measured measure_suites(const MeasureRequest& request, BuiltSuites built, TemporaryFolder& scratch);

}  // namespace jitgate
