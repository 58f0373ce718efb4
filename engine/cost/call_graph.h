// Who calls whom in one run. Nothing is indexed, decoded or priced until it is asked for, and then only once.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <set>

#include "engine/cost/summary.h"

namespace jitgate {

// One worker's buffers for following calls.
struct CallWorker {
  Analyser analyser;
  std::deque<Analysis> callees;  // one for each method on the way down
  size_t depth = 0;
};

class CallGraph {
 public:
  struct Callee {
    const Listing* listing = nullptr;
    const Method* method = nullptr;
    bool is_context = false;
  };

  // Where this run lacks a callee from another assembly, as a baseline does, `other_run` lends its own.
  explicit CallGraph(const Listing& listing, const Listing* other_run = nullptr)
      : listing_(listing), other_run_(other_run) {}

  // A method that the other run lacks is part of the code that is being compared.
  void mark_as_one_sided(int method) { one_sided_.insert(method); }

  const Listing& listing() const { return listing_; }

  // The best optimised body of that name.
  std::optional<Callee> find(Text symbol, Text scope) const;

  // Null if there is none, or both runs have it.
  const Method* find_one_sided(Text symbol, Text scope) const;

  // With its callees to any depth. A call that can lead back to its caller counts as one to unknown code.
  const CalleeSummary* summary_of(Text symbol, Text scope, CallWorker& worker) const;

 private:
  class Walk;

  // -1 for none.
  int node_of(Text symbol, Text scope) const;
  Callee callee_at(int node) const;
  Depth depth_of(int node) const { return one_sided_.contains(node) ? Depth::compared : Depth::below; }
  void index_names() const;

  const Listing& listing_;
  const Listing* other_run_;
  std::set<int> one_sided_;
  mutable std::once_flag names_indexed_;
  mutable std::vector<std::pair<uint64_t, int>> nodes_by_key_;  // methods, then context, then the other run's context
  mutable std::vector<std::atomic<const CalleeSummary*>> summaries_;
  mutable std::mutex publishing_;
  mutable std::deque<CalleeSummary> kept_;
};

// The same for a method and for the symbol of a call to it. A call that starts a state machine is one to its MoveNext.
uint64_t callee_key(Text name, Text scope);

}  // namespace jitgate
