// Records the two sides of `compare`.
#pragma once

#include "cli/record/recording.h"
#include "cli/workspace/workspace.h"

namespace jitgate {

struct RecordedSides {
  Both<Strings> runs;  // folders; none for a base that is a baseline, and none at all if there is no code to compare
  std::vector<Level> levels;
  Strings notices;
};

RecordedSides record_sides(const SideTrees& sides, const Revisions& revisions, const RecordingOptions& settings,
                           const Options& options, TemporaryFolder& scratch);

}  // namespace jitgate
