// Which instructions are checks, calls, allocations and so on: by the callee's name, or by shape where it has none.
#include <algorithm>

#include "engine/flow/analysis.h"
#include "normalize/model/helpers.h"

namespace jitgate {
namespace {

// The call of a block that does nothing else, apart from loading addresses or `most_moves` other values.
const Instruction* lone_call(const Code& code, const Block& block, int most_moves) {
  bool has_address = false;
  for (int index = block.begin; index < block.end; ++index) {
    const Instruction& instruction = code[index];
    if (instruction.is(Kind::call)) return &instruction;
    // ReadyToRun code builds an address from its page and an offset.
    const bool adds_offset = instruction.is(Kind::add) && index > block.begin && code[index - 1].is(Kind::page_address);
    has_address = has_address || instruction.is(Kind::page_address);
    if (instruction.is(Kind::page_address) || adds_offset) continue;
    if (!instruction.is(Kind::move) || instruction.operand_count != 2) return nullptr;
    const Operand& source = code.operands_of(instruction)[1];
    has_address = has_address || source.is(OperandKind::address);
    const bool loads_target = source.is(OperandKind::address) || (has_address && source.is(OperandKind::memory));
    if (!loads_target && --most_moves < 0) return nullptr;
  }
  return nullptr;
}

Expense branch_expense(const Analysis& analysis, int index) {
  const Code& code = analysis.code;
  const Operation op = code[index].op;
  // What an excerpt leaves out behind an unsigned comparison is nearly always the throw.
  if (code[index].leaves_excerpt() && (op.has(Operation::on_unsigned) || op.has(Operation::on_overflow)))
    return Expense::check;
  for (const int successor : analysis.graph.successors(analysis.graph.block_of[index])) {
    const Block& block = analysis.graph.blocks[past_jumps(analysis, successor)];
    const Instruction* const call = lone_call(code, block, 1);
    if (call == nullptr) continue;
    const Helper helper = helper_named(call->symbol);
    if (helper == Helper::range_failure || helper == Helper::range_throw) return Expense::check;
    // The test whether a class is initialised is what runs; the helper is called once.
    if (helper == Helper::static_base && code[block.end - 1].is(Kind::jump)) return Expense::helper;
    const bool has_shape = block.throws && (op.has(Operation::on_unsigned) || op.has(Operation::on_overflow));
    if (call->symbol.empty() && has_shape && lone_call(code, block, 0) != nullptr) return Expense::check;
  }
  return Expense::branch;
}

// Through a register that holds a fixed address, or that was loaded from one, a call is still direct.
bool is_indirect(const Analysis& analysis, int call) {
  const Code& code = analysis.code;
  if (code[call].operand_count == 0) return false;
  const Operand* source = code.operands_of(code[call]).data();
  if (!is_general_slot(source->reg.slot())) return false;
  // An interface call goes through a fixed cell too, but in a register of its own.
  if (source->is(OperandKind::memory) && !code[call].symbol.empty() &&
      source->reg.slot() == isa_for(code.arch).interface_cell)
    return true;
  constexpr int most_loads = 3;  // a page, a cell in it, and the code that the cell points to
  for (int at = call, loads = 0; loads < most_loads && is_general_slot(source->reg.slot()); ++loads) {
    at = analysis.definitions.before(analysis, at, source->reg.slot());
    if (at < 0 || code[at].operand_count == 0) return true;
    source = &code.operands_of(code[at]).back();
    if (source->is(OperandKind::address) || source->has(Operand::absolute)) return false;
    if (!source->is(OperandKind::memory) || source->value != 0) return true;
  }
  return true;
}

void note_call(Analysis& analysis, int index) {
  Note& note = analysis.notes[index];
  const Helper helper = helper_named(analysis.code[index].symbol);
  const bool is_certain_throw = !analysis.block_at(index).throws || analysis.graph.blocks[0].throws;
  if ((never_returns(helper) && !is_certain_throw) || helper == Helper::bookkeeping) return;
  note.calls = true;
  if (helper == Helper::none) {
    note.expense = note.callee != nullptr && note.callee->has(KnownCallee::locks) ? Expense::lock : Expense::call;
    note.indirect = is_indirect(analysis, index);
  } else {
    note.expense = helper == Helper::allocation ? Expense::allocation : Expense::helper;
  }
}

// A call within the method runs a `finally`.
bool leaves_method(const Analysis& analysis, int index) {
  const Instruction& instruction = analysis.code[index];
  return analysis.code.target_of(instruction) < 0 && !instruction.leaves_excerpt() &&
         (instruction.is(Kind::call) || (instruction.is(Kind::jump) && analysis.block_at(index).edge_count == 0));
}

// An indexed access is to a buffer that the program put there, not a spill.
bool touches_frame_slot(const Analysis& analysis, const Effects& effects) {
  return effects.memory != nullptr && !effects.memory->index && analysis.on_stack(*effects.memory);
}

}  // namespace

void find_frame(Analysis& analysis) {
  const Code& code = analysis.code;
  const Isa& isa = isa_for(code.arch);
  analysis.frame_registers = Slots::of(isa.stack_pointer);
  analysis.frame_bytes = 0;
  bool has_prolog = false;
  constexpr int longest_prolog = 20;
  for (int index = 0; index < std::min(code.size(), longest_prolog) && !code[index].transfers_control(); ++index) {
    const Effects& effects = analysis.effects[index];
    if (!effects.reads.has(isa.stack_pointer)) continue;
    has_prolog = true;
    if (code[index].is(Kind::push)) analysis.frame_bytes += pointer_bytes(code.arch);
    const Affine& affine = effects.affine;
    if (affine.result == isa.frame_pointer && affine.first == isa.stack_pointer)
      analysis.frame_registers.add(isa.frame_pointer);
    const int64_t step = affine.result == isa.stack_pointer ? affine.constant : effects.base_step;
    if (step < 0 && step > -(1 << 24)) analysis.frame_bytes -= static_cast<int>(step);
  }
  // In a snippet, only locals are addressed below the frame pointer.
  const auto is_local = [&](const Operand& o) {
    return o.is(OperandKind::memory) && o.reg.slot() == isa.frame_pointer && o.value < 0;
  };
  if (!has_prolog && std::ranges::any_of(code.operands, is_local)) analysis.frame_registers.add(isa.frame_pointer);
}

void note_expenses(Analysis& analysis) {
  const Code& code = analysis.code;
  for (int index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    const Effects& effects = analysis.effects[index];
    Expense& expense = analysis.notes[index].expense;
    if (instruction.is(Kind::branch)) {
      expense = branch_expense(analysis, index);
    } else if (leaves_method(analysis, index)) {
      note_call(analysis, index);
    } else if (effects.timing == TimingClass::atomic || effects.timing == TimingClass::fence) {
      expense = Expense::lock;
    } else if (instruction.op.has(Operation::divides)) {
      expense = Expense::divide;
    } else if (instruction.is(Kind::select) || instruction.is(Kind::set_flag)) {
      expense = Expense::select;
    } else if (touches_frame_slot(analysis, effects)) {
      expense = Expense::stack;
    }
  }
}

}  // namespace jitgate
