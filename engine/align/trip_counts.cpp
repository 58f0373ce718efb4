#include "engine/align/trip_counts.h"

#include "engine/align/pairing.h"

namespace jitgate {
namespace {

// Two compilations of one loop have this much of their operations in common. An outer loop has few of its own.
constexpr double least_likeness_of_same_loop = 0.8;
constexpr double least_likeness_of_outer_loop = 0.5;

bool are_all_paired(const Analysis& analysis, const std::vector<int>& partners) {
  for (int loop = 0; loop < analysis.loop_count(); ++loop) {
    if (analysis.loops[loop].is_live() && partners[loop] < 0) return false;
  }
  return true;
}

// Then no guard in front of it says whether it runs at all.
bool tests_at_top(const Graph& graph, int loop) {
  const int header = graph.loops[loop].header;
  const auto leaves = [&](int block) {
    return std::ranges::any_of(graph.successors(block),
                               [&](int next) { return !graph.encloses(loop, next) && !graph.blocks[next].throws; });
  };
  return std::ranges::any_of(graph.predecessors(header),
                             [&](int from) { return graph.encloses(loop, from) && !leaves(from); });
}

bool is_same_loop(const Analysis& base, int partner, const Analysis& diff, int loop) {
  const bool is_outer = !base.graph.is_innermost(partner) && !diff.graph.is_innermost(loop);
  return base.loops[partner].progress.bits == diff.loops[loop].progress.bits &&
         similarity(base.loops[partner].profile, diff.loops[loop].profile) >=
             (is_outer && diff.has_rewritten_branches ? least_likeness_of_outer_loop : least_likeness_of_same_loop);
}

// A `goto` or `continue` that skips the top of a loop makes two loops of it, one in the other. They share the old
// loop's iterations, so a new loop that only its data ends may run once for each time that it is entered.
bool wraps_old_loop(const Analysis& diff, const Pairing& loops, int loop) {
  const Loop& own = diff.graph.loops[loop];
  const auto inside = std::span(loops.of_diff).subspan(loop + 1, own.last_inside - loop);
  return diff.loops[loop].progress.pace == Pace::open &&
         std::ranges::any_of(inside, [](int partner) { return partner >= 0; });
}

}  // namespace

void inherit_trip_counts(const Analysis& base, Analysis& diff) {
  if (base.loops.empty() || diff.loops.empty()) return;
  const Pairing loops = pair_loops(base, diff);
  const bool has_same_loops = are_all_paired(base, loops.of_base) && are_all_paired(diff, loops.of_diff);
  for (int loop = 0; loop < diff.loop_count(); ++loop) {
    const int partner = loops.of_diff[loop];
    if (partner < 0 && wraps_old_loop(diff, loops, loop)) diff.loops[loop].progress.may_end_at_once = true;
    if (partner < 0 || !is_same_loop(base, partner, diff, loop)) continue;
    const Progress& before = base.loops[partner].progress;
    Progress& progress = diff.loops[loop].progress;
    const auto [least, most] = std::minmax(before.pace, progress.pace);
    if (least == Pace::open && most == Pace::steady) progress = before;
    // A loop stops being a remainder only when the loop in front of it goes.
    if (has_same_loops) diff.loops[loop].resumes = base.loops[partner].resumes;
    Loop& own = diff.graph.loops[loop];
    const Loop& partners = base.graph.loops[partner];
    const bool is_reshaped =
        diff.has_rewritten_branches || tests_at_top(base.graph, partner) != tests_at_top(diff.graph, loop);
    if (!is_reshaped || own.parent < 0 || partners.parent < 0 || loops.of_diff[own.parent] != partners.parent) continue;
    std::tie(own.frequency, own.frequencies, progress.ends_early) =
        std::tuple(partners.frequency, partners.frequencies, before.ends_early);
  }
}

}  // namespace jitgate
