// The unit of work: one pair of methods, on one thread, changing nothing but its own results.
#pragma once

#include <deque>

#include "engine/judge_pair.h"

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

  const PairJudge& pair_judge() const { return pair_judge_; }

 private:
  void look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const;
  void skip(int index, PairResult& pair, Workspace& workspace) const;
  void note_heat(PairResult& pair, Workspace& workspace) const;

  const Comparison& comparison_;
  const Listing& base_;
  const Listing& diff_;
  PairJudge pair_judge_;
  bool spellings_differ_ = false;
};

}  // namespace jitgate
