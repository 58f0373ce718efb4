// Loads runs from disk and compares them.
#pragma once

#include "cli/input/inputs.h"
#include "engine/model/comparison.h"

namespace jitgate {

struct RunsRequest {
  Both<Strings> runs;        // without any of the diff, the base's one run holds both sides
  Both<std::string> labels;  // what reports call the sides; empty for their paths
  JobChoice jobs = {};
  const Format* format = nullptr;
  bool with_callees = false;
};

// A comparison with the listings that it points into. They stay where they are when this is moved.
struct ComparedRuns {
  std::unique_ptr<Inputs> inputs;
  std::unique_ptr<Sides> sides;
  Comparison comparison;
};

// Every base run against every diff run. Without any run, the comparison is empty.
ComparedRuns compare_runs(const RunsRequest& request, Options options);

// Compares the code that benchmarks were sampled in, and adds that to the comparison and its listings.
void add_sampled_code(ComparedRuns& compared, Both<Listing> sampled, Options options);

}  // namespace jitgate
