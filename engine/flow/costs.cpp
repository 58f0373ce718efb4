// Which instructions are checks, calls, allocations and so on: by the callee's name, or by shape where it has none.
#include <algorithm>

#include "engine/flow/analysis.h"
#include "normalize/model/helpers.h"

namespace jitgate {
namespace {

// The call of a block that does nothing else, apart from loading addresses or `most_moves` other values.
const Instruction* lone_call(const Code& code, const Block& block, int most_moves) {
  for (int index = block.begin; index < block.end; ++index) {
    const Instruction& instruction = code[index];
    if (instruction.is(Kind::call)) return &instruction;
    // ReadyToRun code on arm64 builds an address from its page and an offset.
    const bool adds_offset = instruction.is(Kind::add) && index > block.begin && code[index - 1].is(Kind::page_address);
    if (instruction.is(Kind::page_address) || adds_offset) continue;
    if (!instruction.is(Kind::move) || instruction.operand_count != 2) return nullptr;
    const Operand& source = code.operands_of(instruction)[1];
    const bool loads_target =
        source.is(OperandKind::address) || (code.arch == Arch::arm64 && source.is(OperandKind::memory));
    if (!loads_target && --most_moves < 0) return nullptr;
  }
  return nullptr;
}

Cost branch_cost(const Analysis& analysis, int index) {
  const Code& code = analysis.code;
  const Operation op = code[index].op;
  for (const int successor : analysis.graph.successors(analysis.graph.block_of[index])) {
    const Block& block = analysis.graph.blocks[past_jumps(analysis, successor)];
    const Instruction* const call = lone_call(code, block, 1);
    if (call == nullptr) continue;
    const Helper helper = helper_named(call->symbol);
    if (helper == Helper::range_failure || helper == Helper::range_throw) return Cost::check;
    // The test whether a class is initialised is what runs; the helper is called once.
    if (helper == Helper::static_base && code[block.end - 1].is(Kind::jump)) return Cost::helper;
    const bool has_shape = block.throws && (op.has(Operation::on_unsigned) || op.has(Operation::on_overflow));
    if (call->symbol.empty() && has_shape && lone_call(code, block, 0) != nullptr) return Cost::check;
  }
  return Cost::branch;
}

// Through a register that holds a fixed address, or that was loaded from one, a call is still direct.
bool is_indirect(const Analysis& analysis, int call) {
  const Code& code = analysis.code;
  if (code[call].operand_count == 0) return false;
  const Operand& target = code.operands_of(code[call])[0];
  int slot = target.reg.slot();
  if (slot < 0) return false;
  // An interface call goes through a fixed cell too, but the JIT prints it with a name after the register.
  if (target.is(OperandKind::memory) && !code[call].symbol.empty()) return true;
  for (int index = call - 1; index >= analysis.block_at(call).begin && index >= call - 8; --index) {
    if ((analysis.effects(index).writes & slot_bit(slot)) == 0) continue;
    const Operand& source = code.operands_of(code[index]).empty() ? target : code.operands_of(code[index]).back();
    if (source.is(OperandKind::address) || source.has(Operand::absolute)) return false;
    if (!source.is(OperandKind::memory) || source.value != 0) return true;
    slot = source.reg.slot();
  }
  return true;
}

Cost call_cost(const Analysis& analysis, int index) {
  const Code& code = analysis.code;
  if (code.target_of(code[index]) >= 0) return Cost::none;
  switch (helper_named(code[index].symbol)) {
    case Helper::none: return is_indirect(analysis, index) ? Cost::indirect_call : Cost::call;
    case Helper::allocation: return Cost::allocation;
    case Helper::static_base:
      return code[analysis.block_at(index).end - 1].is(Kind::jump) &&
                     lone_call(code, analysis.block_at(index), 1) != nullptr
                 ? Cost::none
                 : Cost::helper;
    case Helper::write_barrier:
    case Helper::cast:
    case Helper::array_store:
    case Helper::generic_lookup: return Cost::helper;
    default: return Cost::none;
  }
}

// An indexed access is to a buffer that the program put there, not a spill.
bool touches_frame_slot(const Analysis& analysis, const Instruction& instruction) {
  return !instruction.is(Kind::address_math) &&
         std::ranges::any_of(analysis.code.operands_of(instruction), [&](const Operand& o) {
           return o.is(OperandKind::memory) && !o.index && analysis.on_stack(o);
         });
}

}  // namespace

void find_frame(Analysis& analysis) {
  const Code& code = analysis.code;
  const Isa& isa = isa_for(code.arch);
  analysis.frame_registers = slot_bit(isa.stack_pointer);
  analysis.frame_bytes = 0;
  bool has_prolog = false;
  constexpr int longest_prolog = 20;
  for (int index = 0; index < std::min(code.size(), longest_prolog) && !code[index].transfers_control(); ++index) {
    const Instruction& instruction = code[index];
    if (instruction.is(Kind::push)) {
      analysis.frame_bytes += code.arch == Arch::x86 ? 4 : 8;
      has_prolog = true;
      continue;
    }
    const auto is_stack_pointer = [&](const Operand& operand) { return operand.reg.slot() == isa.stack_pointer; };
    if (std::ranges::none_of(code.operands_of(instruction), is_stack_pointer)) continue;
    has_prolog = true;
    const Effects effects = analysis.effects(index);
    const Affine& affine = effects.affine;
    if (affine.result == isa.frame_pointer && affine.first == isa.stack_pointer)
      analysis.frame_registers |= slot_bit(isa.frame_pointer);
    const int64_t step = affine.result == isa.stack_pointer ? affine.constant : effects.base_step;
    if (step < 0 && step > -(1 << 24)) analysis.frame_bytes -= static_cast<int>(step);
  }
  // In a snippet, only locals are addressed below the frame pointer.
  const auto is_local = [&](const Operand& o) {
    return o.is(OperandKind::memory) && o.reg.slot() == isa.frame_pointer && o.value < 0;
  };
  if (!has_prolog && std::ranges::any_of(code.operands, is_local))
    analysis.frame_registers |= slot_bit(isa.frame_pointer);
}

void note_costs(Analysis& analysis) {
  const Code& code = analysis.code;
  for (int index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    Cost& cost = analysis.notes[index].cost;
    if (instruction.is(Kind::branch)) {
      cost = branch_cost(analysis, index);
    } else if (instruction.is(Kind::call) || (instruction.is(Kind::jump) && code.target_of(instruction) < 0 &&
                                              analysis.block_at(index).edge_count == 0)) {
      cost = call_cost(analysis, index);
    } else if (instruction.op.has(Operation::divides)) {
      cost = Cost::divide;
    } else if (instruction.is(Kind::select)) {
      cost = Cost::select;
    } else if (analysis.block_at(index).loop >= 0 && touches_frame_slot(analysis, instruction)) {
      cost = Cost::stack;
    }
  }
}

}  // namespace jitgate
