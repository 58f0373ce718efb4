// The unit of work: one pair of methods, on one thread, changing nothing but its own results.
#pragma once

#include <deque>
#include <mutex>

#include "engine/compare.h"

namespace jitgate {

struct Workspace {
  Analysis base;
  Analysis diff;
  Analysis callee;
  std::deque<Finding> findings;
  std::vector<std::pair<int, Skipped>> skipped;
};

// Finds the bodies of a callee in its own run. The index is built on first use.
class Callees {
 public:
  explicit Callees(const Listing& listing) : listing_(listing) {}

  std::vector<int> named(Text symbol, const Origin& caller) const;

  // Whether a method that `caller` calls, and `other` does not, has a loop like this one.
  bool have_loop(const Method& method, const Analysis& caller, const Analysis& other, const LoopFacts& loop,
                 Analysis& scratch) const;

 private:
  const Listing& listing_;
  mutable std::once_flag built_;
  mutable std::vector<std::pair<uint64_t, int>> by_name_;
};

class MethodComparer {
 public:
  MethodComparer(const Comparison& comparison, const Options& options);
  void compare_method(int index, PairResult& pair, Workspace& workspace) const;

 private:
  void look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const;
  void apply_rules(int index, PairResult& pair, Workspace& workspace) const;

  const Listing& base_;
  const Listing& diff_;
  const Options& options_;
  Callees base_callees_;
  Callees diff_callees_;
  bool spellings_differ_ = false;
};

}  // namespace jitgate
