// A callee that both sides have and that got slower is judged by itself, so its callers see it as it was. One that only
// a side has is part of its caller: behind a direct call, or where the method became an iterator or calls a delegate.
#include "engine/pair_costs.h"

#include "engine/align/trip_counts.h"
#include "engine/cost/boxed_keys.h"
#include "engine/cost/dispatch.h"
#include "engine/cost/moved_callees.h"
#include "normalize/model/purpose.h"

namespace jitgate {
namespace {

uint64_t key_of_iterator(Text owner, Text scope) { return mix_hash(hash_text(owner), hash_text(scope)); }
uint64_t key_of_lambdas(Text owner, Text scope) { return ~key_of_iterator(owner, scope); }

uint64_t key_in_type(Text method, uint64_t signature) {
  return mix_hash(hash_text(before(before(split_name(method).type, "+<"), "[")), signature);
}

// The callees' names, as any runtime spells them and as this one does. Sorted.
using Spellings = std::vector<std::pair<uint32_t, Text>>;

Spellings callees_of(const Analysis& analysis) {
  Spellings callees;
  for (int index = 0; index < analysis.code.size(); ++index) {
    if (analysis.is_call(index))
      callees.emplace_back(analysis.notes[index].portable_callee, analysis.code[index].symbol);
  }
  std::ranges::sort(callees);
  return callees;
}

}  // namespace

PairPricer::PairPricer(const Listing& base, const Listing& diff, const std::vector<MethodPair>& pairs)
    : runs_{CallGraph(base, &diff), CallGraph(diff, &base,
                                              [this](const CallGraph::Callee& callee, CallWorker& worker) {
                                                return summary_in_base(callee, worker);
                                              })},
      base_of_diff_(diff.methods.size(), -1),
      types_without_equals_{find_types_without_equals(base), find_types_without_equals(diff)} {
  for (const MethodPair& pair : pairs) {
    if (pair.diff >= 0) base_of_diff_[pair.diff] = pair.base;
    if (pair.base >= 0 && pair.diff >= 0) continue;
    const Side side = pair.base < 0 ? Side::diff : Side::base;
    runs_[side].mark_as_one_sided(pair[side]);
    const Method& method = run(side).listing().methods[pair[side]];
    const Text scope = run(side).listing().origin_of(method).scope;
    if (purpose_of(method.name).steps_iterator) {
      moved_[side].emplace(key_of_iterator(owner_of_generated(method.name), scope), &method);
      moved_[side].emplace(key_in_type(method.name, key_of_slot(method.name, scope)), &method);
    }
    if (const NameParts parts = split_name(method.name);
        parts.method == "Equals" && types_without_equals_[other(side)].contains(parts.type))
      changed_keys_.push_back(std::string("[").append(parts.type));
    if (contains(method.name, ">b__"))
      moved_[side].emplace(key_of_lambdas(owner_of_generated(method.name), scope), &method);
    if (may_be_delegate_target(method))
      moved_[side].emplace(key_in_type(method.name, key_of_delegate(method.name, scope)), &method);
  }
}

const CalleeSummary* PairPricer::summary_in_base(const CallGraph::Callee& of_diff, CallWorker& worker) const {
  const Text scope = of_diff.listing->origin_of(*of_diff.method).scope;
  if (of_diff.is_context) return runs_.base.summary_of(of_diff.method->name, scope, worker);
  const int partner = base_of_diff_[of_diff.method - of_diff.listing->methods.data()];
  return partner < 0 ? nullptr : runs_.base.summary_of(runs_.base.listing().methods[partner].name, scope, worker);
}

bool PairPricer::uses_changed_key(const Method& method) const {
  return std::ranges::any_of(changed_keys_, [&](Text key) { return contains(method.body, key); });
}

std::vector<const CalleeSummary*> PairPricer::moved_code(Side side, uint64_t key, CallWorker& worker) const {
  std::vector<const CalleeSummary*> summaries;
  for (auto [entry, end] = moved_[side].equal_range(key); entry != end; ++entry) {
    const Method& method = *entry->second;
    if (const CalleeSummary* const summary =
            run(side).summary_of(method.name, run(side).listing().origin_of(method).scope, worker))
      summaries.push_back(summary);
  }
  return summaries;
}

// A dispatch by CPU has several targets, and picks the best that it can.
const CalleeSummary* PairPricer::fastest_of(Side side, uint64_t key, CallWorker& worker) const {
  const std::vector<const CalleeSummary*> targets = moved_code(side, key, worker);
  return targets.empty() ? nullptr : std::ranges::min(targets, {}, &CalleeSummary::short_input_cycles);
}

// What an indirect call reaches, where that is a method of the caller's type which only this side has.
const CalleeSummary* PairPricer::moved_target(Side side, const Method& caller, Text symbol, CallWorker& worker) const {
  const Text scope = run(side).listing().origin_of(caller).scope;
  const uint64_t target = is_delegate_call(symbol) ? key_of_delegate(symbol, scope) : key_of_slot(symbol, scope);
  return fastest_of(side, key_in_type(caller.name, target), worker);
}

GeneratedCode PairPricer::generated_code(Side side, const Method& method, CallWorker& worker) const {
  if (moved_[side].empty()) return {};
  const Text scope = run(side).listing().origin_of(method).scope;
  const std::string owner = dotted_name(method.name);
  return {contains(method.name, "IEnum") ? fastest_of(side, key_of_iterator(owner, scope), worker) : nullptr,
          moved_code(side, key_of_lambdas(owner, scope), worker)};
}

Both<MethodCost> PairPricer::price(const Both<const Method*>& methods, Both<Analysis>& sides, Layout layout,
                                   CallWorker& worker) const {
  const Origin& origin = runs_.diff.listing().origin_of(*methods.diff);
  const Text scope = origin.scope;
  MovedCallees of_base(runs_.base, scope, sides.base, *methods.diff, nullptr, worker);
  std::vector<Branch> branches = sides.base.branches;
  of_base.add_branches_to(branches);
  worker.analyser.analyse(origin, *methods.diff, sides.diff, layout, &branches);
  MovedCallees of_diff(runs_.diff, scope, sides.diff, *methods.base, &branches, worker);
  inherit_trip_counts(sides.base, sides.diff);
  const Both<Spellings> callees_by_side = for_both([&](Side side) { return callees_of(sides[side]); });
  return for_both([&](Side side) {
    const Method& method = *methods[side];
    const FindCallee find_callee = [&](Text symbol) -> const CalleeSummary* {
      if (symbol == method.name) return nullptr;
      if (const auto moved = (side == Side::base ? of_base : of_diff).summary_of(symbol, find_callee)) return *moved;
      const uint32_t name = worker.analyser.callee_of(symbol).portable_name;
      const Spellings& others = callees_by_side[other(side)];
      const auto shared = std::ranges::lower_bound(others, name, {}, &Spellings::value_type::first);
      if (shared != others.end() && shared->first == name)
        return runs_.base.summary_of(side == Side::base ? symbol : shared->second, scope, worker);
      if (const CalleeSummary* const named = run(side).summary_of(symbol, scope, worker)) return named;
      if (contains(symbol, ":Equals(") && types_without_equals_[side].contains(split_name(symbol).type))
        return &boxing_equals();
      return sides[other(side)].loops.empty() ? nullptr : moved_target(side, method, symbol, worker);
    };
    return cost_of(sides[side], find_callee, generated_code(side, method, worker));
  });
}

}  // namespace jitgate
