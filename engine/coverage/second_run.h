// Finds files that hold more than one run. The earlier run's bodies would pair, and hide the later one's.
#pragma once

#include "engine/coverage/trust.h"

namespace jitgate {

struct SecondRun {
  Distrust distrust;
  // The methods of the run before it.
  size_t begin = 0;
  size_t end = 0;
};

// `other` is the side that it is compared with, if there is one. It shows which namesakes are overloads.
std::optional<SecondRun> find_second_run(const Listing& listing, const Listing* other);

void require_one_run(const Listing& listing, const Listing* other);

// Keeps the last run of each file, and returns notices of what it dropped.
std::vector<std::string> drop_earlier_runs(Listing& listing, const Listing* other);

}  // namespace jitgate
