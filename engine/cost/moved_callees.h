// The callees of one side that the other run lacks, and whose code may be in the other side's own body.
#pragma once

#include "engine/cost/call_graph.h"

namespace jitgate {

// A callee's usual summary is made without any caller in mind. These are analysed for one pair, so that the diff can
// take the base's guesses for a branch wherever each side keeps it.
class MovedCallees {
 public:
  // They stay in `worker` while this lives. `base_branches` is null for those of the base.
  MovedCallees(const CallGraph& run, Text scope, const Analysis& caller, const Method& other_side,
               const std::vector<Branch>* base_branches, CallWorker& worker);
  ~MovedCallees() { worker_.depth -= callees_.size(); }
  MovedCallees(const MovedCallees&) = delete;
  MovedCallees& operator=(const MovedCallees&) = delete;

  std::vector<const Analysis*> analyses() const;

  // Nothing for any other callee. Their own calls are looked up with `find_callee`.
  std::optional<const CalleeSummary*> summary_of(Text symbol, const FindCallee& find_callee);

 private:
  struct Moved {
    Text symbol;
    const Method* method = nullptr;
    const Analysis* analysis = nullptr;
    bool is_begun = false;
    std::optional<CalleeSummary> summary;
  };

  CallWorker& worker_;
  std::vector<Moved> callees_;
};

}  // namespace jitgate
