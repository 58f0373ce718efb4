#include <algorithm>

#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

constexpr uint64_t rax = slot_bit(0);
constexpr uint64_t rdx = slot_bit(2);
constexpr uint64_t rcx_rsi_rdi = slot_bit(1) | slot_bit(6) | slot_bit(7);

int general_slot(const Operand& operand) {
  return operand.is(OperandKind::reg) && operand.reg.bank == Bank::general ? operand.reg.number : -1;
}

// What an addition or subtraction adds, if that is a constant.
std::optional<int64_t> constant_step(const Instruction& instruction, std::span<const Operand> operands) {
  if (!instruction.is(Kind::add) && !instruction.is(Kind::subtract)) return std::nullopt;
  const int64_t sign = instruction.is(Kind::add) ? 1 : -1;
  if (instruction.op.detail == counts_by_one) return sign;
  if (operands.size() != 2 || !operands[1].is(OperandKind::immediate)) return std::nullopt;
  return sign * sign_extend(operands[1].value, 4);
}

Affine affine_of(const Instruction& instruction, std::span<const Operand> operands) {
  if (instruction.op.detail == extends_rax) return {.result = 0, .first = 0};
  const int result = operands.empty() ? -1 : general_slot(operands[0]);
  if (result < 0) return {};
  if (const auto step = constant_step(instruction, operands))
    return {.result = result, .first = result, .constant = *step};
  if (operands.size() < 2) return {};
  const Operand& source = operands[1];
  const int from = general_slot(source);
  const Operand& last = operands.back();
  switch (instruction.op.kind) {
    case Kind::move:
      if (from >= 0 && source.reg.bytes >= 4) return {.result = result, .first = from};
      if (source.is(OperandKind::immediate) || source.is(OperandKind::address)) return {.result = result};
      break;
    case Kind::address_math: return {result, source.reg.slot(), source.index.slot(), 1, source.scale, source.value};
    case Kind::add:
    case Kind::subtract:
      if (from >= 0) return {result, result, from, 1, instruction.is(Kind::add) ? 1 : -1, 0};
      break;
    case Kind::shift:
      if (instruction.op.detail == shifts_left && source.is(OperandKind::immediate) && source.value < 16) {
        return {.result = result, .first = result, .first_scale = int64_t{1} << source.value};
      }
      break;
    case Kind::multiply:
      if (last.is(OperandKind::immediate) && (from >= 0 || operands.size() == 2)) {
        return {.result = result, .first = from >= 0 ? from : result, .first_scale = last.value};
      }
      break;
    default: break;
  }
  return {};
}

void add_registers(const Instruction& instruction, std::span<const Operand> operands, Effects& effects) {
  const Operation op = instruction.op;
  const bool implicit_result = op.detail == uses_rax_rdx && operands.size() <= 1;
  const bool has_result = !op.has(Operation::no_result) && !implicit_result;
  const bool overwrites = op.has(Operation::overwrites) || (instruction.is(Kind::multiply) && operands.size() == 3);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const uint64_t bits = slot_bit(operand.reg.slot()) | slot_bit(operand.index.slot());
    const bool is_register = operand.is(OperandKind::reg);
    const bool written = (i == 0 && has_result) || (i == 1 && op.detail == exchanges);
    if (is_register && written) effects.writes |= bits;
    if (!is_register || !written || !overwrites) effects.reads |= bits;
    if (operand.is(OperandKind::memory) && !instruction.is(Kind::address_math)) {
      effects.memory = &operand;
      effects.stores = written;
      effects.loads = !written || !overwrites;
    }
  }
  if (implicit_result || op.detail == extends_rax) {
    effects.reads |= rax;
    effects.writes |= implicit_result ? rax | rdx : rax;
  }
  if (op.detail == string_step) effects.writes |= rcx_rsi_rdi;
  // Zeroing by `xor r, r` does not depend on r.
  const bool same_sources =
      operands.size() >= 2 && effects.memory == nullptr && operands.back().reg == operands[operands.size() - 2].reg;
  if (same_sources && contains(instruction.mnemonic, "xor")) effects.reads = 0;
}

}  // namespace

Effects effects(const Code& code, const Instruction& instruction) {
  const auto operands = code.operands_of(instruction);
  Effects effects;
  add_registers(instruction, operands, effects);
  effects.affine = affine_of(instruction, operands);

  int vector_bytes = 0;
  int general_bytes = 0;
  bool broadcasts = false;
  for (const Operand& operand : operands) {
    broadcasts = broadcasts || (operand.has(Operand::decorates) && operand.text == "bcst");
    if (!operand.is(OperandKind::reg)) continue;
    if (operand.reg.is_vector()) vector_bytes = std::max<int>(vector_bytes, operand.reg.bytes);
    if (operand.reg.bank == Bank::general && general_bytes == 0) general_bytes = operand.reg.bytes;
    if (instruction.is(Kind::move) || instruction.is(Kind::vector_move)) effects.moved = operand.reg.slot();
  }
  if (instruction.op.kind >= Kind::vector_move) effects.vector_bits = vector_bytes * 8;
  if (effects.memory == nullptr) return effects;

  effects.memory_step = effects.stores ? constant_step(instruction, operands).value_or(0) : 0;
  if (effects.memory->bytes != 0) {
    effects.access_bytes = effects.memory->bytes;
  } else if (vector_bytes != 0 && !broadcasts) {
    effects.access_bytes = vector_access_bytes(instruction.mnemonic, instruction.op.kind, vector_bytes);
  } else {
    effects.access_bytes = broadcasts || instruction.op.detail == widens ? 4 : std::max(general_bytes, 1);
  }
  return effects;
}

}  // namespace jitgate::x86
