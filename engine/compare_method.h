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
  bool has_changed(const Both<const Method*>& methods, const Code& base, const Code& diff) const;
  // Sets the status, and leaves in the workspace the code that is to be judged.
  void read_pair(PairResult& pair, Workspace& workspace) const;
  void look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const;
  void skip(int index, PairResult& pair, Workspace& workspace) const;
  void note_heat(PairResult& pair, Workspace& workspace) const;

  const Comparison& comparison_;
  PairJudge pair_judge_;
  bool spellings_differ_ = false;
};

}  // namespace jitgate
