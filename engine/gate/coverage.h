// How much of the two runs a verdict rests on, and when that is too little to give one.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

void summarise(Comparison& comparison);
void require_coverage(const Comparison& comparison, const Options& options);

// What a reader should know before trusting the findings.
void add_notices(Comparison& comparison);

// Fails if every method of a run is damaged.
void require_readable(const Listing& listing);

// Fails for a pattern of the policy or --filter that no method of the listings matches.
void require_patterns_match(const std::vector<const Listing*>& listings, const Options& options);

}  // namespace jitgate
