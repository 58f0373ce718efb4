#include "engine/cost/summary.h"

#include <algorithm>

#include "engine/cost/bounds.h"
#include "engine/cost/parts.h"
#include "engine/cost/round_trips.h"
#include "engine/cost/turns.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Each level of calls could multiply the loops, so a callee hands on only this many. One that was extracted from
// its caller has to hand on all that the caller had, or the rest would look like new work outside the loops.
constexpr size_t most_compared_works = 32;
constexpr size_t most_works_below = 4;
// A loop that a call reaches less often than this is not what the callee is for.
constexpr float least_callee_frequency = 0.2F;
// Loops within loops, through a long chain of calls, would otherwise overflow.
constexpr float most_callee_cycles = 1e7;

PerLeaning<float> leaning_of(const Loop& loop) {
  if (loop.frequency <= 0) return {1, 1};
  return {loop.frequencies[to_light] / loop.frequency, loop.frequencies[to_heavy] / loop.frequency};
}

// One iteration of a `foreach` over it: MoveNext and Current through an interface, and what MoveNext does.
std::vector<Work> loop_over_iterator(const CalleeSummary& step, const Core& core) {
  std::vector<Work> works = {{.turn = as_seen_by_caller(step),
                              .bound = {Bound::calls},
                              .progress = {.pace = Pace::steady, .count_step = 1},
                              .frequency = 1,
                              .owner = "its iterator"}};
  works[0].turn.spend(Expense::callee, 2 * core.call_overhead, &Guessed::inlinable_calls);
  for (Work work : step.works) {
    ++work.parent;
    works.push_back(std::move(work));
  }
  return works;
}

bool calls_delegate(const Analysis& analysis, int loop) {
  return std::ranges::any_of(analysis.loops[loop].own, [&](int index) {
    return analysis.notes[index].indirect && is_delegate_call(analysis.code[index].symbol);
  });
}

std::vector<CallSites> group_by_callee(const Analysis& analysis, const std::vector<CallSite>& calls) {
  std::vector<CallSites> sites;
  sites.reserve(calls.size());
  for (const CallSite& call : calls) {
    const int loop = analysis.block_at(call.instruction).loop;
    sites.push_back(
        {analysis.notes[call.instruction].portable_callee, 1, loop < 0 ? 0 : analysis.graph.loops[loop].depth});
  }
  std::ranges::sort(sites, {}, [](const CallSites& site) { return std::pair(site.callee, -site.depth); });
  size_t kept = 0;
  for (const CallSites& site : sites) {
    if (kept > 0 && sites[kept - 1].callee == site.callee) {
      ++sites[kept - 1].count;
    } else {
      sites[kept++] = site;
    }
  }
  sites.resize(kept);
  return sites;
}

class Summariser {
 public:
  Summariser(const Analysis& analysis, const FindCallee& find_callee, Depth depth)
      : analysis_(analysis),
        calls_(price_calls(analysis, find_callee, depth)),
        work_of_loop_(analysis.loops.size(), -1) {}

  const CallCosts& calls() const { return calls_; }

  MethodCost run(const Turn& path, const GeneratedCode& generated) {
    lambdas_ = generated.lambdas;
    TurnCost outside = price_turn(analysis_, -1, path, calls_);
    cost_ = {.fixed = outside.price,
             .bound = outside.bound,
             .critical = std::move(outside.critical),
             .round_trips = std::move(outside.round_trips)};
    add_callee_works(-1);
    if (generated.iterator_step != nullptr && !calls_.empty())
      adopt(loop_over_iterator(*generated.iterator_step, core_for(analysis_.code.arch)), calls_.begin()->first, -1);
    for (int loop = 0; loop < analysis_.loop_count(); ++loop) add_own_work(loop);
    for (int loop = 0; loop < analysis_.loop_count(); ++loop) {
      const int fast = analysis_.loops[loop].fast_clone;
      if (fast < 0 || work_of_loop_[fast] < 0) continue;
      cost_.works[work_of_loop_[fast]].take_over(analysis_.graph.loops[loop].frequency);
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
                           .leaning = leaning_of(analysis_.graph.loops[loop]),
                           .parent = parent < 0 ? -1 : work_of_loop_[parent],
                           .loop = loop,
                           .profile = facts.profile,
                           .critical = std::move(turn.critical)});
    std::ranges::copy(turn.round_trips, std::back_inserter(cost_.round_trips));
    add_callee_works(loop);
  }

  void add_callee_works(int loop) {
    for (const int index : analysis_.graph.own_blocks(loop)) {
      const Block& block = analysis_.graph.blocks[index];
      if (block.traffic != Traffic::usual) continue;
      for (auto call = calls_.lower_bound(block.begin); call != calls_.end() && call->first < block.end; ++call) {
        const CallCost& cost = call->second;
        const int parent = loop < 0 ? -1 : work_of_loop_[loop];
        if (cost.known_loop) adopt({&*cost.known_loop, 1}, call->first, parent);
        if (cost.callee != nullptr && !cost.includes_loops) adopt(cost.callee->works, call->first, parent);
      }
    }
  }

  void adopt(std::span<const Work> works, int call, int parent) {
    const int first = static_cast<int>(cost_.works.size());
    for (Work work : works) {
      if (work.parent < 0) {
        work.frequency *= analysis_.block_at(call).frequency;
        for (const size_t to : leanings)
          work.leaning[to] *=
              analysis_.frequency_of(call, to) / std::max(analysis_.block_at(call).frequency, rare_frequency);
      }
      work.parent = work.parent < 0 ? parent : first + work.parent;
      work.call = call;
      cost_.works.push_back(std::move(work));
    }
    const auto calling =
        std::find_if(cost_.works.begin() + first, cost_.works.end(), [](const Work& work) { return work.calls_back; });
    if (calling != cost_.works.end() && !lambdas_.empty()) add_lambdas(*calling);
  }

  // They take the place of the loop's call to unknown code.
  void add_lambdas(Work& loop) {
    loop.turn.spend(Expense::callee, -loop.turn.leaning[to_light].guessed.unknown_callees, &Guessed::unknown_callees);
    for (const CalleeSummary* lambda : std::exchange(lambdas_, {})) {
      loop.turn.add(as_seen_by_caller(*lambda));
      loop.turn.spend(Expense::callee, lambda->short_input_cycles - lambda->fixed.middle(), &Guessed::known_callees);
    }
  }

  const Analysis& analysis_;
  CallCosts calls_;
  std::vector<int> work_of_loop_;
  std::vector<const CalleeSummary*> lambdas_;
  MethodCost cost_;
};

}  // namespace

MethodCost cost_of(const Analysis& analysis, const FindCallee& find_callee, const GeneratedCode& generated) {
  Summariser summariser(analysis, find_callee, Depth::compared);
  MethodCost cost =
      summariser.run(may_reload_stores(analysis) ? trace_turn(analysis, -1) : list_turn(analysis, -1), generated);
  cost.calls.reserve(summariser.calls().size());
  for (const auto& [call, each] : summariser.calls())
    cost.calls.push_back(
        {call, {each.price.leaning[to_light].cycles, each.price.leaning[to_heavy].cycles}, each.price.count});
  cost.by_callee = group_by_callee(analysis, cost.calls);
  return cost;
}

const CallSite* MethodCost::call_at(int instruction) const {
  const auto found = std::ranges::lower_bound(calls, instruction, {}, &CallSite::instruction);
  return found == calls.end() || found->instruction != instruction ? nullptr : &*found;
}

CallSites MethodCost::sites_of(uint32_t callee) const {
  const auto found = std::ranges::lower_bound(by_callee, callee, {}, &CallSites::callee);
  return found == by_callee.end() || found->callee != callee ? CallSites{callee} : *found;
}

CalleeSummary summarise_callee(const Method& method, const Analysis& analysis, const FindCallee& find_callee,
                               Depth depth) {
  Summariser summariser(analysis, find_callee, depth);
  const Turn path = trace_turn(analysis, -1);
  MethodCost whole = summariser.run(path, {});
  CalleeSummary callee = {.fixed = whole.fixed,
                          .latencies = argument_latencies(analysis, path, step_latency(analysis, summariser.calls())),
                          .stores = find_argument_stores(analysis, path),
                          .may_inline = method.may_inline};
  std::vector<Iterations> iterations;
  for (const int root : roots_of(whole))
    std::ranges::copy(count_iterations(whole, root, {}, Entries::as_guessed), std::back_inserter(iterations));
  std::vector<int> kept_as(whole.works.size(), -1);
  Price of_kept;
  for (size_t index = 0; index < whole.works.size(); ++index) {
    Work& work = whole.works[index];
    const bool is_wanted = work.parent < 0 ? work.part == Part::main && work.frequency >= least_callee_frequency
                                           : kept_as[work.parent] >= 0;
    const bool is_kept =
        is_wanted && callee.works.size() < (depth == Depth::compared ? most_compared_works : most_works_below);
    (is_kept ? of_kept : callee.fixed).add(work.turn, iterations[index].usual, iterations[index].leaning);
    if (!is_kept) continue;
    if (work.parent < 0) callee.one_iteration_cycles += work.frequency * work.turn.middle();
    kept_as[index] = static_cast<int>(callee.works.size());
    if (work.parent >= 0) work.parent = kept_as[work.parent];
    if (work.is_own()) work.owner = dotted_name(stable_name(method.name));
    work.is_one_sided = depth == Depth::compared && work.is_judged_here();
    work.calls_back = work.calls_back || (work.is_own() && calls_delegate(analysis, work.loop));
    for (LeaningPrice& price : work.turn.leaning) {
      price.plain_units = price.plain_chain = 0;
      // A loop that is handed a delegate is there to be handed several, so PGO cannot be relied on to guess one.
      if (work.calls_back) price.guessed.inlinable_calls = 0;
    }
    work.loop = -1;
    work.critical = {};
    callee.works.push_back(std::move(work));
  }
  if (const float cycles = callee.fixed.middle(); cycles > most_callee_cycles)
    callee.fixed.add(std::exchange(callee.fixed, {}), most_callee_cycles / cycles);
  callee.works.shrink_to_fit();
  callee.short_input_cycles = callee.fixed.middle() + of_kept.middle();
  return callee;
}

}  // namespace jitgate
