// The account of a comparison: every optimised method of either side is judged, shown equal, or an omission.
#pragma once

#include "engine/model/comparison.h"
#include "engine/rules/run_rules.h"

namespace jitgate {

enum class Lack : uint8_t {
  damaged,
  absent,       // from a side that cannot prove that it does not exist
  removed,      // for certain, but its work may be done elsewhere now
  unoptimised,  // a side has only code that the JIT meant to replace
  partly_shown,
  not_compiled,  // by a recording, which knows its IL
};

struct Omission {
  int pair = 0;
  Lack lack = Lack::damaged;
  std::string reason;
  // False where there is an ordinary explanation, or another rule reports it.
  bool is_suspect = true;
  bool is_edited = false;  // known of what was not compiled: its IL changed, or the base could compile it
};

using Omissions = std::vector<Omission>;

// `through_caller` marks the unpaired methods whose cost was judged as part of a caller's.
Omissions find_omissions(const Comparison& comparison, const std::vector<bool>& through_caller);

// Those that `Outcome::skipped` does not list already, and the parts of files that gave no method.
std::vector<Skipped> list_unaccounted(const Comparison& comparison, const Omissions& omissions);

// The rule `coverage`.
std::vector<RunObservation> observe_coverage(const Comparison& comparison, const Omissions& omissions);

// Whether a method of that scope that the listing lacks does not exist.
bool is_whole(const Listing& listing, Text scope);

}  // namespace jitgate
