// The unit of work: one pair of methods, on one thread, changing nothing but its own results.
#pragma once

#include <deque>

#include "engine/gate/heat.h"
#include "engine/model/comparison.h"

namespace jitgate {

struct Workspace {
  CallWorker worker;
  Both<Analysis> sides;
  std::deque<Finding> findings;
  std::vector<std::pair<int, Skipped>> skipped;
};

class MethodComparer {
 public:
  MethodComparer(const Comparison& comparison, const Options& options);
  void compare_method(int index, PairResult& pair, Workspace& workspace) const;

  const CallGraph& run(Side side) const { return runs_[side]; }

 private:
  void look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const;
  Both<MethodCost> price(const PairResult& pair, Workspace& workspace) const;
  void apply_rules(int index, PairResult& pair, Workspace& workspace) const;

  const Comparison& comparison_;
  const Listing& base_;
  const Listing& diff_;
  const Options& options_;
  Both<CallGraph> runs_;
  CallerHeat caller_heat_;
  bool spellings_differ_ = false;
};

}  // namespace jitgate
