// A turn costs the larger of two bounds: its busiest unit (the issue width is one), and the longest chain that it hands
// to the next turn.
//
//     vaddps ymm0, ymm0, [rdi]            two loads take 1 cycle, and the two additions 1, but
//     vaddps ymm0, ymm0, [rdi+0x20]       each waits 3 for the one before: 6 cycles, bound by the chain
//
// Calls, atomics and stalls overlap with no unit's work, so they come on top of the busiest. The cycles are then shared
// out among the instructions that make the bound, which is how a rule knows what its cause explains.
#include "engine/cost/bounds.h"

#include <algorithm>
#include <cmath>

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
    if (loop_ >= 0) busy(Unit::taken_jumps)[Expense::plain] += 1;
    take_busiest_unit();
    if (loop_ >= 0) take_chain_if_longer();
    return std::move(cost_);
  }

 private:
  PerExpense<float>& busy(Unit unit) { return busy_[static_cast<size_t>(unit)]; }

  void add_block(const Block& block) {
    Price& price = cost_.price;
    if (block.coin_flip) price.guessed_branches += std::sqrt(block.frequency);
    if (block.coin_flip && loop_ >= 0) price.coin_flips += block.frequency;
    for (int index = block.begin; index < block.end; ++index) {
      const Instruction& instruction = analysis_.code[index];
      const bool is_fused = fuses_with_next(analysis_, index);
      const Expense expense = analysis_.notes[index].expense;
      price.count[expense] += block.frequency;
      if (analysis_.is_call(index)) {
        add_call(calls_.at(index), block.frequency);
        continue;
      }
      // Which jumps a loop needs depends on its layout, and that on the profile.
      if (instruction.is(Kind::jump) && analysis_.code.target_of(instruction) >= 0) continue;
      const Timing timing = timing_of(analysis_.code.arch, instruction.op.kind, analysis_.effects[index]);
      for (const Use& use : std::span(timing.uses).first(timing.use_count)) {
        const bool is_left_to_branch = is_fused && (use.unit == Unit::issue || use.unit == Unit::integer);
        if (!is_left_to_branch) busy(use.unit)[expense] += use.cycles * block.frequency;
      }
    }
  }

  void add_call(const CallCost& call, float frequency) {
    busy(Unit::serial).add(call.price.cycles, frequency);
    call_cycles_ += call.price.total() * frequency;
    Price rest = call.price;
    rest.cycles = {};
    cost_.price.add(rest, frequency);
  }

  void add_rare_block(const Block& block) {
    float cycles = 0;
    for (int index = block.begin; index < block.end; ++index) {
      const Timing timing = timing_of(analysis_.code.arch, analysis_.code[index].op.kind, analysis_.effects[index]);
      cycles += analysis_.is_call(index)
                    ? calls_.at(index).price.total()
                    : std::ranges::max(std::span(timing.uses).first(timing.use_count), {}, &Use::cycles).cycles;
    }
    cost_.price.rare_cycles += cycles * std::min(0.5F, block.frequency / rare_frequency / 2);
  }

  void add_memory_delays() {
    bool walks_columns = false;
    for (const Step& step : path_.steps) {
      const Block& block = analysis_.block_at(step.instruction);
      const Expense expense = analysis_.notes[step.instruction].expense;
      if (step.stalls || step.picks_lane) {
        // A lane is forwarded, but only once the whole vector is in the store buffer.
        const float cycles =
            (step.stalls ? core_.forwarding_stall : core_.vector_forwarding_latency / 4) * block.frequency;
        busy(Unit::serial)[expense == Expense::stack ? expense : Expense::chain] += cycles;
        stall_cycles_ += cycles;
        delayed_.push_back(step.instruction);
      }
      const bool skips_lines = step.access == Access::strided || step.stride > longest_prefetched_stride;
      if (skips_lines && analysis_.graph.loops[loop_].parent >= 0 && analysis_.graph.is_innermost(loop_) &&
          !std::exchange(walks_columns, true)) {
        busy(Unit::serial)[Expense::cache] += core_.cache_line;
        delayed_.push_back(step.instruction);
      }
    }
  }

  void take_busiest_unit() {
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

  void take_chain_if_longer() {
    const Chain chain = carried_chain(path_, step_latency(analysis_, calls_));
    float length = 0;
    for (const Chain::Link& link : chain.links) length += link.cycles;
    if (chain.cycles <= cost_.price.total() || length <= 0) return;
    Price& price = cost_.price;
    price.cycles = {};
    cost_.critical.clear();
    cost_.bound = {Bound::chain};
    float saved_by_inlining = 0;
    for (const Chain::Link& link : chain.links) {
      const float cycles = link.cycles * chain.cycles / length;
      Expense expense = analysis_.notes[link.instruction].expense;
      if (expense == Expense::plain || expense == Expense::select) expense = Expense::chain;
      if (const auto found = calls_.find(link.instruction); expense == Expense::call && found != calls_.end()) {
        const CallCost& call = found->second;
        if (call.price.inlinable_cycles > 0)
          saved_by_inlining += call.callee == nullptr ? cycles : core_.call_overhead / 4;
        expense = Expense::callee;
      }
      price.cycles[expense] += cycles;
      if (link.through_memory) cost_.bound.kind = Bound::memory_chain;
      if (cycles > 0) cost_.critical.push_back(link.instruction);
    }
    if (2 * price.cycles[Expense::lock] > price.total()) cost_.bound.kind = Bound::lock;
    price.inlinable_cycles = saved_by_inlining;
    std::ranges::sort(cost_.critical);
    cost_.critical.resize(std::min(cost_.critical.size(), most_critical));
  }

  const Analysis& analysis_;
  const Core& core_;
  int loop_;
  const Turn& path_;
  const CallCosts& calls_;
  TurnCost cost_;
  std::array<PerExpense<float>, unit_count> busy_{};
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
