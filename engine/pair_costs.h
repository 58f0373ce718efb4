// What the two bodies of a pair cost, with their callees in both runs.
#pragma once

#include <map>

#include "engine/cost/call_graph.h"
#include "engine/model/comparison.h"

namespace jitgate {

class PairPricer {
 public:
  // `pairs` are all that the runs have, selected or not.
  PairPricer(const Listing& base, const Listing& diff, const std::vector<MethodPair>& pairs);

  // The base has been analysed. This analyses the diff, in the light of that.
  Both<MethodCost> price(const Both<const Method*>& methods, Both<Analysis>& sides, Layout layout,
                         CallWorker& worker) const;

  // Whether the method can cost more or less though its code is the same, since a key that it looks up has changed.
  bool uses_changed_key(const Method& method) const;

  const CallGraph& run(Side side) const { return runs_[side]; }

 private:
  Text name_in_base(Text symbol, Text scope) const;
  std::vector<const CalleeSummary*> moved_code(Side side, uint64_t key, CallWorker& worker) const;
  const CalleeSummary* moved_target(Side side, const Method& caller, Text symbol, CallWorker& worker) const;
  GeneratedCode generated_code(Side side, const Method& method, CallWorker& worker) const;
  const CalleeSummary* fastest_of(Side side, uint64_t key, CallWorker& worker) const;

  Both<CallGraph> runs_;
  std::vector<int> base_of_diff_;
  Both<std::set<Text>> types_without_equals_;
  std::vector<std::string> changed_keys_;  // as a call spells them
  // What only one side has, and no call names: by its owner for an iterator or a lambda, and by its type and signature
  // for what an indirect call reaches.
  Both<std::multimap<uint64_t, const Method*>> moved_;
};

}  // namespace jitgate
