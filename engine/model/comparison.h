// Two runs, which of their methods are the same method, and what came of comparing them.
#pragma once

#include <algorithm>
#include <set>

#include "engine/model/heat.h"
#include "engine/model/policy.h"
#include "normalize/model/names.h"
#include "normalize/support/parallel.h"

namespace jitgate {

enum class PairedBy : uint8_t { name, spelling, signature, code, request };

// -1 on one side for a method that was added or removed.
struct MethodPair {
  int base = -1;
  int diff = -1;
  PairedBy by = PairedBy::name;

  int operator[](Side side) const { return side == Side::base ? base : diff; }
};

// Patterns for an old and a new name.
using Renames = std::vector<std::pair<std::string, std::string>>;

enum class Status : uint8_t { same, changed, added, removed, skipped };

// How much of a compared method the listings hold.
enum class Shown : uint8_t { whole, size_only, with_elisions, with_unplaced_jumps };

struct PairResult : MethodPair {
  Status status = Status::same;
  bool coarse = false;
  Shown shown = Shown::whole;
  Side lacking = Side::diff;              // the side on which it is damaged, absent or not shown whole
  std::optional<Heat> heat;               // known of all that was not compared, and of some that was
  std::optional<uint16_t> vanished_bits;  // the widest loop of a hot method that was removed

  bool was_compared() const { return status == Status::same || status == Status::changed; }
};

struct Options {
  Policy policy;
  Patterns filter;
  std::set<std::string, std::less<>> callees;  // the stable names of further methods that the filter selects
  Renames renames;
  Parallel parallel;
  bool allow_partial = false;
  // The listings are the profiles of benchmarks that were timed, so nothing has to be in them.
  bool only_explains = false;
  bool patterns_may_miss = false;  // they were checked against another version of the code
  bool is_one_of_several = false;  // pairings, so that another may have reached the methods that this one lacks

  // A filter with a wildcard selects methods without asking for each.
  bool names(Text method) const {
    return policy.names_as_hot(method) || std::ranges::any_of(filter, [&](const std::string& pattern) {
             return !has_wildcard(pattern) && matches_method_or_owner(pattern, method);
           });
  }
  bool selects(Text method) const {
    const bool is_callee = !callees.empty() && callees.contains(stable_name(method));
    return (filter.empty() || is_callee || asks_for(filter, method)) && policy.selects(method);
  }
};

// Keeps views into the listings, and no alignments: reports recompute the ones that they print.
struct Comparison {
  const Listing& base;
  const Listing& diff;
  std::vector<PairResult> pairs;
  Outcome outcome;

  const Listing& operator[](Side side) const { return side == Side::base ? base : diff; }
  const Listing& listing_of(const MethodPair& pair) const { return pair.diff >= 0 ? diff : base; }
  const Method& method_of(const MethodPair& pair) const {
    return pair.diff >= 0 ? diff.methods[pair.diff] : base.methods[pair.base];
  }
  // Null for a side that lacks it.
  Both<const Method*> methods_of(const MethodPair& pair) const {
    return for_both([&](Side side) { return pair[side] < 0 ? nullptr : &(*this)[side].methods[pair[side]]; });
  }
  // Both sides have optimised code for it, and that was compared.
  bool was_judged(const PairResult& pair) const {
    return pair.was_compared() && gates(base.methods[pair.base]) && gates(diff.methods[pair.diff]);
  }
  bool is_gating(const MethodPair& pair) const {
    return (pair.base >= 0 && gates(base.methods[pair.base])) || (pair.diff >= 0 && gates(diff.methods[pair.diff]));
  }
};

}  // namespace jitgate
