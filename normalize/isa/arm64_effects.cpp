#include <algorithm>

#include "normalize/isa/arm64.h"

namespace jitgate::arm64 {
namespace {

// `first` plus or minus the operands in `rest`: a register or an immediate, and perhaps its shift.
Affine sum_of(int result, int first, std::span<const Operand> rest, int64_t sign) {
  int64_t scale = sign;
  if (rest.size() > 1) {
    if (is_one_of(rest[1].text, {"lsr", "asr"})) return {};
    scale *= int64_t{1} << (rest[1].value & 15);
  }
  if (rest[0].is(OperandKind::immediate))
    return {.result = result, .first = first, .constant = sign_extend(rest[0].value, 4) * scale};
  if (general_slot(rest[0]) < 0) return {};
  return {.result = result, .first = first, .second = general_slot(rest[0]), .second_scale = scale};
}

Affine affine_of(const Instruction& instruction, std::span<const Operand> operands) {
  const Operation op = instruction.op;
  const int result = operands.size() < 2 ? -1 : general_slot(operands[0]);
  if (result < 0) return {};
  if (operands[1].is(OperandKind::memory)) {
    if (op.detail == loads) return {.result = result, .first = memory_slot};
    return op.detail == stores ? Affine{.result = memory_slot, .first = result} : Affine{};
  }
  if (instruction.is(Kind::branch))
    return operands.size() == 2 ? Affine{.result = flags_slot, .first = result} : Affine{};
  if (instruction.is(Kind::compare)) {
    if (op.has(Operation::reads_flags)) return {};
    return sum_of(flags_slot, result, operands.subspan(1), instruction.mnemonic == "cmn" ? 1 : -1);
  }
  const int first = general_slot(operands[1]);
  if (instruction.is(Kind::move) && op.detail == plain) {
    if (operands[1].is(OperandKind::immediate)) return {.result = result, .constant = operands[1].value};
    if (operands[1].reg.bank == Bank::zero) return {.result = result};
    if (first >= 0 && is_one_of(instruction.mnemonic, {"mov", "sxtw", "uxtw"}))
      return {.result = result, .first = first};
  }
  if (first < 0 || operands.size() < 3) return {};
  const Operand& second = operands[2];
  if (op.detail == shifts_left && second.is(OperandKind::immediate) && (second.value & ~15) == 0)
    return {.result = result, .first = first, .first_scale = int64_t{1} << second.value};
  if (op.detail == multiplies_low && general_slot(second) >= 0) {
    return {.result = result,
            .first = first,
            .second = operands.size() > 3 ? general_slot(operands[3]) : -1,
            .factor = general_slot(second)};
  }
  if (!instruction.is(Kind::add) && !instruction.is(Kind::subtract)) return {};
  return sum_of(result, first, operands.subspan(2), instruction.is(Kind::add) ? 1 : -1);
}

int transfer_bytes(const Instruction& instruction, const Operand& operand) {
  if (operand.reg.is_vector()) {
    if (operand.reg.form != one_lane && !instruction.is(Kind::vector_broadcast)) return operand.reg.bytes;
    const size_t letter = operand.text.find_first_of("bhsd");
    return letter == npos ? 4 : 1 << Text("bhsd").find(operand.text[letter]);
  }
  const int narrow_bytes = narrow_access_bytes(instruction.mnemonic);
  return narrow_bytes != 0 ? narrow_bytes : operand.reg.bytes;
}

bool accesses_memory(Operation op) {
  return op.detail == loads || op.detail == stores || op.timing == TimingClass::atomic;
}

// Of the registers before the address of a load, a store or an atomic operation.
void add_transferred(Operation op, size_t position, const Operand& operand, Effects& effects) {
  bool written = op.detail == loads;
  if (op.detail == updates_memory) written = position == 1;
  if (op.detail == compares_and_swaps || op.detail == stores_exclusively) written = position == 0;
  if (written) effects.writes.add(operand.reg.slot());
  if (!written || op.detail == compares_and_swaps || operand.reg.form == one_lane)
    effects.reads.add(operand.reg.slot());
}

void add_memory(const Instruction& instruction, std::span<const Operand> operands, size_t at, Effects& effects) {
  const Operation op = instruction.op;
  const Operand& memory = operands[at];
  effects.memory = &memory;
  effects.loads = op.detail != stores && op.detail != stores_exclusively;
  effects.stores = op.detail != loads;
  effects.address_reads = Slots::of(memory.reg.slot()) | Slots::of(memory.index.slot());
  effects.reads |= effects.address_reads;
  int registers = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is(OperandKind::reg)) continue;
    if (i > at || operands[i].reg.bank == Bank::mask) {
      effects.reads.add(operands[i].reg.slot());
      continue;
    }
    effects.access_bytes = transfer_bytes(instruction, operands[i]);
    ++registers;
    add_transferred(op, i, operands[i], effects);
  }
  if (op.timing != TimingClass::atomic) effects.access_count = std::max(registers, 1);
  if (memory.index.is_vector() || memory.reg.is_vector())
    effects.timing = effects.loads ? TimingClass::gather : TimingClass::scatter;
  const bool post_index = at + 1 < operands.size();
  if (post_index || memory.has(Operand::writes_back)) {
    effects.writes.add(memory.reg.slot());
    effects.base_step = sign_extend(post_index ? operands[at + 1].value : memory.value, 4);
  }
}

void add_registers(Operation op, std::span<const Operand> operands, Effects& effects) {
  // An SVE predicate that ends in `/m` keeps the result's other lanes, as writing one lane does.
  const bool merges = std::ranges::any_of(operands, [](const Operand& operand) { return operand.text == "/m"; });
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    if (operand.is(OperandKind::memory))
      effects.reads |= Slots::of(operand.reg.slot()) | Slots::of(operand.index.slot());
    if (!operand.is(OperandKind::reg)) continue;
    const bool written = i == 0 && !op.has(Operation::no_result);
    if (written) effects.writes.add(operand.reg.slot());
    if (!written || !op.has(Operation::overwrites) || merges || operand.reg.form == one_lane)
      effects.reads.add(operand.reg.slot());
  }
}

int vector_bits_of(Operation op, std::span<const Operand> operands) {
  int widest = 0;
  bool in_table = false;
  for (const Operand& operand : operands) {
    in_table = in_table || (op.detail == looks_up && operand.has(Operand::opens_list));
    if (operand.is(OperandKind::reg) && operand.reg.is_vector() && operand.reg.form != one_lane && !in_table)
      widest = std::max(widest, operand.reg.bank == Bank::scalable ? scalable_bits : operand.reg.bytes * 8);
    in_table = in_table && !operand.has(Operand::closes_list);
  }
  return widest;
}

TimingClass timing_of(const Instruction& instruction, std::span<const Operand> operands, const Effects& effects) {
  if (effects.memory != nullptr || operands.empty()) return effects.timing;
  const Slots registers = effects.reads | effects.writes;
  if (registers.meets(general_registers) && registers.meets(vector_registers))
    return effects.timing == TimingClass::convert ? TimingClass::convert_and_transfer : TimingClass::transfer;
  // The destination, a table of three or four registers, and the indexes.
  if (instruction.op.detail == looks_up && operands.size() >= 5) return TimingClass::long_lookup;
  if (instruction.mnemonic == "fmov" && operands.back().is(OperandKind::reg)) return TimingClass::none;
  if (effects.timing == TimingClass::divide && operands[0].reg.bytes == 8) return TimingClass::long_divide;
  // Only a short shift to the left is free.
  const Operand& last = operands.back();
  const bool shifts_far = last.has(Operand::has_amount) && (last.value > 4 || is_one_of(last.text, {"lsr", "asr"}));
  const bool is_arithmetic = instruction.is(Kind::add) || instruction.is(Kind::subtract);
  return is_arithmetic && shifts_far && operands.size() > 3 && operands[2].reg ? TimingClass::shifted_operand
                                                                               : effects.timing;
}

// `madd` names it last, and `fmla` adds to its destination.
int accumulator_of(std::span<const Operand> operands, const Effects& effects) {
  const bool adds_last = effects.timing == TimingClass::multiply || effects.timing == TimingClass::fused_multiply ||
                         effects.timing == TimingClass::vector_multiply ||
                         effects.timing == TimingClass::two_step_integer;
  if (!adds_last || operands.size() < 3) return -1;
  const int slot = operands[operands.size() == 4 ? 3 : 0].reg.slot();
  const bool is_also_a_factor = slot == operands[1].reg.slot() || slot == operands[2].reg.slot();
  return effects.reads.has(slot) && !is_also_a_factor ? slot : -1;
}

}  // namespace

Effects effects(const Code& code, const Instruction& instruction) {
  const auto operands = code.operands_of(instruction);
  const Operation op = instruction.op;
  Effects effects = {.timing = op.timing};
  const auto memory = std::ranges::find(operands, OperandKind::memory, &Operand::kind);
  if (memory != operands.end() && accesses_memory(op)) {
    add_memory(instruction, operands, static_cast<size_t>(memory - operands.begin()), effects);
  } else {
    add_registers(op, operands, effects);
  }
  add_flags(op, effects);
  if (is_vector(op.kind)) effects.vector_bits = vector_bits_of(op, operands);
  effects.affine = affine_of(instruction, operands);
  if (op.detail == shifts_right && operands.size() == 3) effects.right_shift = static_cast<uint8_t>(operands[2].value);
  effects.timing = timing_of(instruction, operands, effects);
  effects.accumulator = accumulator_of(operands, effects);
  return effects;
}

}  // namespace jitgate::arm64
