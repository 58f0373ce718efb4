// What observe.cpp hands to profile.cpp.
#pragma once

#include "cli/record/recording.h"
#include "cli/sample/sampled_process.h"

namespace jitgate {

struct ObservedProcess {
  ProcessFiles files;
  std::string runtime_version;
  Origin facts;  // its level's scope and its runtime
};

// The canonical text of the processes that count. Empty if the filter leaves no method.
std::string listing_with_samples(const Job& job, const std::vector<ObservedProcess>& processes, SourceFiles& sources);

}  // namespace jitgate
