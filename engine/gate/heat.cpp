// With samples, hot is what ran. Without them it is a loop that works through its input, whatever such a loop calls,
// what the policy names, and a small method that its author plainly tuned. All that is read off the base: code does not
// become hot by gaining a loop.
#include "engine/gate/heat.h"

#include <algorithm>

#include "normalize/model/purpose.h"

namespace jitgate {
namespace {

// In instructions. A larger method that takes a span is more often glue than a kernel.
constexpr int largest_tuned = 400;
constexpr int largest_lean = 150;
// Less than this, and a method that returns an object only hands out a field.
constexpr float least_lean_cycles = 5;
// A constant count from here up is a kernel's rounds or lanes, not an inlined argument check.
constexpr int least_kernel_turns = 4;
// An allocation in fewer calls than this is lazy set-up, or a fallback.
constexpr float seldom = 0.3F;

bool allocates(const MethodCost& cost) {
  const auto does = [](const Price& price) { return price.count[Expense::allocation] + price.text_calls > seldom; };
  return does(cost.fixed) || std::ranges::any_of(cost.works, [&](const Work& work) { return does(work.turn); });
}

bool has_vector_arithmetic(const Analysis& analysis) {
  for (int index = 0; index < analysis.code.size(); ++index) {
    const Note& note = analysis.notes[index];
    if (note.vector_bits != 0 && !note.copies && !Analysis::is_cold(analysis.block_at(index))) return true;
  }
  return false;
}

int warm_size(const Analysis& analysis) {
  int size = 0;
  for (const Block& block : analysis.graph.blocks)
    size += block.traffic == Traffic::usual ? block.end - block.begin : 0;
  return size;
}

bool is_kernel(const Work& work) {
  return work.is_own() && work.part == Part::bounded && work.progress.turns.value_or(0) >= least_kernel_turns &&
         work.turn.count[Expense::call] == 0 && work.turn.count[Expense::stack] < work.turn.count[Expense::plain] &&
         work.profile.size() > 3;
}

bool updates_memory(const Effects& effects) { return effects.stores && (effects.loads || effects.memory->index); }

bool pools(const KnownCallee* callee) { return callee != nullptr && callee->has(KnownCallee::pools); }

bool is_tuned(const Body& body, const Purpose& purpose) {
  if (body.analysis.code.size() > largest_tuned && !body.method.aggressive_inlining) return false;
  if (has_vector_arithmetic(body.analysis) || std::ranges::any_of(body.cost.works, is_kernel)) return true;
  if (std::ranges::any_of(body.analysis.notes, pools, &Note::callee)) return true;
  return !allocates(body.cost) &&
         (body.method.aggressive_inlining || purpose.avoids_allocation || purpose.is_key_operation);
}

Heat heat_by_samples(const Both<Body>& bodies, const Region& region, const Thresholds& thresholds) {
  Heat heat = Heat::cold;
  for (const Side side : both_sides) {
    const double share = share_of(bodies[side], region, side);
    if (share >= least_running_share) heat = std::max(heat, Heat::plain);
    if (is_hot(bodies[side], share, thresholds)) heat = Heat::hot;
  }
  return heat;
}

}  // namespace

bool is_hot(const Body& body, double share_of_method, const Thresholds& thresholds) {
  const double share = body.method.share;
  return body.analysis.code.sampled && share_of_method >= thresholds.hot_in_method &&
         (share < 0 || share * share_of_method / 100 >= thresholds.hot_in_run);
}

bool only_throws(const Analysis& analysis) { return analysis.code.size() > 0 && analysis.graph.blocks[0].throws; }

MethodHeat own_heat(const Body& body, const Policy& policy) {
  if (policy.names_as_hot(body.method.name)) return {.heat = Heat::hot, .is_named = true};
  // Nobody pastes a snippet of code that does not matter.
  if (body.method.name.empty()) return {Heat::hot};
  const Purpose purpose = purpose_of(body.method.name);
  if (purpose.initialises_type || purpose.describes || only_throws(body.analysis)) return {Heat::cold};
  if (purpose.constructs || body.method.setup_only) return {.constructs = true};
  if (purpose.steps_iterator || is_tuned(body, purpose)) return {Heat::hot};
  const bool computes =
      purpose.computes_value || (purpose.returns_value && body.cost.fixed.total() >= least_lean_cycles);
  // As one that adds a sample to a histogram does.
  const bool updates_state = !purpose.is_accessor && body.cost.fixed.count[Expense::call] == 0 &&
                             std::ranges::any_of(body.analysis.effects, updates_memory);
  const bool is_lean = (computes || updates_state) && warm_size(body.analysis) <= largest_lean && !allocates(body.cost);
  return {is_lean ? Heat::lean : Heat::plain};
}

bool is_hot_loop(const Work& work, const MethodHeat& method) {
  return method.heat != Heat::cold && work.part == Part::main && !(method.constructs && work.progress.turns);
}

Heat heat_without_partner(const Body& body, const MethodHeat& method) {
  const auto works_through_input = [&](const Work& work) {
    return work.parent < 0 && is_hot_loop(work, method) && (work.is_own() || !allocates(body.cost));
  };
  return std::ranges::any_of(body.cost.works, works_through_input) ? Heat::hot : method.heat;
}

Heat heat_of(const Both<Body>& bodies, const Region& region, const MethodHeat& method, const Thresholds& thresholds) {
  if (bodies.base.analysis.code.sampled && !method.is_borrowed) {
    const Heat heat = heat_by_samples(bodies, region, thresholds);
    return method.is_named && heat != Heat::cold ? Heat::hot : heat;
  }
  if (method.heat == Heat::cold) return Heat::cold;
  const std::vector<Work>& works = bodies.base.cost.works;
  if (!region.has_fixed_part && works[region.sides.base.roots[0]].part == Part::remainder) return Heat::plain;
  const auto is_own_hot_loop = [&](const Work& work) {
    return work.parent < 0 && work.is_judged_here() && is_hot_loop(work, method);
  };
  const auto has_hot_loop = [&](const auto& test) {
    return std::ranges::any_of(region.sides.base.roots, [&](int root) { return test(works[root]); });
  };
  // What else a constructor does is set-up.
  if (method.constructs) return has_hot_loop(is_own_hot_loop) ? Heat::hot : method.heat;
  if (std::ranges::any_of(works, is_own_hot_loop)) return Heat::hot;
  // A wrapper of a loop is as hot as the loop.
  const bool wraps_loop =
      has_hot_loop([&](const Work& work) { return is_hot_loop(work, method); }) && !allocates(bodies.base.cost);
  return wraps_loop ? Heat::hot : method.heat;
}

}  // namespace jitgate
