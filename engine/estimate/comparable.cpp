#include "engine/estimate/comparable.h"

#include <algorithm>

namespace jitgate {
namespace {

// A loop that keeps less than this of its operations does its job in another way.
constexpr double least_kept_share = 0.6;

// Only what the base had counts, so that no amount of new work makes a loop another one.
bool is_rewritten(const Work& base, const Work& diff) {
  return kept_share(base.profile, diff.profile) < least_kept_share;
}

const Work& outermost(const MethodCost& cost, int work) {
  while (cost.works[work].parent >= 0) work = cost.works[work].parent;
  return cost.works[work];
}

// An outer loop that now steps from block to block leaves the rest of its old iterations to the new inner loop.
bool takes_larger_steps(const Work& base, const Work& diff) {
  if (base.progress.bits != 0) return false;
  if (diff.progress.pace != Pace::steady) return base.progress.pace == Pace::steady || is_rewritten(base, diff);
  const auto grew = [&](int Progress::* step) {
    return base.progress.*step > 0 && diff.progress.*step > base.progress.*step;
  };
  return grew(&Progress::count_step) || grew(&Progress::bytes_per_turn) ||
         (diff.progress.count_step == 0 && base.progress.count_step > 0);
}

bool has_other_trip_count(const Both<Body>& bodies, const Both<Portion>& sides) {
  if (!sides.base.lead || !sides.diff.lead) return false;
  if (sides.diff.lead->depth < sides.base.lead->depth) return true;
  if (sides.diff.lead->depth > sides.base.lead->depth)
    return takes_larger_steps(outermost(bodies.base.cost, sides.base.lead->work),
                              outermost(bodies.diff.cost, sides.diff.lead->work));
  const Work& base = *sides.base.lead_in(bodies.base);
  const Work& diff = *sides.diff.lead_in(bodies.diff);
  if (base.progress.pace == Pace::halving && diff.progress.pace == Pace::steady) return false;
  if (base.progress.pace != diff.progress.pace) return base.progress.pace != Pace::steady || is_rewritten(base, diff);
  return base.progress.pace != Pace::steady && is_rewritten(base, diff);
}

// A new loop with a data-dependent trip count may have taken over iterations from the old ones.
bool shares_iterations(const Both<Body>& bodies, const Region& region) {
  const auto is_open = [](const Work& work) {
    return work.is_own() && work.parent < 0 && work.progress.pace == Pace::open;
  };
  const auto open_in_region = [&](Side side) {
    return std::ranges::count_if(region.sides[side].roots,
                                 [&](int root) { return is_open(bodies[side].cost.works[root]); });
  };
  return open_in_region(Side::diff) > open_in_region(Side::base) &&
         std::ranges::any_of(bodies.base.cost.works, is_open);
}

}  // namespace

bool has_another_algorithm(const Both<Body>& bodies, const Regions& regions, const Region& region) {
  // New set-up, such as a lookup table, belongs to the algorithm that it serves.
  const auto lost_a_level = [](const Region& other) {
    const Both<Portion>& sides = other.sides;
    return !other.has_fixed_part && sides.base.lead && sides.diff.lead &&
           sides.diff.lead->depth < sides.base.lead->depth;
  };
  return has_other_trip_count(bodies, region.sides) || shares_iterations(bodies, region) ||
         (region.has_fixed_part && std::ranges::any_of(regions.list, lost_a_level));
}

}  // namespace jitgate
