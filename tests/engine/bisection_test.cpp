#include "engine/gate/bisection.h"

#include <bit>
#include <random>

#include "tests/support.h"

namespace jitgate::test {
namespace {

TEST_CASE("bisection ends at the last good and first bad commits that can be judged, and judges none twice") {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same histories in every run
  for (int round = 0; round < 2000; ++round) {
    const size_t count = 2 + random() % 60;
    const size_t culprit = 1 + random() % (count - 1);
    const size_t broken_in_ten = round % 2 == 0 ? 0 : random() % 10;
    std::vector<CommitState> states;
    for (size_t index = 0; index < count; ++index) {
      const bool is_broken = index > 0 && index < count - 1 && random() % 10 < broken_in_ten;
      const CommitState truth = index < culprit ? CommitState::good : CommitState::bad;
      states.push_back(is_broken ? CommitState::skipped : truth);
    }
    std::set<size_t> judged;
    const Bisected found = bisect(count, [&](size_t index, size_t /*left*/) {
      CHECK(judged.insert(index).second);
      return states.at(index);
    });
    CHECK(states[found.last_good] == CommitState::good);
    CHECK(states[found.first_bad] == CommitState::bad);
    for (size_t index = found.last_good + 1; index < found.first_bad; ++index)
      CHECK(states[index] == CommitState::skipped);
    if (broken_in_ten == 0) CHECK(judged.size() <= static_cast<size_t>(std::bit_width(count - 2)));
  }
}

}  // namespace
}  // namespace jitgate::test
