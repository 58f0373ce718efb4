#include <algorithm>

#include "normalize/isa/arm64.h"

namespace jitgate::arm64 {
namespace {

int general_slot(const Operand& operand) {
  return operand.is(OperandKind::reg) && operand.reg.bank == Bank::general ? operand.reg.number : -1;
}

Affine affine_of(const Instruction& instruction, std::span<const Operand> operands) {
  const int result = operands.size() < 2 ? -1 : general_slot(operands[0]);
  if (result < 0) return {};
  const int first = general_slot(operands[1]);
  if (instruction.is(Kind::move) && instruction.op.detail == plain) {
    if (first >= 0 && is_one_of(instruction.mnemonic, {"mov", "sxtw", "uxtw"}))
      return {.result = result, .first = first};
    if (!operands[1].is(OperandKind::reg) || operands[1].reg.bank == Bank::zero) return {.result = result};
  }
  if (first < 0 || operands.size() < 3) return {};
  const Operand& second = operands[2];
  if (instruction.op.detail == shifts_left && second.is(OperandKind::immediate) && (second.value & ~15) == 0) {
    return {.result = result, .first = first, .first_scale = int64_t{1} << second.value};
  }
  if (!instruction.is(Kind::add) && !instruction.is(Kind::subtract)) return {};
  int64_t scale = instruction.is(Kind::add) ? 1 : -1;
  if (operands.size() > 3) {
    if (is_one_of(operands[3].text, {"lsr", "asr"})) return {};
    scale *= int64_t{1} << (operands[3].value & 15);
  }
  if (second.is(OperandKind::immediate)) {
    return {.result = result, .first = first, .constant = sign_extend(second.value, 4) * scale};
  }
  return general_slot(second) < 0 ? Affine{} : Affine{result, first, general_slot(second), 1, scale, 0};
}

int transfer_bytes(const Instruction& instruction, const Operand& operand) {
  if (operand.reg.is_vector()) {
    if (operand.reg.form != one_lane && !instruction.is(Kind::vector_broadcast)) return operand.reg.bytes;
    const size_t letter = operand.text.find_first_of("bhsd");
    return letter == npos ? 4 : 1 << Text("bhsd").find(operand.text[letter]);
  }
  if (instruction.mnemonic.ends_with("sw")) return 4;
  if (instruction.mnemonic.ends_with("b")) return 1;
  return instruction.mnemonic.ends_with("h") ? 2 : operand.reg.bytes;
}

void add_memory(const Instruction& instruction, std::span<const Operand> operands, size_t at, Effects& effects) {
  const Operand& memory = operands[at];
  effects.memory = &memory;
  effects.loads = instruction.op.detail != stores;
  effects.stores = instruction.op.detail != loads;
  effects.access_count = 0;
  for (const Operand& operand : operands.first(at)) {
    if (!operand.is(OperandKind::reg) || operand.reg.bank == Bank::mask) continue;
    effects.access_bytes = transfer_bytes(instruction, operand);
    ++effects.access_count;
    if (effects.loads) effects.writes |= slot_bit(operand.reg.slot());
    if (!effects.stores) effects.reads &= ~slot_bit(operand.reg.slot());
  }
  effects.reads |= slot_bit(memory.reg.slot()) | slot_bit(memory.index.slot());
  if (effects.access_count == 1) effects.moved = operands[0].reg.slot();
  const bool post_index = at + 1 < operands.size();
  if (post_index || memory.has(Operand::writes_back)) {
    effects.writes |= slot_bit(memory.reg.slot());
    effects.base_step = sign_extend(post_index ? operands[at + 1].value : memory.value, 4);
  }
}

}  // namespace

Effects effects(const Code& code, const Instruction& instruction) {
  const auto operands = code.operands_of(instruction);
  const Operation op = instruction.op;
  Effects effects;
  bool in_table = false;
  size_t memory_at = npos;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    if (operand.is(OperandKind::memory)) memory_at = i;
    if (!operand.is(OperandKind::reg)) continue;
    const bool written = i == 0 && !op.has(Operation::no_result);
    if (written) effects.writes |= slot_bit(operand.reg.slot());
    if (!written || !op.has(Operation::overwrites)) effects.reads |= slot_bit(operand.reg.slot());
    in_table = in_table || (op.detail == looks_up && operand.has(Operand::opens_list));
    if (op.kind >= Kind::vector_move && operand.reg.is_vector() && operand.reg.form != one_lane && !in_table) {
      const int bits = operand.reg.bank == Bank::scalable ? scalable_bits : operand.reg.bytes * 8;
      effects.vector_bits = std::max(effects.vector_bits, bits);
    }
    in_table = in_table && !operand.has(Operand::closes_list);
  }
  if (memory_at != npos && op.detail >= loads && op.detail <= updates_memory) {
    add_memory(instruction, operands, memory_at, effects);
  }
  effects.affine = affine_of(instruction, operands);
  return effects;
}

}  // namespace jitgate::arm64
