// How many bytes a loop advances in a turn:
//
//     vpaddd ymm0, ymm0, [rcx+rdx*4]      rdx grows by 8 and rcx by 0, so the address grows by 32
//     add    rdx, 8
//
// A first pass along the main path finds the variables that end a turn as their old value plus a constant. A second
// carries those steps through additions and shifts into each address. Spilled variables count like registers.
#include <algorithm>
#include <map>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

constexpr int registers = 32;
constexpr int64_t largest_step = 1 << 20;

struct Step {
  int index = 0;
  Effects effects;
  Affine flow;  // of registers and frame slots alike
  uint64_t clobbers = 0;
};

class StrideFinder {
 public:
  StrideFinder(const Analysis& analysis, int loop, const LoopFacts& facts) : analysis_(analysis) {
    for (const int index : facts.path) {
      const Block& block = analysis.graph.blocks[index];
      for (int at = block.begin; at < block.end; ++at) steps_.push_back(describe(at, block.loop != loop));
    }
  }

  void run(LoopFacts& facts) {
    find_inductions();
    for (const std::optional<int64_t>& growth : growth_) {
      facts.counts_by_one = facts.counts_by_one || std::abs(growth.value_or(0)) == 1;
    }
    // Keyed by bytes a turn and access size, then by whether it stores.
    std::map<std::pair<int64_t, int>, std::array<std::vector<int64_t>, 2>> streams;
    for (const Step& step : steps_) {
      const Effects& effects = step.effects;
      const std::optional<int64_t> stride = effects.memory == nullptr ? std::nullopt : growth_of(*effects.memory);
      if (stride && *stride != 0) {
        std::vector<int64_t>& offsets = streams[{std::abs(*stride), effects.access_bytes}][effects.stores ? 1 : 0];
        offsets.insert(offsets.end(), static_cast<size_t>(effects.access_count), effects.memory->value);
      }
      advance(step, stride == 0 && effects.loads && analysis_.code[step.index].is(Kind::move));
    }
    if (streams.empty()) return;
    const auto& [shape, accesses] = *streams.rbegin();
    facts.bytes_per_turn = static_cast<int>(shape.first);
    facts.access_bytes = shape.second;
    const auto count = static_cast<int>(std::max(accesses[0].size(), accesses[1].size()));
    const bool is_scalar = shape.second < 16;
    if (!(facts.counts_by_one && is_scalar))
      facts.unroll = std::clamp(facts.bytes_per_turn / std::max(1, shape.second), 1, std::max(1, count));
  }

 private:
  int variable_for(const Operand& memory) {
    return slots_.try_emplace({memory.reg.slot(), memory.value}, registers + static_cast<int>(slots_.size()))
        .first->second;
  }

  Step describe(int index, bool in_inner_loop) {
    Step step = {index, analysis_.effects(index)};
    Effects& effects = step.effects;
    const bool on_integers = std::max({effects.affine.result, effects.affine.first, effects.affine.second}) < registers;
    if (on_integers) step.flow = effects.affine;
    step.clobbers =
        effects.writes | (analysis_.code[index].is(Kind::call) ? isa_for(analysis_.code.arch).call_clobbers : 0);
    if (effects.memory != nullptr && analysis_.on_stack(*effects.memory) && !effects.memory->index) {
      const int slot = variable_for(*effects.memory);
      const bool moves_integer = effects.moved >= 0 && effects.moved < registers;
      if (moves_integer) step.flow = effects.stores ? Affine{slot, effects.moved} : Affine{effects.moved, slot};
      if (effects.memory_step != 0) step.flow = {.result = slot, .first = slot, .constant = effects.memory_step};
      effects.memory = nullptr;
    }
    if (effects.base_step != 0 && effects.memory != nullptr && effects.memory->reg.bank == Bank::general) {
      const int base = effects.memory->reg.slot();
      step.flow = {.result = base, .first = base, .constant = effects.base_step};
    }

    if (in_inner_loop) step = {.index = index, .clobbers = step.clobbers};
    return step;
  }

  void find_inductions() {
    struct Value {
      int origin = -1;
      int64_t offset = 0;
    };
    std::vector<Value> values(registers + slots_.size());
    for (size_t i = 0; i < values.size(); ++i) values[i].origin = static_cast<int>(i);
    for (const Step& step : steps_) {
      const Affine& flow = step.flow;
      Value result;
      if (flow.first >= 0 && flow.second < 0 && flow.first_scale == 1 && flow.constant < largest_step &&
          flow.constant > -largest_step) {
        result = {values[flow.first].origin, values[flow.first].offset + flow.constant};
      }
      for (int slot = 0; slot < registers && (step.clobbers >> slot) != 0; ++slot) {
        if ((step.clobbers & slot_bit(slot)) != 0) values[slot] = {};
      }
      if (flow.result >= 0) values[flow.result] = result;
    }
    for (size_t i = 0; i < values.size(); ++i) {
      growth_.push_back(values[i].origin == static_cast<int>(i) ? std::optional(values[i].offset) : std::nullopt);
    }
  }

  std::optional<int64_t> combine(int first, int64_t first_scale, int second, int64_t second_scale) const {
    const auto term = [&](int variable, int64_t scale) -> std::optional<int64_t> {
      if (variable < 0) return 0;
      const std::optional<int64_t> growth = growth_[variable];
      if (!growth || scale > largest_step || scale < -largest_step || std::abs(*growth) > largest_step)
        return std::nullopt;
      return *growth * scale;
    };
    const std::optional<int64_t> a = term(first, first_scale);
    const std::optional<int64_t> b = term(second, second_scale);
    return a && b && std::abs(*a + *b) <= largest_step ? std::optional(*a + *b) : std::nullopt;
  }

  std::optional<int64_t> growth_of(const Operand& memory) const {
    if (memory.reg.is_vector() || memory.index.is_vector()) return std::nullopt;
    return combine(memory.reg.slot(), 1, memory.index.slot(), memory.scale);
  }

  // What is loaded from a fixed address, such as an array from a field, is taken not to change.
  void advance(const Step& step, bool loads_invariant) {
    const Affine& flow = step.flow;
    const std::optional<int64_t> result = combine(flow.first, flow.first_scale, flow.second, flow.second_scale);
    for (int slot = 0; slot < registers && (step.clobbers >> slot) != 0; ++slot) {
      if ((step.clobbers & slot_bit(slot)) != 0)
        growth_[slot] = loads_invariant ? std::optional<int64_t>(0) : std::nullopt;
    }
    if (flow.result >= 0) growth_[flow.result] = result;
  }

  const Analysis& analysis_;
  std::vector<Step> steps_;
  std::map<std::pair<int, int64_t>, int> slots_;
  std::vector<std::optional<int64_t>> growth_;
};

}  // namespace

void measure_stride(const Analysis& analysis, int loop, LoopFacts& facts) {
  StrideFinder(analysis, loop, facts).run(facts);
}

}  // namespace jitgate
