#include "engine/estimate/figures.h"

#include <cmath>

#include "engine/model/wording.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// The model cannot tell less than this from no change.
constexpr double least_felt = 0.05;

bool are_alike(double ratio, double other) { return std::abs(ratio / other - 1) < 2 * least_felt; }

std::string times_text(double ratio) {
  return std::abs(ratio - 1) < least_felt ? "about the same time" : rough_number(ratio) + "x the time";
}

// Where most of what the change adds is in one callee, that says more than what bounds the loop.
std::string where_text(const Both<Body>& bodies, const Region& region, const Estimate& estimate, double units) {
  const std::vector<CalleeCycles> callees =
      estimate.ratio > 1 + least_felt ? cycles_by_callee(bodies, region) : std::vector<CalleeCycles>{};
  if (!callees.empty() && 2 * callees.back().change() > region.change()) {
    const std::string name = dotted_name(bodies.diff.analysis.code[callees.back().calls.diff[0]].symbol);
    const double cycles = std::min(callees.back().middle(Side::diff) / units, estimate.sides.diff.cycles);
    if (!name.empty()) return fmt::format(", {} of them in `{}`", rough_number(cycles), name);
  }
  if (region.has_fixed_part) return "";
  const auto& [base, diff] = estimate.sides;
  return fmt::format(", {} by {}", base.bound == diff.bound ? "bound" : "now bound", diff.bound);
}

}  // namespace

Estimate estimate_of(const Both<Body>& bodies, const Region& region, const Range& range) {
  const Both<const Work*> leads = for_both([&](Side side) { return region.sides[side].lead_in(bodies[side]); });
  const bool has_loops = !region.has_fixed_part && leads.base != nullptr && leads.diff != nullptr;
  const auto has_main_loop = [&](Side side) { return leads[side] != nullptr && leads[side]->part == Part::main; };
  Estimate estimate = {
      .ratio = region.ratio(), .method_ratio = range.middle, .low = range.low, .high = range.high, .per = "call"};
  double units = 1;
  std::string unit = "a call";
  if (has_loops && has_main_loop(Side::base) && has_main_loop(Side::diff) &&
      leads.base->progress.pace == Pace::steady) {
    const bool by_bytes = !leads.base->progress.takes_one_element() && leads.base->progress.bytes_per_turn > 0;
    estimate.per = by_bytes ? "byte" : "element";
    unit = by_bytes ? "a byte" : "an element";
    units = region.scale.elements * (by_bytes ? region.scale.element_bytes : 1);
  } else if (has_main_loop(Side::base) || has_main_loop(Side::diff)) {
    unit += fmt::format(" on {:.0f} elements", region.scale.elements);
  }
  for (const Side side : both_sides) {
    const Work* const loop = region.has_fixed_part && leads[other(side)] != nullptr ? nullptr : leads[side];
    estimate.sides[side] = {.cycles = region.cycles(side) / units,
                            .cycles_per_turn = loop == nullptr ? 0 : loop->turn.total(),
                            .bound = std::string(bound_text(loop == nullptr ? bodies[side].cost.bound : loop->bound))};
  }
  const bool is_set_up = region.has_fixed_part && region.sides.base.companions > 0;
  estimate.text =
      fmt::format("Estimate: {}{}: {} -> {} cycles {}{}.", times_text(estimate.ratio),
                  is_set_up ? " outside the loops that it had" : "", three_digits(estimate.sides.base.cycles),
                  three_digits(estimate.sides.diff.cycles), unit, where_text(bodies, region, estimate, units));
  const bool has_surroundings = !are_alike(range.middle, estimate.ratio) ||
                                (!are_alike(range.low, range.high) && estimate.ratio > (1 + least_felt) * range.high);
  if (are_alike(range.low, range.high)) {
    if (has_surroundings)
      estimate.text += fmt::format(" With the code around it, that is {}x.", rough_number(range.middle));
  } else {
    estimate.text +=
        fmt::format(" {} could be from {}x to {}x.", has_surroundings ? "With the code around it, that" : "It",
                    rough_number(range.low), rough_number(range.high));
  }
  estimate.text.shrink_to_fit();
  return estimate;
}

}  // namespace jitgate
