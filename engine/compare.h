// Two Listings in, a Comparison out.
#pragma once

#include "engine/align/methods.h"
#include "engine/gate/policy.h"
#include "engine/model/outcome.h"

namespace jitgate {

enum class Status : uint8_t { same, changed, added, removed, skipped };

struct PairResult : MethodPair {
  Status status = Status::same;
  bool coarse = false;
  bool unplaced_jumps = false;
  bool was_vectorised = false;  // of a removed method
};

struct Options {
  Policy policy;
  Patterns filter;
  Renames renames;
  Parallel parallel;

  bool selects(Text method) const { return (filter.empty() || matches_any(filter, method)) && policy.selects(method); }
};

// Keeps views into the listings, and no alignments: reports recompute the ones that they print.
struct Comparison {
  const Listing& base;
  const Listing& diff;
  std::vector<PairResult> pairs;
  Outcome outcome;

  const Method& method_of(const MethodPair& pair) const {
    return pair.diff >= 0 ? diff.methods[pair.diff] : base.methods[pair.base];
  }
  bool is_gating(const MethodPair& pair) const {
    return (pair.base >= 0 && gates(base.methods[pair.base])) || (pair.diff >= 0 && gates(diff.methods[pair.diff]));
  }
};

// Fails where there is nothing to give a verdict on. `decide` then applies the policy.
Comparison compare(const Listing& base, const Listing& diff, const Options& options);

// Decodes and analyses one method, or nothing for -1.
void load_analysis(const Listing& listing, int method, Analysis& analysis);

// A finding about a whole method, or with a null method about the run.
Finding make_finding(Text rule, Severity severity, const Listing& listing, const Method* method, std::string message);
void identify(const Listing& listing, const Method& method, Finding& finding);

}  // namespace jitgate
