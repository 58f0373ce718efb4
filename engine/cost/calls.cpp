#include "engine/cost/calls.h"

#include <algorithm>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Loading the target from the object, and the less certain prediction.
constexpr float indirection_cycles = 2;
// Arguments that are moved into place, and registers that are saved, go with the call when it is inlined.
constexpr float plumbing_cycles = 1;
// A rare call is only ever priced to raise a doubt, so it need not be followed.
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
  Work work = {.bound = {Bound::calls}, .frequency = 1, .is_listed = false, .owner = dotted_name(symbol)};
  work.turn.cycles[Expense::callee] = loop.cycles;
  if (loop.bytes == 0) {
    // The caller's own predicate or comparer runs for each element.
    work.turn.unknown_calls = 1;
    work.turn.guessed_cycles = loop.cycles / 2;
  }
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
  if (expense != Expense::call) {
    price.cycles[expense] += cycles;
    return;
  }
  if (known.has(KnownCallee::allocates)) {
    price.count[Expense::allocation] = 1;
    price.cycles[Expense::allocation] = std::min(cycles, most_cycles_of_trait);
  }
  price.cycles[Expense::callee] = cycles - price.cycles[Expense::allocation];
  price.text_calls = known.has(KnownCallee::builds_text) ? 1 : 0;
}

// Seen from the caller, a callee's instructions are all one expense, but for those that matter wherever they are.
void add_listed(const MethodCost& callee, Price& price) {
  Price inner = callee.fixed;
  const float total = inner.total();
  inner.cycles = {};
  for (const Expense expense : {Expense::allocation, Expense::lock, Expense::divide})
    inner.cycles[expense] = callee.fixed.cycles[expense];
  inner.cycles[Expense::callee] = total - inner.total();
  for (const Expense expense : {Expense::call, Expense::stack, Expense::select, Expense::branch})
    inner.count[expense] = 0;
  inner.indirect_calls = 0;
  price.add(inner);
}

CallCost price_call(const Analysis& analysis, int call, const FindCallee& find_callee) {
  const Note& note = analysis.notes[call];
  const Text symbol = analysis.code[call].symbol;
  CallCost cost;
  Price& price = cost.price;
  const float overhead = core_for(analysis.code.arch).call_overhead + (note.indirect ? indirection_cycles : 0);
  price.cycles[note.expense] = overhead;
  price.indirect_calls = note.indirect ? 1 : 0;
  if (note.callee != nullptr) {
    add_known(analysis, call, *note.callee, cost);
    return cost;
  }
  if (analysis.block_at(call).traffic != Traffic::usual) {
    price.cycles[Expense::callee] = rare_callee_cycles;
    return cost;
  }
  cost.callee = symbol.empty() ? nullptr : find_callee(symbol);
  if (cost.callee != nullptr) {
    add_listed(*cost.callee, price);
    if (note.indirect || cost.callee->may_inline) price.inlinable_cycles += overhead + plumbing_cycles;
  } else {
    price.cycles[Expense::callee] = unknown_callee_cycles;
    price.unknown_calls = 1;
    price.guessed_cycles = unknown_callee_cycles;
    if (note.indirect) price.inlinable_cycles = price.total() + plumbing_cycles;
  }
  return cost;
}

}  // namespace

std::optional<float> CallCost::latency_from(int slot, const Core& core) const {
  if (callee == nullptr) return price.total();
  const auto found = std::ranges::find(callee->latencies, slot, &Latency::slot);
  // The jumps are predicted, so only the moves into and out of the convention's registers delay a result.
  return found == callee->latencies.end() ? std::nullopt : std::optional(found->cycles + core.call_overhead / 4);
}

CallCosts price_calls(const Analysis& analysis, const FindCallee& find_callee) {
  CallCosts costs;
  for (int index = 0; index < analysis.code.size(); ++index) {
    const Block& block = analysis.block_at(index);
    if (analysis.is_call(index) && !Analysis::is_cold(block) &&
        (block.loop < 0 || !analysis.loops[block.loop].slow_clone))
      costs.emplace_hint(costs.end(), index, price_call(analysis, index, find_callee));
  }
  return costs;
}

}  // namespace jitgate
