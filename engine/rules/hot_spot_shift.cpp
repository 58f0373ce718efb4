// Moves between the loops of one method and the code outside them. gate/run_rules.cpp has those between methods.
#include <algorithm>
#include <cmath>

#include "engine/rules/wording.h"

namespace jitgate {
namespace {

struct Region {
  int base = -1;  // loops; neither for the code outside loops
  int diff = -1;
  double from = 0;
  double to = 0;
};

std::vector<Region> regions_of(const Context& context) {
  std::vector<Region> regions;
  Region outside = {.from = 100, .to = 100};
  for (const LoopPair& pair : context.loops) {
    const Region region = {pair.base, pair.diff, pair.base < 0 ? 0 : context.base.loop(pair.base).share,
                           pair.diff < 0 ? 0 : context.diff.loop(pair.diff).share};
    outside.from -= region.from;
    outside.to -= region.to;
    regions.push_back(region);
  }
  regions.push_back({-1, -1, std::max(0.0, outside.from), std::max(0.0, outside.to)});
  return regions;
}

std::string describe(const Context& context, const Region& region) {
  const std::string shares = fmt::format("({:.0f}% -> {:.0f}%)", region.from, region.to);
  if (region.base < 0 && region.diff < 0) return "the code outside loops " + shares;
  if (region.diff < 0) return fmt::format("the former {} {}", loop_name(context.base.analysis, region.base), shares);
  return fmt::format("the {}{} {}", region.base < 0 ? "new " : "", loop_name(context.diff.analysis, region.diff),
                     shares);
}

bool code_differs(const Context& context, const Region& region) {
  if (region.base < 0 || region.diff < 0) return context.changed;
  return context.base.loop(region.base).profile != context.diff.loop(region.diff).profile;
}

}  // namespace

bool is_significant_shift(double base_share, double base_count, double diff_share, double diff_count, double floor) {
  if (base_count < 1 || diff_count < 1) return false;
  const double pooled =
      std::clamp((base_share * base_count + diff_share * diff_count) / (base_count + diff_count) / 100, 0.0, 1.0);
  const double error = 100 * std::sqrt(pooled * (1 - pooled) * (1 / base_count + 1 / diff_count));
  return std::abs(diff_share - base_share) > std::max(floor, 3 * error);
}

void check_hot_spot_shift(const Context& context, Drafts& drafts) {
  const Code& base = context.base.code();
  const Code& diff = context.diff.code();
  if (!base.sampled || !diff.sampled) return;
  const std::vector<Region> regions = regions_of(context);
  const auto [source, sink] =
      std::ranges::minmax(regions, {}, [](const Region& region) { return region.to - region.from; });
  const auto moved = [&](const Region& region) {
    return is_significant_shift(region.from, base.sample_count, region.to, diff.sample_count, context.thresholds.shift);
  };
  if (!moved(source) && !moved(sink)) return;
  const double points = std::max(source.from - source.to, sink.to - sink.from);
  const double run_share = std::max(context.base.method.share, context.diff.method.share);
  const bool matters = run_share < 0 || run_share * points / 100 >= context.thresholds.hot_in_run;
  Draft& draft = add_draft(
      drafts, Direction::change, matters ? Severity::warning : Severity::note, "within",
      fmt::format("Samples moved from {} to {}; the code there {}.", describe(context, source), describe(context, sink),
                  code_differs(context, source) || code_differs(context, sink) ? "changed" : "did not change"));
  draft.weight = static_cast<float>(points * (run_share < 0 ? 1 : run_share / 100));
  if (source.base >= 0) draft.base.marks = loop_marks(context.base.analysis, source.base);
  if (sink.diff >= 0) draft.diff.marks = loop_marks(context.diff.analysis, sink.diff);
}

}  // namespace jitgate
