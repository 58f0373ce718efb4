// Which method of one run is which of the other.
#pragma once

#include "normalize/model/listing.h"
#include "normalize/support/parallel.h"

namespace jitgate {

enum class PairedBy : uint8_t { name, spelling, code, request };

// -1 on one side for a method that was added or removed.
struct MethodPair {
  int base = -1;
  int diff = -1;
  PairedBy by = PairedBy::name;
};

// Patterns for an old and a new name.
using Renames = std::vector<std::pair<std::string, std::string>>;

// Each method's most optimised body appears in exactly one pair; repeats of a body appear in none.
std::vector<MethodPair> pair_methods(const Listing& base, const Listing& diff, const Renames& renames,
                                     const Parallel& parallel);

// The bodies of each name's best tier, in the listing's order.
std::vector<int> best_bodies(const Listing& listing);

// renames.cpp: pairs among what is left, and takes those from the lists.
void pair_by_code(const Listing& base, const Listing& diff, std::vector<int>& left, std::vector<int>& right,
                  const Parallel& parallel, std::vector<MethodPair>& pairs);

}  // namespace jitgate
