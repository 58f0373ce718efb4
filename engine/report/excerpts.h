#pragma once

#include "engine/align/rows.h"
#include "engine/model/comparison.h"

namespace jitgate {

// One worker's buffers for the two bodies that a report prints. A missing side is an empty body.
class PairLoader {
 public:
  const Both<Analysis>& load(const Comparison& comparison, const MethodPair& pair);

 private:
  Analyser analyser_;
  Both<Analysis> sides_;
};

// Gives each of these findings the few aligned instructions that prove it.
void add_excerpts(const Comparison& comparison, const std::vector<Finding*>& findings, const Parallel& parallel);

// Changed pairs, and sampled ones: those with findings first, in the findings' order, then the hottest.
std::vector<int> pairs_by_interest(const Comparison& comparison, bool with_non_gating);

}  // namespace jitgate
