#include <algorithm>

#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

constexpr int rax = 0;
constexpr int rcx = 1;
constexpr int rdx = 2;
constexpr int rsp = 4;
constexpr int rsi = 6;
constexpr int rdi = 7;

// What the operands show beyond their own registers.
struct Shape {
  int vector_bytes = 0;
  int general_bytes = 0;
  int plain_operands = 0;  // without decorations
  int mask = -1;
  bool zeroes_masked_lanes = false;
  bool broadcasts = false;
  bool keeps_flags = false;
};

Shape shape_of(std::span<const Operand> operands) {
  Shape shape;
  for (const Operand& operand : operands) {
    if (operand.has(Operand::decorates)) {
      if (operand.is(OperandKind::reg)) shape.mask = operand.reg.slot();
      shape.zeroes_masked_lanes = shape.zeroes_masked_lanes || operand.text == "z";
      shape.broadcasts = shape.broadcasts || operand.text == "bcst";
      shape.keeps_flags = shape.keeps_flags || operand.text == "nf";
      continue;
    }
    ++shape.plain_operands;
    if (!operand.is(OperandKind::reg)) continue;
    if (operand.reg.is_vector()) shape.vector_bytes = std::max<int>(shape.vector_bytes, operand.reg.bytes);
    if (operand.reg.bank == Bank::general && shape.general_bytes == 0) shape.general_bytes = operand.reg.bytes;
  }
  return shape;
}

// APX lets an integer instruction name its result apart from its sources, in one operand more than usual.
bool has_separate_result(const Instruction& instruction, const Shape& shape) {
  const Operation op = instruction.op;
  if (!op.has(Operation::known) || op.has(Operation::overwrites) || op.has(Operation::no_result)) return false;
  const bool is_unary = op.detail == counts_by_one || op.detail == negates || instruction.mnemonic == "not";
  const bool has_third_source = op.timing == TimingClass::bit_scatter && !op.has(Operation::reads_carry);
  return shape.plain_operands == (is_unary ? 2 : 3) + (has_third_source ? 1 : 0);
}

int value_slot(const Operand& operand) {
  if (operand.is(OperandKind::memory)) return memory_slot;
  return operand.reg.bytes >= 4 ? general_slot(operand) : -1;
}

// `first` plus or minus `second`, which may be an immediate.
Affine sum_of(int result, int first, const Operand& second, int64_t sign) {
  if (second.is(OperandKind::immediate))
    return {.result = result, .first = first, .constant = sign * sign_extend(second.value, 4)};
  return value_slot(second) < 0
             ? Affine{}
             : Affine{.result = result, .first = first, .second = value_slot(second), .second_scale = sign};
}

Affine affine_of(const Instruction& instruction, std::span<const Operand> operands) {
  const Operation op = instruction.op;
  if (op.detail == extends_rax) return {.result = rax, .first = rax};
  const int result = operands.empty() ? -1 : value_slot(operands[0]);
  if (result < 0) return {};
  const int64_t sign = instruction.is(Kind::add) ? 1 : -1;
  if (op.detail == counts_by_one) return {.result = result, .first = result, .constant = sign};
  if (op.detail == negates) return {.result = result, .first = result, .first_scale = -1};
  if (operands.size() < 2) return {};
  const Operand& source = operands[1];
  const int from = value_slot(source);
  const Operand& last = operands.back();
  switch (op.kind) {
    case Kind::move:
      if (source.is(OperandKind::immediate)) return {.result = result, .constant = source.value};
      return from < 0 ? Affine{} : Affine{.result = result, .first = from};
    case Kind::address_math:
      if (!source.is(OperandKind::memory) || source.is_constant_memory()) return {};
      return {.result = result,
              .first = general_slot(register_operand(source.reg)),
              .second = general_slot(register_operand(source.index)),
              .second_scale = source.scale,
              .constant = source.value};
    case Kind::add:
    case Kind::subtract: return sum_of(result, result, source, sign);
    case Kind::compare: return sum_of(flags_slot, result, source, -1);
    case Kind::logic:
      if (from != result || operands.size() != 2) return {};
      if (op.has(Operation::ignores_equal_sources)) return {.result = result};
      return op.has(Operation::no_result) ? Affine{.result = flags_slot, .first = result} : Affine{};
    case Kind::shift:
      if (op.detail != shifts_left || !source.is(OperandKind::immediate) || (source.value & ~15) != 0) return {};
      return {.result = result, .first = result, .first_scale = int64_t{1} << source.value};
    case Kind::multiply:
      if (op.detail != uses_rax_rdx) return {};
      if (last.is(OperandKind::immediate))
        return {.result = result, .first = from >= 0 ? from : result, .first_scale = last.value};
      return from < 0 ? Affine{} : Affine{.result = result, .first = result, .factor = from};
    default: return {};
  }
}

Affine affine_with_separate_result(const Instruction& instruction, std::span<const Operand> operands) {
  Affine affine = affine_of(instruction, operands.subspan(1));
  if (affine.result >= 0) affine.result = value_slot(operands[0]);
  return affine;
}

bool keeps_part_of_result(const Instruction& instruction, std::span<const Operand> operands, const Shape& shape) {
  const Operation op = instruction.op;
  if (operands[0].is(OperandKind::memory)) return !op.has(Operation::overwrites) && !uses_vector_registers(op.kind);
  if (has_separate_result(instruction, shape)) return false;
  const bool merges_masked_lanes =
      shape.mask >= 0 && !shape.zeroes_masked_lanes && operands[0].reg.is_vector() && op.detail != blends_by_mask;
  // Between two registers, SSE's `movss` and `movsd` replace one lane.
  const bool moves_one_lane = instruction.is(Kind::scalar_float) && op.timing == TimingClass::none &&
                              operands.size() == 2 && operands[1].is(OperandKind::reg);
  return !op.has(Operation::overwrites) || merges_masked_lanes || moves_one_lane;
}

void add_operands(const Instruction& instruction, std::span<const Operand> operands, const Shape& shape,
                  Effects& effects) {
  if (operands.empty()) return;
  const Operation op = instruction.op;
  const bool has_result = !op.has(Operation::no_result) && (op.detail != uses_rax_rdx || shape.plain_operands > 1);
  const bool has_second_result = op.detail == exchanges || op.detail == multiplies_by_rdx || instruction.is(Kind::pop);
  const bool reads_results = keeps_part_of_result(instruction, operands, shape);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const bool written = (i == 0 && has_result) || (i == 1 && has_second_result);
    const bool read = !written || reads_results;
    if (operand.is(OperandKind::reg)) {
      if (written) effects.writes.add(operand.reg.slot());
      if (read) effects.reads.add(operand.reg.slot());
    } else if (operand.is(OperandKind::memory)) {
      const Slots address = Slots::of(operand.reg.slot()) | Slots::of(operand.index.slot());
      effects.reads |= address;
      if (instruction.is(Kind::address_math)) continue;
      effects.address_reads = address;
      effects.memory = &operand;
      effects.stores = written;
      effects.loads = read;
    }
  }
}

void add_implied_registers(const Instruction& instruction, std::span<const Operand> operands, const Shape& shape,
                           Effects& effects) {
  const auto update = [&](Slots slots) {
    effects.reads |= slots;
    effects.writes |= slots;
  };
  switch (instruction.op.detail) {
    case uses_rax_rdx:
      if (shape.plain_operands > 1) break;
      update(Slots::of(rax));
      // With a byte, both halves of the result fit in ax.
      if (shape.general_bytes == 1 || (effects.memory != nullptr && effects.memory->bytes == 1)) break;
      effects.writes.add(rdx);
      if (instruction.is(Kind::divide)) effects.reads.add(rdx);
      break;
    case extends_into_rdx:
      effects.reads.add(rax);
      effects.writes.add(rdx);
      break;
    case extends_rax:
    case compares_and_exchanges: update(Slots::of(rax)); break;
    case multiplies_by_rdx: effects.reads.add(rdx); break;
    case copies_string: update(Slots::of(rsi)); break;
    case fills_string: effects.reads.add(rax); break;
    case reads_xmm0: effects.reads.add(first_vector_slot); break;
    case stores_at_rdi: effects.reads.add(rdi); break;
    case gathers:
      if (!operands.empty()) effects.writes.add(shape.mask >= 0 ? shape.mask : operands.back().reg.slot());
      break;
    default: break;
  }
  if (is_string_step(instruction.op)) update(Slots::of(rdi) | Slots::of(instruction.prefix == no_prefix ? -1 : rcx));
  if (instruction.is(Kind::push) || instruction.is(Kind::pop)) update(Slots::of(rsp));
}

int access_bytes_of(const Instruction& instruction, const Operand& memory, const Shape& shape) {
  if (memory.bytes != 0) return memory.bytes;
  if (shape.broadcasts) return broadcast_bytes(instruction.mnemonic);
  if (shape.vector_bytes != 0 || instruction.is(Kind::scalar_float) || instruction.mnemonic.starts_with("kmov"))
    return vector_access_bytes(instruction.mnemonic, instruction.op.kind, shape.vector_bytes);
  if (instruction.transfers_control()) return 8;
  return instruction.op.detail == widens ? 4 : std::max(shape.general_bytes, 1);
}

TimingClass timing_of(const Instruction& instruction, std::span<const Operand> operands, const Shape& shape,
                      const Effects& effects) {
  const Operation op = instruction.op;
  // An exchange with memory locks without being told to.
  const bool exchanges_memory = op.detail == exchanges && effects.stores && !op.has(Operation::sets_flags);
  if (instruction.prefix == lock || exchanges_memory) return TimingClass::atomic;
  if (is_string_step(op) && instruction.prefix != no_prefix) return TimingClass::block_operation;
  if (op.timing == TimingClass::divide && std::max(shape.general_bytes, effects.access_bytes) == 8)
    return TimingClass::long_divide;
  if (op.timing == TimingClass::multiply && operands.size() == 1) return TimingClass::wide_multiply;
  if (effects.stores && op.timing == TimingClass::compress) return TimingClass::compress_store;
  if (effects.stores && shape.plain_operands == 3 && operands[1].reg.is_vector() && operands[2].reg.is_vector())
    return TimingClass::masked_store;
  const bool only_transfers = instruction.is(Kind::move) || instruction.is(Kind::vector_broadcast) ||
                              (instruction.is(Kind::vector_transfer) && shape.plain_operands == 2);
  if (only_transfers && effects.memory != nullptr) return TimingClass::none;
  // Within 128 bits, nothing crosses a lane.
  if (instruction.is(Kind::vector_broadcast) && shape.vector_bytes == 16 && shape.general_bytes == 0)
    return TimingClass::shuffle;
  const bool writes_mask = !operands.empty() && operands[0].reg.bank == Bank::mask && shape.vector_bytes != 0;
  return writes_mask ? TimingClass::make_mask : op.timing;
}

}  // namespace

Effects effects(const Code& code, const Instruction& instruction) {
  const auto operands = code.operands_of(instruction);
  const Operation op = instruction.op;
  const Shape shape = shape_of(operands);
  Effects effects;
  add_operands(instruction, operands, shape, effects);
  add_implied_registers(instruction, operands, shape, effects);
  if (!shape.keeps_flags) add_flags(op, effects);
  const auto plain_operands = shape.keeps_flags ? operands.first(operands.size() - 1) : operands;
  effects.affine = has_separate_result(instruction, shape) && !instruction.is(Kind::multiply)
                       ? affine_with_separate_result(instruction, plain_operands)
                       : affine_of(instruction, plain_operands);
  if (op.detail == shifts_right && operands.size() == 2) effects.right_shift = static_cast<uint8_t>(operands[1].value);
  if (is_vector(op.kind)) effects.vector_bits = shape.vector_bytes * 8;
  if (effects.memory != nullptr) effects.access_bytes = access_bytes_of(instruction, *effects.memory, shape);
  effects.timing = timing_of(instruction, operands, shape, effects);
  if (op.has(Operation::ignores_equal_sources) && operands.size() >= 2 && effects.memory == nullptr && shape.mask < 0 &&
      operands.back().reg == operands[operands.size() - 2].reg) {
    effects.reads = {};
    effects.timing = TimingClass::none;
  }
  return effects;
}

}  // namespace jitgate::x86
