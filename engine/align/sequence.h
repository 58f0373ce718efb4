#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace jitgate {

using Keys = std::span<const uint64_t>;
using Matches = std::vector<std::pair<int, int>>;

// Positions of a long common subsequence, in rising order. Sets `coarse` if a gap was too long to search in full.
Matches common_subsequence(Keys base, Keys diff, bool& coarse);

// The most matches that keep their order on both sides. Takes them sorted by their first position.
Matches longest_rising(const Matches& matches);

}  // namespace jitgate
