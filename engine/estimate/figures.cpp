#include "engine/estimate/figures.h"

#include <cmath>

#include "engine/model/wording.h"

namespace jitgate {
namespace {

// The model cannot tell less than this from no change.
constexpr double least_felt = 0.05;

// Closer than this, two ratios would mostly be printed with the same digits.
constexpr double least_told_apart = 0.03;

bool are_alike(double ratio, double other, double within) { return std::abs(ratio / other - 1) < within; }

std::string times_text(double ratio) {
  return are_alike(ratio, 1, least_felt) ? "about the same time" : rough_ratio(ratio) + " the time";
}

// Rounded outward, so that it holds the ratio that is printed, and starts below the threshold if the range does.
std::string range_text(double low, double high) {
  if (are_alike(low, high, least_told_apart)) return "";
  if (low <= least_ratio_shown) return fmt::format(" (up to {}x)", rough_ceiling(high));
  return fmt::format(" ({}x to {}x)", rough_floor(low), rough_ceiling(high));
}

// What a loop costs for each element can depend on their number, and so does its weight against the code around it.
std::string input_text(const Both<Body>& bodies, const Region& region, bool in_bytes) {
  const bool runs_over_input = std::ranges::any_of(both_sides, [&](Side side) {
    return std::ranges::any_of(region.sides[side].works, [&](const Portion::Counted& counted) {
      return bodies[side].cost.works[counted.work].part == Part::main;
    });
  });
  if (!runs_over_input) return "";
  return fmt::format(", on an input of {:.0f} {}", region.scale.elements * (in_bytes ? region.scale.element_bytes : 1),
                     in_bytes ? "bytes" : "elements");
}

// Where most of what the change adds is in one callee, that says more than what bounds the loop.
std::string where_text(const Both<Body>& bodies, const Region& region, const Estimate& estimate, double units) {
  const std::vector<CalleeCycles> callees =
      estimate.ratio > 1 + least_felt ? cycles_by_callee(bodies, region) : std::vector<CalleeCycles>{};
  if (!callees.empty() && 2 * callees.back().change() > region.change()) {
    const Text symbol = bodies.diff.analysis.code[callees.back().calls.diff[0]].symbol;
    const double cycles = std::min(callees.back().middle(Side::diff) / units, estimate.sides.diff.cycles);
    if (!symbol.empty()) return fmt::format(", {} of them in {}", cycles_text(cycles), callee_text(symbol));
  }
  if (region.has_fixed_part) return "";
  const auto& [base, diff] = estimate.sides;
  return fmt::format(", {} by {}", base.bound == diff.bound ? "bound" : "now bound", diff.bound);
}

// The cycles are the region's own, but the range allows for more. It stands beside their ratio only if it holds that.
std::string estimate_text(const Both<Body>& bodies, const Region& region, const Range& range, const Estimate& estimate,
                          double units) {
  const double ratio = std::max(estimate.ratio, least_ratio_shown);
  const bool range_is_of_region = are_alike(range.middle, ratio, least_told_apart) ||
                                  (!range.has_surroundings && range.low <= ratio && ratio <= range.high);
  const bool is_set_up = region.has_fixed_part && region.sides.base.companions > 0;
  std::string text =
      fmt::format("Estimate: {}{}{}: {} -> {} cycles per {}{}{}.", times_text(estimate.ratio),
                  is_set_up ? " in the code outside the loops" : "",
                  range_is_of_region ? range_text(std::min(range.low, ratio), std::max(range.high, ratio)) : "",
                  cycles_text(estimate.sides.base.cycles), cycles_text(estimate.sides.diff.cycles), estimate.per,
                  where_text(bodies, region, estimate, units), input_text(bodies, region, estimate.per == "byte"));
  if (!range_is_of_region) {
    text += fmt::format(" {}, that is {}{}.",
                        is_set_up                ? "With the loops"
                        : range.has_surroundings ? "With the code around it"
                                                 : "Without what is only a guess",
                        rough_ratio(range.middle), range_text(range.low, range.high));
  }
  text.shrink_to_fit();
  return text;
}

}  // namespace

Estimate estimate_of(const Both<Body>& bodies, const Region& region, const Range& range) {
  const Both<const Work*> leads = for_both([&](Side side) { return region.sides[side].lead_in(bodies[side]); });
  const bool has_loops = !region.has_fixed_part && leads.base != nullptr && leads.diff != nullptr;
  const auto has_main_loop = [&](Side side) { return leads[side] != nullptr && leads[side]->part == Part::main; };
  Estimate estimate = {
      .ratio = region.ratio(), .method_ratio = range.middle, .low = range.low, .high = range.high, .per = "call"};
  double units = 1;
  if (has_loops && has_main_loop(Side::base) && has_main_loop(Side::diff) &&
      leads.base->progress.pace == Pace::steady) {
    const bool by_bytes = !leads.base->progress.takes_one_element() && leads.base->progress.bytes_per_turn > 0;
    estimate.per = by_bytes ? "byte" : "element";
    units = region.scale.elements * (by_bytes ? region.scale.element_bytes : 1);
  }
  for (const Side side : both_sides) {
    const Work* const loop = region.has_fixed_part && leads[other(side)] != nullptr ? nullptr : leads[side];
    estimate.sides[side] = {.cycles = region.cycles(side) / units,
                            .cycles_per_turn = loop == nullptr ? 0 : loop->turn.total(),
                            .bound = std::string(bound_text(loop == nullptr ? bodies[side].cost.bound : loop->bound))};
  }
  estimate.text = estimate_text(bodies, region, range, estimate, units);
  return estimate;
}

}  // namespace jitgate
