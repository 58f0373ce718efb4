// From findings to a verdict.
#pragma once

#include "engine/model/policy.h"

namespace jitgate {

// Ranks the findings, sets the verdict, and points out acceptances that nothing needs.
void decide(Outcome& outcome, const Policy& policy);

// Adds a notice unless a finding needs the acceptance.
void note_if_stale(Outcome& outcome, const Acceptance& acceptance, const Policy& policy);

// One outcome from those of every base run against every diff run. What does not hold in all of them is unstable.
// The findings keep their `pair` only for the first.
void combine_runs(Outcome& first, std::vector<Outcome> others,
                  const std::vector<std::vector<std::string>>& compared_methods);

// One outcome from those of several machines, which are named. Shards of one measurement count as one machine.
Outcome merge_legs(std::vector<std::pair<std::string, Outcome>> legs);

}  // namespace jitgate
