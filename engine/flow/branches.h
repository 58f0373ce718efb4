// The branches that have a choice to make, and which of them two compilations of a method have in common.
#pragma once

#include "engine/flow/graph.h"

namespace jitgate {

struct Analysis;

// How often a branch goes to one of its two successors.
struct Odds {
  float usual = 0.5F;
  PerLeaning<float> leaning = {0.5F, 0.5F};
  std::array<Traffic, 2> traffic = {};  // of that successor, and of the other
  std::array<bool, 2> is_expensive = {};
  bool is_coin_flip = false;

  Odds of_other_successor() const {
    return {1 - usual,
            {1 - leaning[0], 1 - leaning[1]},
            {traffic[1], traffic[0]},
            {is_expensive[1], is_expensive[0]},
            is_coin_flip};
  }
};

struct Branch {
  int block = 0;
  uint64_t test = 0;         // what it asks, blind to registers and to which way round it is put
  uint64_t whole = 0;        // that, and what its successors start with
  bool is_inverted = false;  // so that its successors are the other way round
  Odds odds;                 // of its first successor
};

// In the order of the graph, and without their odds.
std::vector<Branch> find_branches(const Analysis& analysis);

// For each branch of `diff`, the same one in `base`, or null.
std::vector<const Branch*> match_branches(const std::vector<Branch>& base, const std::vector<Branch>& diff);

}  // namespace jitgate
