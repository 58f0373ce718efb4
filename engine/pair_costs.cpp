// A callee that both sides call is judged by itself, so its callers see it as it was. One that only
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

// How some bodies spell the callees that they have, by a name that is the same on any runtime.
class Spellings {
 public:
  void add(const Analysis& analysis) {
    for (int index = 0; index < analysis.code.size(); ++index) {
      if (analysis.is_call(index)) symbols_.emplace(analysis.notes[index].portable_callee, analysis.code[index].symbol);
    }
  }

  // Empty if none of them calls it.
  Text of(Text symbol, Analyser& analyser) const {
    const auto found = symbol.empty() ? symbols_.end() : symbols_.find(analyser.callee_of(symbol).portable_name);
    return found == symbols_.end() ? Text{} : found->second;
  }

 private:
  std::map<uint32_t, Text> symbols_;
};

}  // namespace

PairPricer::PairPricer(const Listing& base, const Listing& diff, const std::vector<MethodPair>& pairs)
    : runs_{CallGraph(base, &diff), CallGraph(diff, &base)},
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

// Empty unless it is one of the diff's own methods, and has a partner.
Text PairPricer::name_in_base(Text symbol, Text scope) const {
  const std::optional<CallGraph::Callee> callee = runs_.diff.find(symbol, scope);
  const int partner =
      callee && !callee->is_context ? base_of_diff_[callee->method - callee->listing->methods.data()] : -1;
  return partner < 0 ? Text{} : runs_.base.listing().methods[partner].name;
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
  Both<Spellings> spellings;
  spellings.base.add(sides.base);
  for (const Analysis* moved : of_base.analyses()) {
    std::ranges::copy(moved->branches, std::back_inserter(branches));
    spellings.base.add(*moved);
  }
  worker.analyser.analyse(origin, *methods.diff, sides.diff, layout, &branches);
  inherit_trip_counts(sides.base, sides.diff);
  spellings.diff.add(sides.diff);
  MovedCallees of_diff(runs_.diff, scope, sides.diff, *methods.base, &branches, worker);

  // The base's name for a callee that both sides call, under one name or two.
  const auto shared_name = [&](Side side, Text symbol) {
    if (side == Side::base) return spellings.diff.of(symbol, worker.analyser).empty() ? Text{} : symbol;
    const Text same = spellings.base.of(symbol, worker.analyser);
    return same.empty() ? spellings.base.of(name_in_base(symbol, scope), worker.analyser) : same;
  };
  return for_both([&](Side side) {
    const Method& method = *methods[side];
    const FindCallee find_callee = [&](Text symbol) -> const CalleeSummary* {
      if (symbol == method.name) return nullptr;
      if (const auto moved = (side == Side::base ? of_base : of_diff).summary_of(symbol, find_callee)) return *moved;
      if (const Text shared = shared_name(side, symbol); !shared.empty())
        return runs_.base.summary_of(shared, scope, worker);
      if (const CalleeSummary* const named = run(side).summary_of(symbol, scope, worker)) return named;
      if (contains(symbol, ":Equals(") && types_without_equals_[side].contains(split_name(symbol).type))
        return &boxing_equals();
      return sides[other(side)].loops.empty() ? nullptr : moved_target(side, method, symbol, worker);
    };
    return cost_of(sides[side], find_callee, generated_code(side, method, worker));
  });
}

}  // namespace jitgate
