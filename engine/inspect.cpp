#include "engine/inspect.h"

#include <algorithm>

#include "engine/rules/wording.h"

namespace jitgate {

std::vector<int> main_loops(const Analysis& analysis, const Thresholds& thresholds) {
  std::vector<int> loops;
  int widest = 0;
  for (int loop = 0; loop < analysis.loop_count(); ++loop) {
    const LoopFacts& facts = analysis.loops[loop];
    if (!facts.is_live()) continue;
    if (analysis.code.sampled ? facts.share >= thresholds.hot_in_method
                              : analysis.graph.loops[loop].innermost || facts.bits != 0)
      loops.push_back(loop);
    widest = std::max(widest, facts.bits);
  }
  if (!analysis.code.sampled) std::erase_if(loops, [&](int loop) { return analysis.loops[loop].bits < widest; });
  return loops;
}

Text cost_noun(Cost cost) {
  constexpr std::array<Text, 10> nouns = {"",
                                          "range or overflow check",
                                          "call",
                                          "indirect call",
                                          "allocation",
                                          "runtime helper",
                                          "divide instruction",
                                          "stack operand",
                                          "conditional move",
                                          "branch"};
  return nouns[static_cast<size_t>(cost)];
}

std::string describe_loop(const Analysis& analysis, int loop) {
  const LoopFacts& facts = analysis.loops[loop];
  std::string text = replace_all(width_text(facts.bits), " bits", "-bit");
  if (facts.bytes_per_turn != 0) text += fmt::format(", {} a turn", counted(facts.bytes_per_turn, "byte"));
  if (facts.unroll > 1) text += fmt::format(", unrolled {} times", facts.unroll);
  if (analysis.code.sampled) text += fmt::format(", {:.0f}% of samples", facts.share);
  if (facts.slow_clone) text += ", the slow copy of a cloned loop";
  return text;
}

std::vector<Suspicion> find_trouble(const Listing& listing, const Method& method, const Analysis& analysis,
                                    const Policy& policy) {
  std::vector<Suspicion> found;
  if (method.role != Role::managed) return found;
  const Body body = {method, listing.origin_of(method), analysis};
  if (!gates(method)) {
    if (is_hot(body, 100, policy.thresholds) || method.tier == Tier::min_opts) {
      found.push_back({"tier", fmt::format("The method {}never reached optimised code: it is {}.",
                                           method.sampled ? "is hot but " : "", tier_name(method.tier))});
    }
    return found;
  }
  constexpr auto costs = std::to_array<std::pair<Cost, Text>>({{Cost::check, "bounds-check"},
                                                               {Cost::call, "call"},
                                                               {Cost::allocation, "allocation"},
                                                               {Cost::divide, "division"}});
  for (const int loop : main_loops(analysis, policy.thresholds)) {
    const LoopFacts& facts = analysis.loops[loop];
    const bool only_allocates = facts.total[Cost::call] == 0;
    const bool hot = method.sampled ? is_hot(body, facts.share, policy.thresholds)
                                    : facts.bits != 0 || only_allocates || is_tight(analysis, loop) ||
                                          policy.names_as_hot(method.name);
    if (!hot) continue;
    const std::string subject = "The " + loop_name(analysis, loop);
    if (!facts.round_trip.empty())
      found.push_back(
          {"stack-traffic", subject + " stores a vector to the stack and reloads one lane of it.", facts.round_trip});
    for (const auto& [cost, rule] : costs) {
      const int count = std::max(facts.every_turn[cost], facts.usual[cost]);
      if (count > 0)
        found.push_back({rule, fmt::format("{} has {} on its usual path.", subject, counted(count, cost_noun(cost))),
                         cost_sites(analysis, loop, cost)});
    }
  }
  return found;
}

}  // namespace jitgate
