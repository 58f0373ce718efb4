// Each shard of a measurement compares all the code, and times its share of the benchmarks.
#pragma once

#include "engine/model/outcome.h"

namespace jitgate {

using NamedOutcomes = std::vector<std::pair<std::string, Outcome>>;

// The legs, with those that are shards of one measurement made into the one leg that an unsplit run would have been.
// Fails if a shard is missing.
NamedOutcomes join_shards(NamedOutcomes legs);

}  // namespace jitgate
