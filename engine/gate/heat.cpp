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
// One hot caller is enough, and a method with more than these is not set-up code.
constexpr size_t most_callers = 12;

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

bool is_main(const Work& work) { return work.parent < 0 && work.part == Part::main; }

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

MethodHeat own_heat(const Body& body, const Policy& policy) {
  if (policy.names_as_hot(body.method.name)) return {.heat = Heat::hot, .is_named = true};
  // Nobody pastes a snippet of code that does not matter.
  if (body.method.name.empty()) return {Heat::hot};
  const Purpose purpose = purpose_of(body.method.name);
  if (purpose.is_setup() || body.method.setup_only) return {Heat::cold};
  if (is_tuned(body, purpose)) return {Heat::hot};
  const bool computes =
      purpose.computes_value || (purpose.returns_value && body.cost.fixed.total() >= least_lean_cycles);
  const bool is_lean = computes && warm_size(body.analysis) <= largest_lean && !allocates(body.cost);
  return {is_lean ? Heat::lean : Heat::plain};
}

Heat heat_without_partner(const Body& body, const MethodHeat& method) {
  const auto works_through_input = [&](const Work& work) {
    return is_main(work) && (work.is_own() || !allocates(body.cost));
  };
  return method.heat != Heat::cold && std::ranges::any_of(body.cost.works, works_through_input) ? Heat::hot
                                                                                                : method.heat;
}

bool may_be_hot_by_itself(const Method& method, Analysis& analysis, Analyser& analyser) {
  const Code& code = analysis.code;
  if (method.name.empty() || method.aggressive_inlining || code.sampled) return true;
  const Purpose purpose = purpose_of(method.name);
  const auto hints_at_tuning = [&](const Instruction& instruction) {
    return instruction.computes_with_vectors() ||
           (instruction.is(Kind::call) && pools(analyser.callee_of(instruction).known));
  };
  const bool may_be_tuned = code.size() <= largest_tuned && (purpose.avoids_allocation || purpose.is_key_operation ||
                                                             std::ranges::any_of(code.instructions, hints_at_tuning));
  if (!purpose.is_setup() && may_be_tuned) return true;
  build_graph(code, Entrance::at_the_top, analysis.graph);
  return !analysis.graph.loops.empty();
}

const CallerHeat::Caller& CallerHeat::caller(int index, CallWorker& worker) const {
  return callers_.get(static_cast<uint64_t>(index), [&] {
    const Listing& listing = run_.listing();
    const Method& method = listing.methods[index];
    Analysis& analysis = worker.callees[0];
    worker.analyser.load(listing, method, analysis);
    // Its callees are not followed: that would decode most of a run, for a figure that only dilutes.
    const MethodCost cost = cost_of(analysis, no_callees);
    std::vector<float> turn_cycles(analysis.loops.size());
    for (const Work& work : cost.works) {
      const bool is_in_main_loop =
          work.parent >= 0 && cost.works[work.parent].is_own() && turn_cycles[cost.works[work.parent].loop] > 0;
      if (work.is_own() && (work.part == Part::main || (work.part == Part::bounded && is_in_main_loop)))
        turn_cycles[work.loop] = work.turn.total();
    }
    Caller facts = {own_heat({method, listing.origin_of(method), analysis, cost}, policy_)};
    for (int at = 0; at < analysis.code.size(); ++at) {
      const Instruction& instruction = analysis.code[at];
      if (!instruction.transfers_control() || instruction.symbol.empty() || analysis.notes[at].callee != nullptr)
        continue;
      const Block& block = analysis.block_at(at);
      facts.sites.push_back(
          {hash_text(instruction.symbol), block.traffic, block.loop < 0 ? 0 : turn_cycles[block.loop]});
    }
    return facts;
  });
}

const MethodHeat& CallerHeat::heat_of_caller(int index, CallWorker& worker, int levels) const {
  return heats_.get(static_cast<uint64_t>(index) * deepest_call + static_cast<uint64_t>(levels), [&] {
    return with_callers(run_.listing().methods[index], caller(index, worker).heat, worker, levels);
  });
}

MethodHeat CallerHeat::with_callers(const Method& method, MethodHeat own, CallWorker& worker, int levels) const {
  if (own.is_named || levels == 0 || purpose_of(method.name).initialises_type) return own;
  std::vector<int> callers = run_.possible_callers(method);
  bool has_only_cold_callers = callers.size() <= most_callers && !method.is_public;
  bool is_called = false;
  // Any of them may be the way from a method that the policy names.
  if (policy_.hot.empty()) callers.resize(std::min(callers.size(), most_callers));
  MethodHeat best = own;
  const auto offer = [&](double calling_turn) {
    if (best.heat != Heat::hot || calling_turn < best.calling_turn)
      best = {.heat = Heat::hot, .calling_turn = calling_turn};
  };
  const uint64_t key = callee_key(method.name);
  for (const int index : callers) {
    if (&run_.listing().methods[index] == &method) continue;
    for (const Site& site : caller(index, worker).sites) {
      if (site.callee != key) continue;
      is_called = true;
      if (site.traffic == Traffic::never) continue;
      const MethodHeat& above = heat_of_caller(index, worker, levels - 1);
      if (above.is_named) return above;
      if (above.heat == Heat::cold) continue;
      has_only_cold_callers = false;
      // A constructor or ToString is set-up, until a loop calls it for each element.
      if (site.traffic == Traffic::rare || (own.heat == Heat::cold && site.turn_cycles == 0)) continue;
      if (site.turn_cycles > 0) offer(site.turn_cycles);
      if (above.heat == Heat::hot) offer(std::max<double>(above.calling_turn, 0));
    }
  }
  return is_called && has_only_cold_callers ? MethodHeat{Heat::cold} : best;
}

Heat heat_of(const Both<Body>& bodies, const Region& region, const MethodHeat& method, const Thresholds& thresholds) {
  if (bodies.base.analysis.code.sampled) {
    const Heat heat = heat_by_samples(bodies, region, thresholds);
    return method.is_named && heat != Heat::cold ? Heat::hot : heat;
  }
  if (method.heat == Heat::cold) return Heat::cold;
  const std::vector<Work>& works = bodies.base.cost.works;
  if (!region.has_fixed_part && works[region.sides.base.roots[0]].part == Part::remainder) return Heat::plain;
  if (std::ranges::any_of(works, [&](const Work& work) { return is_main(work) && work.is_own(); })) return Heat::hot;
  // A wrapper of a loop is as hot as the loop.
  const bool wraps_loop = !allocates(bodies.base.cost) &&
                          std::ranges::any_of(region.sides.base.roots, [&](int root) { return is_main(works[root]); });
  return wraps_loop ? Heat::hot : method.heat;
}

}  // namespace jitgate
