// The three stages of the verdict for one pair of decoded bodies: what they cost, what changed, and whether it fails.
#pragma once

#include "engine/gate/run_heat.h"
#include "engine/pair_costs.h"

namespace jitgate {

class PairJudge {
 public:
  PairJudge(const Comparison& comparison, const std::vector<MethodPair>& all_pairs, const Options& options);

  // Reads the whole base, so it waits until something has changed. All that follows needs it, unless it says otherwise.
  void find_heat();

  // Whether the sides may spell one primitive type in two ways.
  bool spellings_differ() const { return spellings_differ_; }
  bool uses_changed_key(const Method& method) const { return pricer_.uses_changed_key(method); }

  // Analyses `sides`, which hold the pair's code.
  std::vector<Finding> judge_pair(PairResult& pair, Both<Analysis>& sides, CallWorker& worker) const;

  // For a finding about a compared pair that was made later. Null unless the method is hot.
  SharedEstimate estimate_for(const MethodPair& pair) const;

  enum class Callers : uint8_t { counted, ignored };

  // Of a method that is not compared. `analysis` holds its code, which may be damaged.
  Heat heat_alone(Side side, int method, Analysis& analysis, CallWorker& worker, Callers callers) const;

 private:
  struct Priced {
    Both<MethodCost> costs;
    MethodHeat heat;
  };

  Priced analyse_and_price(const MethodPair& pair, Both<Analysis>& sides, CallWorker& worker) const;
  Both<Body> bodies_of(const MethodPair& pair, const Both<Analysis>& sides, const Both<MethodCost>& costs) const;
  bool is_of_shared_runtime(const Method& method, const Origin& origin) const;
  MethodHeat heat_of_method(const Body& base, const Method& diff) const;

  const Comparison& comparison_;
  const Options& options_;
  PairPricer pricer_;
  bool spellings_differ_;
  RunHeat run_heat_;
};

}  // namespace jitgate
