// Def-use and induction along the usual path, found by running it on made-up numbers:
//
//     vpaddd ymm0, ymm0, [rcx+rdx*4]      rcx and rdx start as large random numbers, so the address is another, but
//     add    rdx, 8                       it is 32 more in each iteration: a stream. ymm0 waits for its last value
//
// Affine instructions are computed. Any other result is a hash of its inputs, so it stays fixed exactly when they do.
// Loads see earlier stores, so a spilled counter counts like a register, and a chain through memory shows as one.
#include "engine/flow/turn.h"

#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

// Three differences between four iterations tell a constant step from a first iteration that differs, and from chance.
constexpr int traced_turns = 4;
// Steps and counts past these are made-up numbers, not constants of the code.
constexpr int64_t largest_step = 1 << 20;
constexpr int64_t largest_count = 1 << 24;
// About as many stores as a core holds before they reach its cache.
constexpr size_t remembered_stores = 32;

using History = std::array<uint64_t, traced_turns>;

std::optional<int64_t> steady_step(const History& values) {
  const uint64_t step = values[3] - values[2];
  return values[2] - values[1] == step ? std::optional(static_cast<int64_t>(step)) : std::nullopt;
}

bool is_small(int64_t value, int64_t limit) { return value >= -limit && value <= limit; }

bool may_take_floats(Text callee) {
  return !contains(callee, '(') || contains_any(after(callee, "("), {"loat", "ouble", "Single", "Vector"});
}

struct PathEntry {
  int instruction = -1;  // -1 for an inner loop
  Slots clobbers;
};

std::vector<PathEntry> usual_path(const Analysis& analysis, int loop) {
  const Graph& graph = analysis.graph;
  std::vector<PathEntry> path;
  if (graph.size() == 0) return path;
  constexpr size_t typical_length = 64;
  path.reserve(typical_length);
  for (int index = loop < 0 ? 0 : graph.loops[loop].header, next = -1; index >= 0; index = next) {
    const Block& block = graph.blocks[index];
    if (block.loop == loop) {
      for (int at = block.begin; at < block.end; ++at) path.push_back({.instruction = at});
      next = block.usual_successor;
    } else {
      int inner = block.loop;
      while (graph.loops[inner].parent != loop) inner = graph.loops[inner].parent;
      path.push_back({.clobbers = analysis.definitions.written_in(inner)});
      next = graph.loops[inner].usual_exit;
    }
    if (next >= 0 && (!graph.is_forward(index, next) || !graph.encloses(loop, next))) break;
  }
  return path;
}

class Tracer {
 public:
  Tracer(const Analysis& analysis, int loop)
      : analysis_(analysis), isa_(isa_for(analysis.code.arch)), loop_(loop), path_(usual_path(analysis, loop)) {
    for (int slot = 0; slot < slot_count; ++slot) values_[slot] = made_up(slot, 0);
    writers_.fill(-1);
    turn_.steps.reserve(path_.size());
    Slots read;
    for (const PathEntry& entry : path_) {
      if (entry.instruction < 0) continue;
      turn_.steps.push_back({.instruction = entry.instruction});
      read |= analysis.effects[entry.instruction].reads;
    }
    if (loop < 0) return;
    addresses_.resize(turn_.steps.size());
    tested_.resize(turn_.steps.size());
    (read & general_registers).for_each([&](int slot) {
      if (const auto constant = constant_on_entry(analysis, loop, slot))
        values_[slot] = static_cast<uint64_t>(*constant);
    });
  }

  Turn run() {
    const int turns = loop_ < 0 ? 1 : traced_turns;
    for (turn_number_ = 0; turn_number_ < turns; ++turn_number_) {
      is_last_turn_ = turn_number_ + 1 == turns;
      for (int slot = 0; slot < general_slots; ++slot) at_header_[slot][turn_number_] = values_[slot];
      int step = 0;
      for (const PathEntry& entry : path_) {
        if (entry.instruction < 0) {
          clobber(entry.clobbers);
        } else {
          execute(step++);
        }
      }
    }
    if (loop_ >= 0) {
      classify_accesses();
      find_inductions();
      read_exits();
    }
    return std::move(turn_);
  }

 private:
  struct Store {
    uint64_t address;
    uint64_t value;
    int bytes;
    int writer;
  };

  // Not linear in either argument, or successive numbers would look like a steady step.
  static uint64_t made_up(uint64_t a, uint64_t b) {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const uint64_t spread = (a + (b << 40) + b + 1) * golden_ratio;
    return (spread ^ (spread >> 29)) * golden_ratio;
  }

  uint64_t value_of(int slot) const { return slot < 0 ? 0 : values_[slot]; }

  uint64_t evaluate(const Affine& affine) const {
    return value_of(affine.first) * static_cast<uint64_t>(affine.first_scale) *
               (affine.factor < 0 ? 1 : values_[affine.factor]) +
           value_of(affine.second) * static_cast<uint64_t>(affine.second_scale) +
           static_cast<uint64_t>(affine.constant);
  }

  void clobber(Slots slots) {
    slots.for_each([&](int slot) {
      values_[slot] = made_up(++clobber_count_, 1);
      writers_[slot] = -1;
    });
    written_ |= slots;
  }

  void depend(Step& step, int writer, int slot) const {
    const int steps = static_cast<int>(turn_.steps.size());
    if (!is_last_turn_ || writer < 0 || step.dependency_count == step.dependencies.size()) return;
    step.dependencies[step.dependency_count++] = {writer % steps, static_cast<uint8_t>(turn_number_ - writer / steps),
                                                  static_cast<uint8_t>(slot)};
  }

  uint64_t address_of(const Operand& memory, int instruction) const {
    // The scrubber has taken the address of a static away, so each instruction gets one of its own.
    const uint64_t start = memory.is_constant_memory() || memory.has(Operand::cut) ? made_up(instruction, 2) : 0;
    return start + value_of(memory.reg.slot()) + value_of(memory.index.slot()) * memory.scale +
           static_cast<uint64_t>(memory.value);
  }

  uint64_t load(Step& step, const Effects& effects, uint64_t address) {
    const int bytes = effects.access_bytes * effects.access_count;
    const Operand& memory = *effects.memory;
    const uint64_t unindexed = address - value_of(memory.index.slot()) * memory.scale;
    for (auto store = stores_.rbegin(); store != stores_.rend(); ++store) {
      const auto offset = static_cast<int64_t>(address - store->address);
      const bool overlaps = offset > -bytes && offset < store->bytes;
      const bool picks_lane =
          memory.index && unindexed == store->address && store->bytes >= 16 && bytes < 16 &&
          analysis_.on_stack(*analysis_.effects[turn_.steps[store->writer % turn_.steps.size()].instruction].memory);
      if (!overlaps && !picks_lane) continue;
      depend(step, store->writer, memory_slot);
      step.picks_lane = picks_lane;
      step.stalls = !picks_lane && (offset < 0 || offset + bytes > store->bytes);
      return offset == 0 && !picks_lane ? store->value : made_up(store->value, address);
    }
    step.picks_lane = step.stalls = false;
    return made_up(address, 3);
  }

  void store(const Effects& effects, uint64_t address, uint64_t value, int writer) {
    if (stores_.size() == remembered_stores) stores_.erase(stores_.begin());
    stores_.push_back({address, value, effects.access_bytes * effects.access_count, writer});
  }

  void execute(int step_number) {
    Step& step = turn_.steps[step_number];
    const Effects& effects = analysis_.effects[step.instruction];
    const int writer = turn_number_ * static_cast<int>(turn_.steps.size()) + step_number;
    const bool calls = analysis_.is_call(step.instruction);

    uint64_t inputs = made_up(step.instruction, 4);
    Slots reads = effects.reads;
    if (calls) {
      const Slots arguments = written_since_call_ & analysis_.convention->argument_slots;
      reads |= may_take_floats(analysis_.code[step.instruction].symbol) ? arguments : arguments & general_registers;
    }
    reads.for_each([&](int slot) {
      inputs = mix_hash(inputs, values_[slot]);
      depend(step, writers_[slot], slot);
    });
    step.reads_from_entry = (calls ? analysis_.convention->argument_slots : reads).without(written_);
    const uint64_t address = effects.memory == nullptr ? 0 : address_of(*effects.memory, step.instruction);
    if (effects.loads) inputs = mix_hash(inputs, values_[memory_slot] = load(step, effects, address));

    const Affine& affine = effects.affine;
    const uint64_t result = affine.result >= 0 ? evaluate(affine) : inputs;
    if (loop_ >= 0) {
      addresses_[step_number][turn_number_] = address;
      tested_[step_number][turn_number_] = affine.result == flags_slot ? result : values_[flags_slot];
    }
    const int base = effects.base_step == 0 ? -1 : effects.memory->reg.slot();
    effects.writes.for_each([&](int slot) {
      if (slot == base) {
        values_[slot] += static_cast<uint64_t>(effects.base_step);
      } else {
        values_[slot] =
            slot == affine.result || all_flags.has(slot) ? result : mix_hash(inputs, static_cast<uint64_t>(slot));
      }
      writers_[slot] = writer;
    });
    if (effects.stores) store(effects, address, affine.result == memory_slot ? result : inputs, writer);
    written_ |= effects.writes;
    written_since_call_ |= effects.writes;
    if (!calls) return;
    // Any other register that is read again without being written is one that this callee is known to keep.
    clobber(isa_.call_results);
    written_ |= isa_.call_clobbers;
    isa_.call_results.for_each([&](int slot) { writers_[slot] = writer; });
    written_since_call_ = isa_.call_results & vector_registers;
  }

  void classify_accesses() {
    for (size_t i = 0; i < turn_.steps.size(); ++i) {
      Step& step = turn_.steps[i];
      if (analysis_.effects[step.instruction].memory == nullptr) continue;
      const std::optional<int64_t> stride = steady_step(addresses_[i]);
      if (!stride) {
        step.access = Access::scattered;
      } else if (*stride == 0) {
        step.access = Access::fixed;
      } else if (is_small(*stride, largest_step)) {
        step.access = Access::stream;
        step.stride = static_cast<int>(std::abs(*stride));
      } else {
        step.access = Access::strided;
      }
    }
  }

  void find_inductions() {
    for (int slot = 0; slot < general_slots; ++slot) {
      const int64_t step = steady_step(at_header_[slot]).value_or(0);
      if (step != 0) turn_.inductions.add(slot);
      turn_.has_unit_induction = turn_.has_unit_induction || step == 1 || step == -1;
    }
  }

  void read_exits() {
    const Graph& graph = analysis_.graph;
    Exits& exits = turn_.exits;
    bool ends_at_once = false;
    for (size_t i = 0; i < turn_.steps.size(); ++i) {
      const Step& step = turn_.steps[i];
      const auto leaves = [&](int next) { return !graph.encloses(loop_, next) && !graph.blocks[next].throws; };
      if (!analysis_.code[step.instruction].is(Kind::branch) ||
          std::ranges::none_of(graph.successors(graph.block_of[step.instruction]), leaves))
        continue;
      exits.tested |= tested_slots(analysis_, step.instruction);
      const std::optional<int64_t> change = steady_step(tested_[i]);
      exits.early = exits.early || !change;
      const bool leaves_by_jump = !leaves(graph.successors(graph.block_of[step.instruction])[0]);
      if (!change && analysis_.block_at(step.instruction).frequency == 1 &&
          compares_with_constant(analysis_, step.instruction) &&
          analysis_.code[step.instruction].op.has(leaves_by_jump ? Operation::on_unequal : Operation::on_equal))
        exits.on_any_other_value = true;
      if (change.value_or(0) == 0) continue;
      const auto distance = static_cast<int64_t>(tested_[i][0]);
      const bool is_constant = is_small(*change, largest_step);
      const bool has_constant_end = is_constant && is_small(distance, largest_count);
      if (has_constant_end && distance != 0 && (distance > 0) == (*change > 0)) {
        ends_at_once = true;
        continue;
      }
      exits.counted = true;
      if (is_constant)
        exits.count_step = std::min(exits.count_step.value_or(INT32_MAX), static_cast<int>(std::abs(*change)));
      if (has_constant_end)
        exits.turns = std::min(exits.turns.value_or(INT32_MAX), static_cast<int>(std::abs(distance / *change)) + 1);
    }
    // A lone count that is already past its end after one iteration.
    if (ends_at_once && !exits.counted) exits.turns = 1;
  }

  const Analysis& analysis_;
  const Isa& isa_;
  int loop_;
  std::vector<PathEntry> path_;
  Turn turn_;
  int turn_number_ = 0;
  bool is_last_turn_ = false;
  uint64_t clobber_count_ = 0;
  std::array<uint64_t, slot_count> values_{};
  std::array<int, slot_count> writers_{};  // steps, counted through all iterations
  Slots written_;
  Slots written_since_call_;
  std::vector<Store> stores_;
  std::array<History, general_slots> at_header_{};
  std::vector<History> addresses_;
  std::vector<History> tested_;
};

}  // namespace

bool may_reload_stores(const Analysis& analysis) {
  // By the 8-byte word of the frame, folded: the fewest bytes that a store wrote there.
  std::array<int, 64> narrowest{};
  for (const Effects& effects : analysis.effects) {
    if (effects.memory == nullptr || !analysis.on_stack(*effects.memory)) continue;
    int& bytes = narrowest[static_cast<uint64_t>(effects.memory->value) / 8 % narrowest.size()];
    const int accessed = effects.access_bytes * effects.access_count;
    if (effects.loads && (effects.memory->index || (bytes != 0 && bytes < accessed))) return true;
    if (effects.stores && (bytes == 0 || accessed < bytes)) bytes = accessed;
  }
  return false;
}

Turn list_turn(const Analysis& analysis, int loop) {
  const std::vector<PathEntry> path = usual_path(analysis, loop);
  Turn turn;
  turn.steps.reserve(path.size());
  for (const PathEntry& entry : path) {
    if (entry.instruction >= 0) turn.steps.push_back({.instruction = entry.instruction});
  }
  return turn;
}

Turn trace_turn(const Analysis& analysis, int loop) { return Tracer(analysis, loop).run(); }

}  // namespace jitgate
