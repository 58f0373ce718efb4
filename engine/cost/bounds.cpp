// An iteration costs the larger of two bounds: its busiest unit (the issue width is one), and the longest chain that it
// hands to the next iteration.
//
//     vaddps ymm0, ymm0, [rdi]            two loads take 1 cycle, and the two additions 1, but
//     vaddps ymm0, ymm0, [rdi+0x20]       each waits 3 for the one before: 6 cycles, bound by the chain
//
// Calls, atomics and stalls overlap with no unit's work, so they come on top of the busiest. The cycles are then shared
// out among the instructions that make the bound, which is how a rule knows what its cause explains.
#include "engine/cost/bounds.h"

#include <algorithm>

#include "engine/cost/round_trips.h"

namespace jitgate {
namespace {

// The prefetchers follow strides up to a few cache lines.
constexpr int longest_prefetched_stride = 256;
constexpr size_t most_critical = 6;

// Whether a branch is issued as one with the comparison before it.
bool fuses_with_next(const Analysis& analysis, int index) {
  const Instruction& instruction = analysis.code[index];
  const bool is_simple = instruction.is(Kind::compare) || instruction.is(Kind::add) || instruction.is(Kind::subtract) ||
                         (instruction.is(Kind::logic) && instruction.op.has(Operation::no_result));
  return is_simple && !analysis.effects[index].stores && index + 1 < analysis.block_at(index).end &&
         analysis.code[index + 1].is(Kind::branch) && !analysis.code[index + 1].op.has(Operation::on_overflow) &&
         analysis.effects[index].writes.meets(analysis.effects[index + 1].reads & all_flags);
}

bool is_plain(Expense expense) {
  return expense == Expense::plain || expense == Expense::select || expense == Expense::branch ||
         expense == Expense::chain || expense == Expense::cache;
}

class TurnPricer {
 public:
  TurnPricer(const Analysis& analysis, int loop, const Turn& path, const CallCosts& calls)
      : analysis_(analysis), core_(core_for(analysis.code.arch)), loop_(loop), path_(path), calls_(calls) {}

  TurnCost run() {
    for (const int index : analysis_.graph.own_blocks(loop_)) {
      const Block& block = analysis_.graph.blocks[index];
      if (block.traffic == Traffic::usual) add_block(block);
      if (block.traffic == Traffic::rare) add_rare_block(block);
    }
    add_memory_delays();
    if (loop_ >= 0) occupy(Unit::taken_jumps, Expense::plain, 1, analysis_.header_of(loop_));
    take_busiest_unit();
    if (loop_ >= 0) take_chain_if_longer();
    for (const size_t to : leanings) cost_.price.leaning[to].add(rare_[to], 1);
    return std::move(cost_);
  }

 private:
  PerExpense<float>& busy(Unit unit) { return busy_[static_cast<size_t>(unit)]; }

  void occupy(Unit unit, Expense expense, float cycles, int instruction) {
    busy(unit)[expense] += cycles * analysis_.block_at(instruction).frequency;
    for (const size_t to : leanings) {
      Load& load = loads_[to][static_cast<size_t>(unit)];
      const float weighed = cycles * analysis_.frequency_of(instruction, to);
      load.all += weighed;
      if (is_plain(expense)) load.plain += weighed;
    }
  }

  void add_block(const Block& block) {
    Price& price = cost_.price;
    if (block.coin_flip && loop_ >= 0) price.coin_flips += block.frequency;
    for (int index = block.begin; index < block.end; ++index) {
      const Instruction& instruction = analysis_.code[index];
      const bool is_fused = fuses_with_next(analysis_, index);
      const Expense expense = analysis_.notes[index].expense;
      price.count[expense] += block.frequency;
      if (analysis_.is_call(index)) {
        add_call(index, block);
        continue;
      }
      // Which jumps a loop needs depends on its layout, and that on the profile.
      if (instruction.is(Kind::jump) && analysis_.code.target_of(instruction) >= 0) continue;
      const Timing timing = timing_of(analysis_.code.arch, instruction.op.kind, analysis_.effects[index]);
      // Outside a loop there is no next iteration to overlap a divide with.
      if (loop_ < 0 && expense == Expense::divide) occupy(Unit::serial, expense, timing.latency / 2, index);
      for (const Use& use : std::span(timing.uses).first(timing.use_count)) {
        const bool is_left_to_branch = is_fused && (use.unit == Unit::issue || use.unit == Unit::integer);
        if (!is_left_to_branch) occupy(use.unit, expense, use.cycles, index);
      }
    }
  }

  void add_call(int index, const Block& block) {
    const CallCost& call = calls_.at(index);
    busy(Unit::serial).add(call.price.cycles, block.frequency);
    call_cycles_ += call.price.total() * block.frequency;
    Price rest = call.price;
    rest.cycles = {};
    rest.leaning = {};
    cost_.price.add(rest, block.frequency);
    for (const size_t to : leanings)
      cost_.price.leaning[to].add(call.price.leaning[to], analysis_.frequency_of(index, to));
  }

  // It is off the traced path, so its instructions are taken to overlap with nothing. That way, a block does not get
  // cheaper by becoming rare.
  void add_rare_block(const Block& block) {
    for (int index = block.begin; index < block.end; ++index) {
      const Timing timing = timing_of(analysis_.code.arch, analysis_.code[index].op.kind, analysis_.effects[index]);
      const float busiest = std::ranges::max(std::span(timing.uses).first(timing.use_count), {}, &Use::cycles).cycles;
      for (const size_t to : leanings) {
        rare_[to].add(analysis_.is_call(index) ? calls_.at(index).price.leaning[to]
                                               : LeaningPrice{std::max(timing.latency, busiest)},
                      block.frequencies[to]);
      }
    }
  }

  void add_stall(int load, float cycles) {
    const Block& block = analysis_.block_at(load);
    occupy(Unit::serial, analysis_.notes[load].expense == Expense::stack ? Expense::stack : Expense::chain, cycles,
           load);
    stall_cycles_ += cycles * block.frequency;
    delayed_.push_back(load);
  }

  void add_memory_delays() {
    cost_.round_trips = find_round_trips(analysis_, path_, calls_);
    // A lane is forwarded, but only once the whole vector is in the store buffer.
    for (const RoundTrip& trip : cost_.round_trips)
      add_stall(trip.load, trip.picks_lane ? core_.vector_forwarding_latency / 4 : core_.forwarding_stall);
    bool walks_columns = false;
    for (const Step& step : path_.steps) {
      const bool skips_lines = step.access == Access::strided || step.stride > longest_prefetched_stride;
      if (skips_lines && analysis_.graph.loops[loop_].parent >= 0 && analysis_.graph.is_innermost(loop_) &&
          !std::exchange(walks_columns, true)) {
        occupy(Unit::serial, Expense::cache, core_.cache_line, analysis_.header_of(loop_));
        delayed_.push_back(step.instruction);
      }
    }
  }

  void take_busiest_unit() {
    for (const size_t to : leanings) {
      const Load serial = std::exchange(loads_[to][static_cast<size_t>(Unit::serial)], {});
      cost_.price.leaning[to].cycles += std::ranges::max(loads_[to], {}, &Load::all).all + serial.all;
      cost_.price.leaning[to].units = cost_.price.leaning[to].cycles;
      cost_.price.leaning[to].plain_units = std::ranges::max(loads_[to], {}, &Load::plain).plain + serial.plain;
    }
    const PerExpense<float> serial = std::exchange(busy(Unit::serial), {});
    const auto* const busiest = std::ranges::max_element(busy_, {}, &PerExpense<float>::sum);
    cost_.bound.busiest = static_cast<Unit>(busiest - busy_.begin());
    cost_.price.cycles = *busiest;
    cost_.price.cycles.add(serial, 1);
    if (serial.sum() > busiest->sum()) {
      const float largest = std::max({call_cycles_, stall_cycles_, serial[Expense::cache], serial[Expense::lock]});
      cost_.bound.busiest = Unit::serial;
      if (2 * largest >= serial.sum()) cost_.bound.kind = kind_of_serial(largest, serial);
    }
    if (cost_.bound.kind == Bound::stall || cost_.bound.kind == Bound::cache) {
      cost_.critical = delayed_;
    } else {
      find_users_of_busiest_unit();
    }
  }

  Bound::Kind kind_of_serial(float largest, const PerExpense<float>& serial) const {
    if (largest == serial[Expense::lock]) return Bound::lock;
    if (largest == call_cycles_) return Bound::calls;
    return largest == stall_cycles_ ? Bound::stall : Bound::cache;
  }

  bool uses_busiest_unit(int index) const {
    const Unit busiest = cost_.bound.busiest;
    if (analysis_.is_call(index)) return busiest == Unit::serial;
    const Timing timing = timing_of(analysis_.code.arch, analysis_.code[index].op.kind, analysis_.effects[index]);
    return std::ranges::count(std::span(timing.uses).first(timing.use_count), busiest, &Use::unit) > 0;
  }

  void find_users_of_busiest_unit() {
    if (cost_.bound.busiest == Unit::issue) return;
    for (const Step& step : path_.steps) {
      const int index = step.instruction;
      if (uses_busiest_unit(index)) cost_.critical.push_back(index);
      if (cost_.critical.size() == most_critical) return;
    }
  }

  LeaningPrice price_of(const Chain& chain, size_t to) const {
    LeaningPrice price = {chain.cycles};
    for (const Chain::Link& link : chain.links) {
      if (is_plain(analysis_.notes[link.instruction].expense)) price.plain_chain += link.cycles;
      const auto call = calls_.find(link.instruction);
      if (call == calls_.end()) continue;
      const Price& of_call = call->second.price;
      // Inlining a listed callee takes little off the latency of its result.
      const float share = call->second.callee == nullptr ? link.cycles / of_call.total() : 0;
      price.guessed.add(of_call.leaning[to].guessed, share);
    }
    return price;
  }

  // The longer of the two bounds counts, and so does the longer of what is left of each without its guesses.
  static void take_longer(const LeaningPrice& chain, LeaningPrice& price) {
    const float sure = std::max(chain.cycles - chain.guessed.sum(), price.cycles - price.guessed.sum());
    const Guessed guessed = chain.guessed.sum() > price.guessed.sum() ? chain.guessed : price.guessed;
    price = {std::max(chain.cycles, price.cycles), price.plain_units, chain.plain_chain, price.units};
    if (guessed.sum() > 0) price.guessed.add(guessed, (price.cycles - sure) / guessed.sum());
  }

  void take_chain_if_longer() {
    const StepLatency latency = step_latency(analysis_, calls_);
    const Chain chain = carried_chain(path_, latency);
    const bool has_choices = std::ranges::any_of(
        path_.steps, [&](const Step& step) { return analysis_.block_at(step.instruction).frequencies[to_light] < 1; });
    for (const size_t to : leanings) {
      const auto weighed = [&](const Step& step, int slot) -> std::optional<float> {
        const std::optional<float> cycles = latency(step, slot);
        return cycles ? std::optional(*cycles * analysis_.frequency_of(step.instruction, to)) : std::nullopt;
      };
      LeaningPrice price = price_of(has_choices ? carried_chain(path_, weighed) : chain, to);
      // Behind a chain through a call or a lock, there may be another.
      if (price.plain_chain < price.cycles) {
        price.plain_chain =
            carried_chain(path_, [&](const Step& step, int slot) {
              return is_plain(analysis_.notes[step.instruction].expense) ? weighed(step, slot) : std::nullopt;
            }).cycles;
      }
      take_longer(price, cost_.price.leaning[to]);
    }
    if (chain.cycles <= cost_.price.total() || chain.links.empty()) return;
    Price& price = cost_.price;
    price.cycles = {};
    cost_.critical.clear();
    cost_.bound = {Bound::chain};
    for (const Chain::Link& link : chain.links) {
      Expense expense = analysis_.notes[link.instruction].expense;
      if (expense == Expense::plain || expense == Expense::select) expense = Expense::chain;
      price.cycles[expense == Expense::call ? Expense::callee : expense] += link.cycles;
      if (link.through_memory) cost_.bound.kind = Bound::memory_chain;
      if (link.cycles > 0) cost_.critical.push_back(link.instruction);
    }
    if (2 * price.cycles[Expense::lock] > price.total()) cost_.bound.kind = Bound::lock;
    std::ranges::sort(cost_.critical);
    cost_.critical.resize(std::min(cost_.critical.size(), most_critical));
  }

  // Of one unit.
  struct Load {
    float all = 0;
    float plain = 0;
  };

  const Analysis& analysis_;
  const Core& core_;
  int loop_;
  const Turn& path_;
  const CallCosts& calls_;
  TurnCost cost_;
  std::array<PerExpense<float>, unit_count> busy_{};
  PerLeaning<std::array<Load, unit_count>> loads_{};
  PerLeaning<LeaningPrice> rare_;
  float call_cycles_ = 0;
  float stall_cycles_ = 0;
  std::vector<int> delayed_;
};

}  // namespace

Text bound_text(Bound bound) {
  switch (bound.kind) {
    case Bound::chain: return "a dependency chain";
    case Bound::memory_chain: return "a dependency chain through memory";
    case Bound::calls: return "calls";
    case Bound::lock: return "atomic operations";
    case Bound::stall: return "a store and its reload";
    case Bound::cache: return "cache misses";
    default: return unit_name(bound.busiest);
  }
}

StepLatency step_latency(const Analysis& analysis, const CallCosts& calls) {
  return [&analysis, &calls](const Step& step, int slot) -> std::optional<float> {
    const Core& core = core_for(analysis.code.arch);
    const Effects& effects = analysis.effects[step.instruction];
    if (const auto call = calls.find(step.instruction); call != calls.end())
      return call->second.latency_from(slot, core);
    const Kind kind = analysis.code[step.instruction].op.kind;
    const bool is_vector_load = uses_vector_registers(kind);
    const float own = timing_of(analysis.code.arch, kind, effects).latency;
    if (slot == memory_slot) {
      if (step.stalls) return own + core.forwarding_stall;
      return own + (is_vector_load || step.picks_lane ? core.vector_forwarding_latency : core.forwarding_latency);
    }
    // A base register that is written back moves on without waiting for the access.
    if (effects.base_step != 0 && slot == effects.memory->reg.slot()) return 1;
    if (effects.address_reads.has(slot) && effects.loads)
      return own + (is_vector_load ? core.vector_load_latency : core.load_latency);
    return slot == effects.accumulator ? own / 2 : own;
  };
}

TurnCost price_turn(const Analysis& analysis, int loop, const Turn& path, const CallCosts& calls) {
  return TurnPricer(analysis, loop, path, calls).run();
}

}  // namespace jitgate
