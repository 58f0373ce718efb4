// Which method of one run is which of the other.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

struct PairedMethods {
  std::vector<MethodPair> pairs;
  size_t surplus = 0;  // instantiations that are in no pair
};

// Each method's most optimised body appears in exactly one pair; repeats of a body appear in none.
PairedMethods pair_methods(const Listing& base, const Listing& diff, const Renames& renames, const Parallel& parallel);

// The bodies of each name's best tier, in the listing's order.
std::vector<int> best_bodies(const Listing& listing);

// renames.cpp: pairs among what is left, and takes those from the lists.
void pair_by_code(const Listing& base, const Listing& diff, std::vector<int>& left, std::vector<int>& right,
                  const Parallel& parallel, std::vector<MethodPair>& pairs);

// instantiations.cpp. A recording compiles only some instantiations of a generic, and two need not have the same.
bool is_recorded_instantiation(const Listing& listing, int method);

// Drops those that one side has alone, where another instantiation is compared or the IL is the same. Returns how many.
size_t drop_surplus_instantiations(const Both<const Listing*>& listings, const std::vector<MethodPair>& pairs,
                                   const Both<std::vector<int>*>& unpaired);

}  // namespace jitgate
