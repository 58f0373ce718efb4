// The phrases that findings share.
#pragma once

#include <fmt/core.h>

#include "engine/rules/rules.h"

namespace jitgate {

// "256 bits", "scalar" or "scalable"
std::string width_text(int bits);

// "1 call", "2 calls"
std::string counted(int64_t count, Text noun);

// "loop at 20"
std::string loop_name(const Analysis& analysis, int loop);

// "The hot loop at 20 (98% of samples)"
std::string loop_phrase(const Context& context, const LoopPair& pair);

// The first instructions of a loop, or its hottest.
std::vector<int> loop_marks(const Analysis& analysis, int loop);

// `kind` tells findings of one rule apart, for grouping and fingerprints.
Draft& add_draft(Drafts& drafts, Direction direction, Severity severity, Text kind, std::string message);

// Ties the finding to a loop, and weighs it by that loop.
void place_in_loop(const Context& context, const LoopPair& pair, Draft& draft);

constexpr Severity severity_of(Heat heat, Direction direction) {
  if (direction != Direction::regression || heat == Heat::cold) return Severity::note;
  return heat == Heat::hot ? Severity::error : Severity::warning;
}

constexpr Direction worse_if(bool worse) { return worse ? Direction::regression : Direction::improvement; }

}  // namespace jitgate
