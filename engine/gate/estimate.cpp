#include "engine/gate/estimate.h"

#include <cmath>

#include "engine/model/wording.h"

namespace jitgate {
namespace {

// The model cannot tell less than this from no change.
constexpr double least_felt = 0.05;

std::string times_text(double ratio) {
  return std::abs(ratio - 1) < least_felt ? "the same" : rough_number(ratio) + "x the";
}

std::string figures_text(const Estimate& estimate, bool has_turns) {
  const Estimate::Figures& base = estimate.sides.base;
  const Estimate::Figures& diff = estimate.sides.diff;
  if (!has_turns) return fmt::format("{} -> {} cycles", rough_number(base.cycles), rough_number(diff.cycles));
  return fmt::format("{} -> {} cycles a turn, {} by {}", rough_number(base.cycles_per_turn),
                     rough_number(diff.cycles_per_turn), base.bound == diff.bound ? "bound" : "now bound", diff.bound);
}

}  // namespace

Estimate estimate_of(const Both<Body>& bodies, const Region& region, const Weighing& weighing) {
  const Both<const Work*> leads = for_both([&](Side side) { return region.sides[side].lead_in(bodies[side]); });
  const bool has_turns = !region.has_fixed_part && leads.base != nullptr && leads.diff != nullptr;
  Estimate estimate = {.ratio = region.ratio(), .method_ratio = weighing.net_ratio(), .per = "call"};
  double units = 1;
  if (has_turns && leads.base->part == Part::main && leads.diff->part == Part::main &&
      leads.base->progress.pace == Pace::steady) {
    const bool by_bytes = !leads.base->progress.takes_one_element() && leads.base->progress.bytes_per_turn > 0;
    estimate.per = by_bytes ? "byte" : "element";
    units = region.scale.elements * (by_bytes ? region.scale.element_bytes : 1);
  }
  for (const Side side : both_sides) {
    const Work* const lead = region.has_fixed_part && leads[other(side)] != nullptr ? nullptr : leads[side];
    const Work* const loop = has_turns ? leads[side] : lead;
    estimate.sides[side] = {.cycles = region.sides[side].price.total() / units,
                            .cycles_per_turn = loop == nullptr ? 0 : loop->turn.total(),
                            .bound = std::string(bound_text(loop == nullptr ? bodies[side].cost.bound : loop->bound))};
  }
  // Set-up that grows a hundredfold beside a long loop says little by itself.
  if (region.has_fixed_part && region.sides.base.companions > weighing.own.base) {
    estimate.text =
        fmt::format("Estimate: about {} time per call on {:.0f} elements ({} outside the loops it had).",
                    times_text(estimate.method_ratio), region.scale.elements, figures_text(estimate, false));
    return estimate;
  }
  const auto has_main_loop = [&](Side side) { return leads[side] != nullptr && leads[side]->part == Part::main; };
  const bool assumes_input =
      estimate.per == "call" && !has_turns && (has_main_loop(Side::base) || has_main_loop(Side::diff));
  estimate.text = fmt::format("Estimate: about {} time per {}{} ({})", times_text(estimate.ratio), estimate.per,
                              assumes_input ? fmt::format(" on {:.0f} elements", region.scale.elements) : "",
                              figures_text(estimate, has_turns));
  if (times_text(estimate.method_ratio) != times_text(estimate.ratio) &&
      std::abs(estimate.method_ratio / estimate.ratio - 1) > 2 * least_felt)
    estimate.text += fmt::format("; with the code around it, {} time", times_text(estimate.method_ratio));
  estimate.text += '.';
  return estimate;
}

SharedEstimate estimate_of_method(const Both<Body>& bodies, const Regions& regions, const Policy& policy) {
  const MethodHeat heat = own_heat(bodies.base, policy);
  const Region* heaviest = nullptr;
  const auto weight = [&](const Region& region) {
    return std::pair(share_of(bodies.diff, region, Side::diff), region.sides.diff.price.total());
  };
  for (const Region& region : regions.list) {
    if (heat_of(bodies, region, heat, policy.thresholds) < Heat::lean) continue;
    if (heaviest == nullptr || weight(region) > weight(*heaviest)) heaviest = &region;
  }
  return heaviest == nullptr ? nullptr
                             : std::make_shared<const Estimate>(estimate_of(bodies, *heaviest, weighing_of(*heaviest)));
}

}  // namespace jitgate
