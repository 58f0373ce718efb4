// All that is particular to the baselines and runs of the first recorder, which chose other instantiations of generics
// and hashed IL in another way.
#pragma once

#include "engine/model/both.h"
#include "normalize/model/listing.h"

namespace jitgate {

// If not, their hashes of IL say nothing about each other.
bool have_one_recorder(const Listing& base, const Listing& diff);

// Drops the unpaired generics that the base's recorder may just not have reached. Returns how many.
size_t drop_newly_reached(const Both<const Listing*>& listings, const Both<std::vector<int>*>& unpaired);

}  // namespace jitgate
