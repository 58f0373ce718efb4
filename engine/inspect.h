// What can be said of one method without a baseline.
#pragma once

#include "engine/gate/policy.h"

namespace jitgate {

// The loops that hold the samples. Without samples, the widest innermost ones.
std::vector<int> main_loops(const Analysis& analysis, const Thresholds& thresholds);

Text cost_noun(Cost cost);

// "256-bit, 128 bytes a turn, unrolled 4 times, 98% of samples"
std::string describe_loop(const Analysis& analysis, int loop);

struct Suspicion {
  Text rule;
  std::string message;
  std::vector<int> marks;
};

std::vector<Suspicion> find_trouble(const Listing& listing, const Method& method, const Analysis& analysis,
                                    const Policy& policy);

}  // namespace jitgate
