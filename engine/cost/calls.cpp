#include "engine/cost/calls.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/cost/dispatch.h"
#include "normalize/model/inlining.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Loading the target from the object, and the less certain prediction.
constexpr float indirection_cycles = 2;
// A callee saves registers and returns, which goes with the call when it is inlined.
constexpr float prolog_cycles = 1;
// A rare call counts only toward the high end of an estimate, so it need not be followed.
constexpr float rare_callee_cycles = 30;
// Of an allocating or locking callee's cycles, what the allocation or the lock itself takes.
constexpr float most_cycles_of_trait = 25;

std::optional<int64_t> constant_argument(const Analysis& analysis, int call, int position) {
  const auto arguments = analysis.convention->arguments;
  if (position < 0 || position >= std::ssize(arguments)) return std::nullopt;
  return constant_before(analysis, call, arguments[position]);
}

int last_argument(Text symbol) {
  const std::vector<std::string> parameters = portable_parameters(symbol);
  // A span takes two registers.
  const auto spans = std::ranges::count_if(parameters, [](Text type) { return type.ends_with("span"); });
  return static_cast<int>(std::ssize(parameters) + spans) - (symbol.ends_with(":this") ? 0 : 1);
}

Work loop_of(const KnownLoop& loop, Text symbol) {
  Work work = {.bound = {Bound::calls},
               .frequency = 1,
               .is_listed = false,
               .calls_back = !keys_of_callbacks(symbol, "").empty(),
               .least_elements = loop.least_elements,
               .owner = dotted_name(symbol)};
  work.turn.spend(Expense::callee, loop.cycles, &Guessed::known_callees);
  work.turn.coin_flips = loop.bytes == 0 ? 1 : 0;
  work.progress = {.pace = Pace::steady,
                   .bits = loop.bytes * 8,
                   .bytes_per_turn = loop.bytes,
                   .least_bytes_per_turn = loop.bytes,
                   .access_bytes = loop.bytes,
                   .count_step = loop.bytes == 0 ? 1 : 0};
  return work;
}

void add_known(const Analysis& analysis, int call, const KnownCallee& known, CallCost& cost) {
  const Text symbol = analysis.code[call].symbol;
  const Expense expense = analysis.notes[call].expense;
  Price& price = cost.price;
  float cycles = known.cycles;
  if (known.has(KnownCallee::takes_comparison))
    cycles += cycles_of_comparison(constant_argument(analysis, call, last_argument(symbol)).value_or(-1));
  if (known.loop.cycles > 0) {
    if (const auto bytes = constant_argument(analysis, call, known.length_argument); bytes && *bytes >= 0) {
      cycles += known.loop.cycles * static_cast<float>(*bytes) / static_cast<float>(known.loop.bytes);
    } else if (expense != Expense::allocation) {
      cost.known_loop = loop_of(known.loop, symbol);
    }
  }
  if (expense != Expense::call) return price.spend(expense, cycles);
  const float of_allocation = known.has(KnownCallee::allocates) ? std::min(cycles, most_cycles_of_trait) : 0;
  price.count[Expense::allocation] = known.has(KnownCallee::allocates) ? 1 : 0;
  price.spend(Expense::allocation, of_allocation);
  price.spend(Expense::callee, cycles - of_allocation, &Guessed::known_callees);
  price.text_calls = known.has(KnownCallee::builds_text) ? 1 : 0;
}

// The table prices a collection for a primitive key. A struct of the user's brings its own Equals.
void add_equality(Text symbol, const FindCallee& find_callee, CallCost& cost) {
  const Text key = first_type_argument(symbol);
  if (key.empty() || !is_upper(key[0]) || key.starts_with("System.")) return;
  const CalleeSummary* const equals = find_callee(fmt::format("{0}:Equals({0}):bool:this", key));
  if (equals != nullptr) (cost.known_loop ? cost.known_loop->turn : cost.price).add(as_seen_by_caller(*equals));
}

CallCost price_call(const Analysis& analysis, int call, const FindCallee& find_callee, Depth depth) {
  const Note& note = analysis.notes[call];
  CallCost cost = {.callee = is_followed(analysis, call) ? find_callee(analysis.code[call].symbol) : nullptr};
  Price& price = cost.price;
  const float overhead = core_for(analysis.code.arch).call_overhead + (note.indirect ? indirection_cycles : 0);
  const bool may_inline = note.callee == nullptr &&
                          (note.indirect || (cost.callee != nullptr && cost.callee->may_inline)) &&
                          !advice_for(analysis.code.source.refusal_at(call)).is_final;
  price.spend(note.expense, overhead, may_inline ? &Guessed::inlinable_calls : nullptr);
  price.indirect_calls = note.indirect ? 1 : 0;
  if (note.callee != nullptr) {
    add_known(analysis, call, *note.callee, cost);
    if (note.callee->has(KnownCallee::compares_keys)) add_equality(analysis.code[call].symbol, find_callee, cost);
  } else if (cost.callee != nullptr) {
    price.add(as_seen_by_caller(*cost.callee));
    cost.includes_loops = depth == Depth::below && analysis.block_at(call).loop >= 0;
    if (cost.includes_loops) price.spend(Expense::callee, cost.callee->one_iteration_cycles, &Guessed::unknown_callees);
    for (LeaningPrice& leaning : may_inline ? std::span<LeaningPrice>(price.leaning) : std::span<LeaningPrice>())
      leaning.guessed.inlinable_calls += std::min(prolog_cycles, leaning.cycles - leaning.guessed.sum());
  } else if (analysis.block_at(call).traffic != Traffic::usual) {
    price.spend(Expense::callee, rare_callee_cycles);
  } else {
    price.spend(Expense::callee, unknown_callee_cycles - prolog_cycles, &Guessed::unknown_callees);
    price.spend(Expense::callee, prolog_cycles, may_inline ? &Guessed::inlinable_calls : nullptr);
  }
  return cost;
}

bool is_priced(const Analysis& analysis, int index) {
  if (!analysis.is_call(index)) return false;
  const Block& block = analysis.block_at(index);
  return !Analysis::is_cold(block) && (block.loop < 0 || !analysis.loops[block.loop].slow_clone);
}

}  // namespace

Price as_seen_by_caller(const CalleeSummary& callee) {
  Price inner = callee.fixed;
  const float total = inner.total();
  inner.cycles = {};
  for (const Expense expense : {Expense::allocation, Expense::lock, Expense::divide})
    inner.cycles[expense] = callee.fixed.cycles[expense];
  inner.cycles[Expense::callee] = total - inner.total();
  for (const Expense expense : {Expense::call, Expense::stack, Expense::select, Expense::branch})
    inner.count[expense] = 0;
  inner.indirect_calls = 0;
  for (LeaningPrice& leaning : inner.leaning) leaning.plain_units = 0;
  return inner;
}

bool is_followed(const Analysis& analysis, int instruction) {
  return is_priced(analysis, instruction) && analysis.notes[instruction].callee == nullptr &&
         analysis.block_at(instruction).traffic == Traffic::usual && !analysis.code[instruction].symbol.empty();
}

std::optional<float> CallCost::latency_from(int slot, const Core& core) const {
  if (callee == nullptr) return price.total();
  const auto found = std::ranges::find(callee->latencies, slot, &Latency::slot);
  // The jumps are predicted, so only the moves into and out of the convention's registers delay a result.
  return found == callee->latencies.end() ? std::nullopt : std::optional(found->cycles + core.call_overhead / 4);
}

CallCosts price_calls(const Analysis& analysis, const FindCallee& find_callee, Depth depth) {
  CallCosts costs;
  bool has_iterator = false;
  for (int index = 0; index < analysis.code.size(); ++index) {
    if (!is_priced(analysis, index)) continue;
    CallCost& cost = costs.emplace_hint(costs.end(), index, price_call(analysis, index, find_callee, depth))->second;
    const KnownCallee* const known = analysis.notes[index].callee;
    if (known == nullptr) continue;
    if (known->has(KnownCallee::enumerates) && std::exchange(has_iterator, false)) {
      cost.known_loop = loop_of(through_iterator, analysis.code[index].symbol);
      cost.known_loop->calls_back = true;
    }
    has_iterator = has_iterator || known->has(KnownCallee::makes_iterator);
  }
  return costs;
}

}  // namespace jitgate
