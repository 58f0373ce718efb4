// Moves between the loops of one method and the code outside them. run_rules.cpp has those between methods.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/flow/describe.h"
#include "engine/model/wording.h"
#include "engine/rules/rules.h"

namespace jitgate {
namespace {

struct Spot {
  Both<int> loops = {-1, -1};  // neither for the code outside loops
  Both<double> shares = {0, 0};

  double move() const { return shares.diff - shares.base; }
};

std::vector<Spot> spots_of(const Context& context) {
  const Pairing& pairing = context.regions.loops;
  std::vector<Spot> spots;
  spots.reserve(pairing.of_base.size() + pairing.of_diff.size());
  for (int loop = 0; loop < std::ssize(pairing.of_base); ++loop) spots.push_back({{loop, pairing.of_base[loop]}});
  for (int loop = 0; loop < std::ssize(pairing.of_diff); ++loop) {
    if (pairing.of_diff[loop] < 0) spots.push_back({{-1, loop}});
  }
  Spot outside = {.shares = {100, 100}};
  for (Spot& spot : spots) {
    for (const Side side : both_sides) {
      if (spot.loops[side] >= 0) spot.shares[side] = context.sides[side].analysis.loops[spot.loops[side]].share;
      outside.shares[side] = std::max(0.0, outside.shares[side] - spot.shares[side]);
    }
  }
  spots.push_back(outside);
  return spots;
}

std::string describe(const Context& context, const Spot& spot) {
  const Both<double> of_method = for_both(
      [&](Side side) { return context.sides[side].origin.nanoseconds * context.sides[side].method.share / 100; });
  const std::string shares =
      of_method.base > 0 && of_method.diff > 0
          ? fmt::format("({} per operation)", time_change_text(of_method.base * spot.shares.base / 100,
                                                               of_method.diff * spot.shares.diff / 100))
          : fmt::format("({:.0f}% -> {:.0f}%)", spot.shares.base, spot.shares.diff);
  if (spot.loops.base < 0 && spot.loops.diff < 0) return "the code outside loops " + shares;
  if (spot.loops.diff < 0)
    return fmt::format("the former {} {}", loop_name(context.sides.base.analysis, spot.loops.base), shares);
  return fmt::format("the {}{} {}", spot.loops.base < 0 ? "new " : "",
                     loop_name(context.sides.diff.analysis, spot.loops.diff), shares);
}

bool code_differs(const Context& context, const Spot& spot) {
  if (spot.loops.base < 0 || spot.loops.diff < 0) return !context.regions.list.empty();
  return context.sides.base.analysis.loops[spot.loops.base].profile !=
         context.sides.diff.analysis.loops[spot.loops.diff].profile;
}

}  // namespace

bool is_significant_shift(double base_share, double base_count, double diff_share, double diff_count, double floor) {
  if (base_count < 1 || diff_count < 1) return false;
  const double pooled =
      std::clamp((base_share * base_count + diff_share * diff_count) / (base_count + diff_count) / 100, 0.0, 1.0);
  const double error = 100 * std::sqrt(pooled * (1 - pooled) * (1 / base_count + 1 / diff_count));
  return std::abs(diff_share - base_share) > std::max(floor, 3 * error);
}

void check_hot_spot_shift(const Context& context, Observations& observations) {
  const Code& base = context.sides.base.analysis.code;
  const Code& diff = context.sides.diff.analysis.code;
  const bool has_one_osr_body =
      (context.sides.base.method.tier == Tier::osr) != (context.sides.diff.method.tier == Tier::osr);
  if (!base.sampled || !diff.sampled || has_one_osr_body) return;
  const std::vector<Spot> spots = spots_of(context);
  const auto [source, sink] = std::ranges::minmax(spots, {}, &Spot::move);
  const auto moved = [&](const Spot& spot) {
    return is_significant_shift(spot.shares.base, base.sample_count, spot.shares.diff, diff.sample_count,
                                context.thresholds.shift);
  };
  if (!moved(source) && !moved(sink)) return;
  const double points = std::max(-source.move(), sink.move());
  const double run_share = std::max(context.sides.base.method.share, context.sides.diff.method.share);
  const bool matters = run_share < 0 || run_share * points / 100 >= context.thresholds.hot_in_run;
  Observation& seen = observations.emplace_back(Observation{
      .rule = RuleId::hot_spot_shift,
      .claim = matters ? Claim::caution : Claim::remark,
      .kind = "within",
      .message =
          fmt::format("{} moved from {} to {}; the code there {}.",
                      context.sides.diff.origin.nanoseconds > 0 ? "The hot spot" : "Samples", describe(context, source),
                      describe(context, sink),
                      code_differs(context, source) || code_differs(context, sink) ? "changed" : "did not change"),
      .weight = static_cast<float>(points * (run_share < 0 ? 1 : run_share / 100))});
  if (source.loops.base >= 0) seen.evidence.base.marks = loop_marks(context.sides.base.analysis, source.loops.base);
  if (sink.loops.diff >= 0) seen.evidence.diff.marks = loop_marks(context.sides.diff.analysis, sink.loops.diff);
}

}  // namespace jitgate
