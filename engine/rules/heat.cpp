// Which loops to compare, and how much each matters. With samples, that is what ran. Without, it is what the author
// plainly tuned: vector code, a tight loop, or a method that the policy names.
#include <algorithm>

#include "engine/rules/rules.h"

namespace jitgate {
namespace {

constexpr double ran_share = 1;

bool runs_once(const Body& body) { return contains(body.method.name, ".cctor("); }

// Among many loops, two that share little may not be the same loop at all.
bool is_doubtful(const Context& context, const LoopPair& pair) {
  constexpr int many = 5;
  if (!pair.is_paired() || std::max(context.base.analysis.loop_count(), context.diff.analysis.loop_count()) < many)
    return false;
  const LoopFacts& base = context.base.loop(pair.base);
  const LoopFacts& diff = context.diff.loop(pair.diff);
  return base.bits == 0 && similarity(base.profile, diff.profile) < 0.7;
}

// When a method gains its first vector loop, the loop that did all the work is left with the last few elements.
bool became_remainder(const Context& context, const LoopPair& pair) {
  if (!pair.is_paired()) return false;
  const int widest = std::ranges::max(context.diff.analysis.loops, {}, &LoopFacts::bits).bits;
  return context.diff.loop(pair.diff).bits < widest &&
         std::ranges::all_of(context.base.analysis.loops, [&](const LoopFacts& loop) { return loop.bits < widest; }) &&
         context.diff.loop(pair.diff).bits == context.base.loop(pair.base).bits;
}

Heat heat_of(const Context& context, const LoopPair& pair) {
  const std::array sides = {std::pair(&context.base, pair.base), std::pair(&context.diff, pair.diff)};
  if (context.sampled()) {
    Heat heat = Heat::cold;
    for (const auto& [body, loop] : sides) {
      if (loop < 0) continue;
      if (body->loop(loop).share >= ran_share) heat = std::max(heat, Heat::runs);
      if (is_hot(*body, body->loop(loop).share, context.thresholds)) heat = Heat::hot;
    }
    return heat;
  }
  const auto& [body, loop] = sides[pair.base >= 0 ? 0 : 1];
  if (runs_once(*body) || is_doubtful(context, pair) || became_remainder(context, pair)) return Heat::runs;
  return context.named_hot || body->loop(loop).bits != 0 || is_tight(body->analysis, loop) ? Heat::hot : Heat::runs;
}

// The hot loops of a side whose partner did not run, hottest first.
std::vector<int> lonely_hot_loops(const Context& context, const Body& body, const Body& other,
                                  const std::vector<int>& partners) {
  std::vector<int> loops;
  for (int loop = 0; loop < body.analysis.loop_count(); ++loop) {
    const bool partner_ran = partners[loop] >= 0 && other.loop(partners[loop]).total_share >= ran_share;
    if (body.loop(loop).share >= context.thresholds.hot_in_method && !partner_ran) loops.push_back(loop);
  }
  std::ranges::sort(loops, std::greater<>(), [&](int loop) { return body.loop(loop).share; });
  return loops;
}

// When the 256-bit loop ran before and the scalar one runs now, those two are what to compare.
void pair_what_ran(const Context& context, Pairing& pairing) {
  const std::vector<int> left = lonely_hot_loops(context, context.base, context.diff, pairing.of_base);
  const std::vector<int> right = lonely_hot_loops(context, context.diff, context.base, pairing.of_diff);
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    const int base_partner = pairing.of_base[left[i]];
    const int diff_partner = pairing.of_diff[right[i]];
    if (base_partner >= 0 && diff_partner >= 0 && context.base.loop(left[i]).bits == context.diff.loop(right[i]).bits)
      continue;
    if (base_partner >= 0) pairing.of_diff[base_partner] = -1;
    if (diff_partner >= 0) pairing.of_base[diff_partner] = -1;
    pairing.pair(left[i], right[i]);
  }
}

}  // namespace

bool is_hot(const Body& body, double share_of_method, const Thresholds& thresholds) {
  const double share = body.method.share;
  return body.code().sampled && share_of_method >= thresholds.hot_in_method &&
         (share < 0 || share * share_of_method / 100 >= thresholds.hot_in_run);
}

bool is_tight(const Analysis& analysis, int loop) {
  const LoopFacts& facts = analysis.loops[loop];
  const auto calls = [](const Tally& tally) { return tally[Cost::call] + tally[Cost::allocation]; };
  // A call on some turns leaves a loop tight only if the loop is short, so that the call is plainly its slow path.
  constexpr size_t longest_with_calls = 40;
  return analysis.graph.loops[loop].innermost && calls(facts.every_turn) + calls(facts.usual) == 0 &&
         (calls(facts.total) == 0 || (calls(facts.total) <= 2 && facts.own.size() <= longest_with_calls));
}

Heat heat_outside_loops(const Context& context) {
  if (!context.sampled()) return runs_once(context.base) ? Heat::cold : Heat::runs;
  const bool matters = is_hot(context.base, 100, context.thresholds) || is_hot(context.diff, 100, context.thresholds);
  return matters ? Heat::runs : Heat::cold;
}

void match_loops(Context& context) {
  const Analysis& base = context.base.analysis;
  const Analysis& diff = context.diff.analysis;
  if (base.loops.empty() && diff.loops.empty()) return;
  Pairing pairing(base.loops.size(), diff.loops.size());
  if (context.changed) {
    pairing = pair_loops(base, diff);
  } else {
    for (int loop = 0; loop < std::min(base.loop_count(), diff.loop_count()); ++loop) pairing.pair(loop, loop);
  }
  context.coarse = pairing.coarse;
  if (context.changed && base.code.sampled && diff.code.sampled) pair_what_ran(context, pairing);
  for (int loop = 0; loop < base.loop_count(); ++loop) {
    if (base.loops[loop].is_live()) context.loops.push_back({loop, pairing.of_base[loop]});
  }
  for (int loop = 0; loop < diff.loop_count(); ++loop) {
    if (diff.loops[loop].is_live() && pairing.of_diff[loop] < 0) context.loops.push_back({-1, loop});
  }
  for (LoopPair& pair : context.loops) {
    pair.heat = heat_of(context, pair);
    if (pair.diff < 0) pair.moved = context.diff.callee_has_loop(base.loops[pair.base]);
    if (pair.base < 0) pair.moved = context.base.callee_has_loop(diff.loops[pair.diff]);
  }
}

}  // namespace jitgate
