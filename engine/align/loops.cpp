// Pairs loops by the work they do and by how many of their blocks are paired. Width only breaks ties, so that a ymm
// loop meets its own kind where there is one and its xmm or scalar self where there is not.
#include <algorithm>
#include <map>

#include "engine/align/pairing.h"
#include "engine/model/both.h"

namespace jitgate {
namespace {

// Loops in the same place that share this much of their operations need no further evidence.
constexpr double plain_likeness = 0.85;

std::vector<int> live_loops(const Analysis& analysis) {
  std::vector<int> loops;
  for (int loop = 0; loop < analysis.loop_count(); ++loop) {
    if (analysis.loops[loop].is_live()) loops.push_back(loop);
  }
  return loops;
}

using Votes = std::map<std::pair<int, int>, int>;

Votes count_votes(const Analysis& base, const Analysis& diff, const Pairing& blocks) {
  Votes votes;
  for (int index = 0; index < base.graph.size(); ++index) {
    const Block& block = base.graph.blocks[index];
    const int partner = blocks.of_base[index];
    if (block.loop >= 0 && partner >= 0)
      votes[{block.loop, diff.graph.blocks[partner].loop}] += block.end - block.begin;
  }
  return votes;
}

double score(const LoopFacts& base, const LoopFacts& diff, int votes) {
  const double shared = std::min(1.0, 2.0 * votes / static_cast<double>(base.own.size() + diff.own.size()));
  const bool same_data = base.progress.access_bytes != 0 && base.progress.access_bytes == diff.progress.access_bytes;
  return similarity(base.profile, diff.profile) + 0.5 * shared + (base.progress.bits == diff.progress.bits ? 0.15 : 0) +
         (same_data ? 0.2 : 0);
}

int outermost(const Analysis& analysis, const std::vector<int>& loops) {
  return static_cast<int>(
      std::ranges::count_if(loops, [&](int loop) { return analysis.graph.loops[loop].parent < 0; }));
}

}  // namespace

Pairing pair_loops(const Analysis& base, const Analysis& diff) {
  Pairing pairing(base.loops.size(), diff.loops.size());
  const std::vector<int> left = live_loops(base);
  const std::vector<int> right = live_loops(diff);
  if (left.empty() || right.empty()) return pairing;
  const auto is_unchanged = [&](int a, int b) {
    const Both<const LoopFacts*> loops = {&base.loops[a], &diff.loops[b]};
    return base.graph.loops[a].depth == diff.graph.loops[b].depth &&
           loops.base->progress.bits == loops.diff->progress.bits &&
           loops.base->progress.bytes_per_turn == loops.diff->progress.bytes_per_turn &&
           similarity(loops.base->profile, loops.diff->profile) >= plain_likeness;
  };
  // Pairing blocks is expensive, and most changes leave the loops in their order.
  if ((left.size() == 1 && right.size() == 1) || std::ranges::equal(left, right, is_unchanged)) {
    for (size_t i = 0; i < left.size(); ++i) pairing.pair(left[i], right[i]);
    return pairing;
  }
  const Pairing blocks = pair_blocks(base, diff);
  pairing.coarse = blocks.coarse;
  const Votes votes = count_votes(base, diff, blocks);

  std::vector<std::tuple<double, int, int>> candidates;
  const auto consider = [&](int a, int b, int shared) {
    constexpr double least = 0.8;
    const double value = score(base.loops[a], diff.loops[b], shared) +
                         (base.graph.loops[a].depth == diff.graph.loops[b].depth ? 0.1 : 0);
    if (value >= least) candidates.emplace_back(-value, a, b);
  };
  constexpr size_t most_comparisons = 10'000;
  const bool all_pairs = left.size() * right.size() <= most_comparisons;
  for (const auto& [loops, shared] : votes) {
    if (std::ranges::binary_search(left, loops.first) && std::ranges::binary_search(right, loops.second))
      consider(loops.first, loops.second, shared);
  }
  for (size_t i = 0; all_pairs && i < left.size() * right.size(); ++i)
    consider(left[i / right.size()], right[i % right.size()], 0);
  std::ranges::sort(candidates);
  for (const auto& [value, a, b] : candidates) {
    if (pairing.are_free(a, b)) pairing.pair(a, b);
  }
  if (outermost(base, left) == 1 && outermost(diff, right) == 1 && pairing.are_free(left[0], right[0]))
    pairing.pair(left[0], right[0]);
  return pairing;
}

}  // namespace jitgate
