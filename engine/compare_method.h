// The unit of work: one pair of methods, on one thread, changing nothing but its own results.
#pragma once

#include "engine/judge_pair.h"

namespace jitgate {

struct Workspace {
  CallWorker worker;
  Both<Analysis> sides;
  std::vector<std::pair<int, Skipped>> skipped;

  // Buffers are reused, and would each end up as large as the largest method.
  void free_large_buffers();
};

class MethodComparer {
 public:
  MethodComparer(const Comparison& comparison, const PairJudge& pair_judge);

  // False if that takes the heat of the run, and so `compare_method`.
  bool settle_without_heat(int index, PairResult& pair, Workspace& workspace) const;
  // Likewise, but it reads even a pair whose sizes differ.
  bool settle_if_torn(int index, PairResult& pair, Workspace& workspace) const;
  std::vector<Finding> compare_method(int index, PairResult& pair, Workspace& workspace) const;

 private:
  bool needs_rules_anyway(const Method& base, const Method& diff) const;
  bool has_changed(const Both<const Method*>& methods, const Code& base, const Code& diff) const;
  // Sets the status, and leaves in the workspace the code that is to be judged.
  void read_pair(PairResult& pair, Workspace& workspace) const;
  void look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const;
  void skip(int index, PairResult& pair, Workspace& workspace, PairJudge::Callers callers) const;
  void note_heat(PairResult& pair, Workspace& workspace, PairJudge::Callers callers) const;

  const Comparison& comparison_;
  const PairJudge& pair_judge_;
};

}  // namespace jitgate
