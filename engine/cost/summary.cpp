#include "engine/cost/summary.h"

#include <algorithm>

#include "engine/cost/bounds.h"
#include "engine/cost/parts.h"
#include "engine/cost/turns.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Each level of calls could multiply the loops, so a callee hands on only this many.
constexpr size_t most_callee_works = 8;
// A loop that a call reaches less often than this is not what the callee is for.
constexpr float least_callee_frequency = 0.2F;

bool calls_delegate(const Analysis& analysis, int loop) {
  return std::ranges::any_of(analysis.loops[loop].own, [&](int index) {
    return analysis.notes[index].indirect && is_delegate_call(analysis.code[index].symbol);
  });
}

class Summariser {
 public:
  Summariser(const Analysis& analysis, const FindCallee& find_callee)
      : analysis_(analysis), calls_(price_calls(analysis, find_callee)), work_of_loop_(analysis.loops.size(), -1) {}

  MethodCost run(bool as_callee) {
    const Turn path = as_callee || may_reload_stores(analysis_) ? trace_turn(analysis_, -1) : list_turn(analysis_, -1);
    TurnCost outside = price_turn(analysis_, -1, path, calls_);
    cost_.fixed = outside.price;
    cost_.bound = outside.bound;
    cost_.critical = std::move(outside.critical);
    if (as_callee) cost_.latencies = argument_latencies(analysis_, path, step_latency(analysis_, calls_));
    cost_.call_counts.reserve(calls_.size());
    cost_.callees.reserve(calls_.size());
    for (const auto& [call, cost] : calls_) {
      cost_.call_counts.emplace_back(call, cost.price.count);
      if (analysis_.notes[call].callee == nullptr && (as_callee || analysis_.block_at(call).traffic == Traffic::usual))
        cost_.callees.emplace_back(hash_text(analysis_.code[call].symbol), cost.callee);
    }
    for (int index = 0; index < analysis_.code.size(); ++index) {
      const Note& note = analysis_.notes[index];
      const bool builds_text = note.callee != nullptr && note.callee->has(KnownCallee::builds_text);
      cost_.appends_text = cost_.appends_text || (builds_text && analysis_.block_at(index).loop >= 0);
    }
    add_round_trips(path);
    add_callee_works(-1);
    for (int loop = 0; loop < analysis_.loop_count(); ++loop) add_own_work(loop);
    for (int loop = 0; loop < analysis_.loop_count(); ++loop) {
      const int fast = analysis_.loops[loop].fast_clone;
      if (fast < 0 || work_of_loop_[fast] < 0) continue;
      float& frequency = cost_.works[work_of_loop_[fast]].frequency;
      frequency = std::min(1.0F, frequency + analysis_.graph.loops[loop].frequency);
    }
    assign_parts(analysis_, cost_.works);
    return std::move(cost_);
  }

 private:
  void add_own_work(int loop) {
    const LoopFacts& facts = analysis_.loops[loop];
    const int parent = analysis_.graph.loops[loop].parent;
    if (facts.ignored || facts.slow_clone || (parent >= 0 && work_of_loop_[parent] < 0)) return;
    TurnCost turn = price_turn(analysis_, loop, facts.turn, calls_);
    work_of_loop_[loop] = static_cast<int>(cost_.works.size());
    cost_.works.push_back({.turn = turn.price,
                           .bound = turn.bound,
                           .progress = facts.progress,
                           .frequency = analysis_.graph.loops[loop].frequency,
                           .parent = parent < 0 ? -1 : work_of_loop_[parent],
                           .loop = loop,
                           .profile = facts.profile,
                           .critical = std::move(turn.critical)});
    add_round_trips(facts.turn);
    add_callee_works(loop);
  }

  void add_round_trips(const Turn& turn) {
    for (const Step& step : turn.steps) {
      const auto store = std::ranges::find(step.waits_for(), memory_slot, &Dependency::slot);
      if ((step.stalls || step.picks_lane) && store != step.waits_for().end())
        cost_.round_trips.push_back({turn.steps[store->step].instruction, step.instruction, step.picks_lane});
    }
  }

  void add_callee_works(int loop) {
    for (const int index : analysis_.graph.own_blocks(loop)) {
      const Block& block = analysis_.graph.blocks[index];
      if (block.traffic != Traffic::usual) continue;
      for (auto call = calls_.lower_bound(block.begin); call != calls_.end() && call->first < block.end; ++call) {
        const CallCost& cost = call->second;
        const int parent = loop < 0 ? -1 : work_of_loop_[loop];
        if (cost.known_loop) adopt({&*cost.known_loop, 1}, call->first, parent);
        if (cost.callee != nullptr) adopt(cost.callee->works, call->first, parent);
      }
    }
  }

  void adopt(std::span<const Work> works, int call, int parent) {
    const int first = static_cast<int>(cost_.works.size());
    for (Work work : works) {
      if (work.parent < 0) work.frequency *= analysis_.block_at(call).frequency;
      work.parent = work.parent < 0 ? parent : first + work.parent;
      work.call = call;
      cost_.works.push_back(std::move(work));
    }
  }

  const Analysis& analysis_;
  CallCosts calls_;
  std::vector<int> work_of_loop_;
  MethodCost cost_;
};

}  // namespace

MethodCost cost_of(const Analysis& analysis, const FindCallee& find_callee) {
  return Summariser(analysis, find_callee).run(false);
}

MethodCost cost_as_callee(const Method& method, const Analysis& analysis, const FindCallee& find_callee) {
  MethodCost whole = Summariser(analysis, find_callee).run(true);
  std::vector<double> turns;
  for (const int root : roots_of(whole)) std::ranges::copy(count_turns(whole, root, {}), std::back_inserter(turns));
  MethodCost callee = {.fixed = whole.fixed,
                       .bound = whole.bound,
                       .latencies = std::move(whole.latencies),
                       .callees = std::move(whole.callees),
                       .may_inline = method.may_inline};
  std::vector<int> kept_as(whole.works.size(), -1);
  std::vector<float> root_frequency(whole.works.size());
  for (size_t index = 0; index < whole.works.size(); ++index) {
    Work& work = whole.works[index];
    root_frequency[index] = work.parent < 0 ? work.frequency : root_frequency[work.parent];
    const bool is_wanted = work.parent < 0 ? work.part == Part::main && work.frequency >= least_callee_frequency
                                           : kept_as[work.parent] >= 0;
    if (!is_wanted || callee.works.size() == most_callee_works) {
      const float guesses = callee.fixed.guessed_branches + work.turn.guessed_branches + 1;
      callee.fixed.add(work.turn, turns[index] * root_frequency[index]);
      callee.fixed.guessed_branches = guesses;
      continue;
    }
    kept_as[index] = static_cast<int>(callee.works.size());
    if (work.parent >= 0) work.parent = kept_as[work.parent];
    if (work.is_own()) work.owner = dotted_name(stable_name(method.name));
    // A loop that is handed a delegate is there to be handed several, so PGO cannot be relied on to guess one.
    if (work.is_own() && calls_delegate(analysis, work.loop)) work.turn.inlinable_cycles = 0;
    work.loop = -1;
    work.critical.clear();
    callee.works.push_back(std::move(work));
  }
  return callee;
}

}  // namespace jitgate
