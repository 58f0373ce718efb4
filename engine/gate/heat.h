// Whether code matters to anyone's timing.
#pragma once

#include "engine/align/regions.h"
#include "engine/cost/call_graph.h"
#include "engine/model/heat.h"
#include "engine/model/policy.h"

namespace jitgate {

struct MethodHeat {
  Heat heat = Heat::plain;
  bool is_named = false;    // by the policy, or called by what it names
  double calling_turn = 0;  // where only a calling loop makes it hot, the cycles of that loop's turn
};

// By the method alone: the policy, its name, and what its author plainly tuned.
MethodHeat own_heat(const Body& body, const Policy& policy);

// Of a whole method that there is nothing to compare with, and whose samples are not known.
Heat heat_without_partner(const Body& body, const MethodHeat& method);

// A quick test on `analysis.code` alone, which uses the graph as a buffer: whether the method has a loop, or a
// signature or vector code that could mark it as tuned.
bool may_be_hot_by_itself(const Method& method, Analysis& analysis, Analyser& analyser);

// Lets heat flow down the call graph of one run.
class CallerHeat {
 public:
  CallerHeat(const CallGraph& run, const Policy& policy) : run_(run), policy_(policy) {}

  MethodHeat with_callers(const Method& method, MethodHeat own, CallWorker& worker, int levels = deepest_call) const;

 private:
  struct Site {
    uint64_t callee = 0;
    Traffic traffic = Traffic::usual;
    float turn_cycles = 0;  // of the main loop around it, if there is one
  };

  struct Caller {
    MethodHeat heat;
    std::vector<Site> sites;
  };

  const Caller& caller(int index, CallWorker& worker) const;
  const MethodHeat& heat_of_caller(int index, CallWorker& worker, int levels) const;

  const CallGraph& run_;
  const Policy& policy_;
  mutable Memo<Caller> callers_;
  mutable Memo<MethodHeat> heats_;
};

bool is_hot(const Body& body, double share_of_method, const Thresholds& thresholds);

Heat heat_of(const Both<Body>& bodies, const Region& region, const MethodHeat& method, const Thresholds& thresholds);

}  // namespace jitgate
