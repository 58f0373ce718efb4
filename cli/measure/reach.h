// Finds the changed methods that each case runs, by an untimed pass over the diff side.
#pragma once

#include "cli/measure/cases.h"
#include "cli/measure/changed_code.h"

namespace jitgate {

struct Reach {
  std::vector<ReachedMethod> methods;
  bool is_in_doubt = false;  // the pass crashed or took too long, so there may be more
  bool throws = false;

  bool may_reach_change() const { return is_in_doubt || !methods.empty(); }
};

// One for each case. `changes` has one for each suite.
std::vector<Reach> find_reach(const std::vector<BenchCase>& cases, const std::vector<ChangedCode>& changes,
                              const Budget& budget, const Parallel& parallel, TemporaryFolder& scratch);

}  // namespace jitgate
