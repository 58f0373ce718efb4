#include "engine/gate/bisection.h"

#include <iterator>
#include <set>

namespace jitgate {

// Commits that do not build tend to come in a row, so the next try halves the longest stretch that is still unknown.
Bisected bisect(size_t count, const std::function<CommitState(size_t index, size_t left)>& judge) {
  std::set<size_t> known = {0, count - 1};  // the last good, those skipped, and the first bad
  for (;;) {
    const Bisected range = {*known.begin(), *known.rbegin()};
    Bisected longest;
    for (auto low = known.begin(), high = std::next(low); high != known.end(); low = high++) {
      if (*high - *low > longest.first_bad - longest.last_good) longest = {*low, *high};
    }
    if (longest.first_bad - longest.last_good <= 1) return range;
    const size_t middle = (longest.last_good + longest.first_bad) / 2;
    const CommitState state = judge(middle, range.first_bad - range.last_good + 1 - known.size());
    const auto place = known.insert(middle).first;
    if (state == CommitState::good) known.erase(known.begin(), place);
    if (state == CommitState::bad) known.erase(std::next(place), known.end());
  }
}

}  // namespace jitgate
