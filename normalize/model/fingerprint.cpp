#include "normalize/model/fingerprint.h"

#include <algorithm>
#include <bit>

#include "normalize/model/names.h"

namespace jitgate {

uint64_t operand_key(const Operand& operand, bool registers) {
  const uint64_t shape = static_cast<uint64_t>(operand.kind) | uint64_t{operand.flags} << 8 |
                         uint64_t{operand.bytes} << 16 | uint64_t{operand.scale} << 24;
  if (operand.is(OperandKind::label)) return shape;
  Register reg = operand.reg;
  Register index = operand.index;
  if (!registers) reg.number = index.number = 0;
  uint64_t key = mix_hash(shape | uint64_t{std::bit_cast<uint32_t>(reg)} << 32, static_cast<uint64_t>(operand.value));
  if (index) key = mix_hash(key, std::bit_cast<uint32_t>(index));
  return operand.text.empty() ? key : mix_hash(key, hash_text(operand.text));
}

uint64_t instruction_key(const Code& code, const Instruction& instruction, bool registers, Leniency leniency) {
  uint64_t key = uint64_t{instruction.mnemonic_hash} << 8 | instruction.prefix;
  const bool may_be_cut = leniency.cut_operands && instruction.operand_count == 1 &&
                          (instruction.is(Kind::add) || instruction.is(Kind::subtract));
  for (const Operand& operand : code.operands_of(instruction)) {
    key =
        mix_hash(key, may_be_cut && operand.is(OperandKind::memory) ? operand.bytes : operand_key(operand, registers));
  }
  if (instruction.symbol.empty()) return key;
  return mix_hash(
      key, leniency.primitive_spellings ? hash_text(portable_name(instruction.symbol)) : hash_text(instruction.symbol));
}

uint64_t fingerprint(const Code& code, Leniency leniency) {
  uint64_t hash = 0;
  for (const Instruction& instruction : code.instructions) {
    hash = mix_hash(hash, instruction_key(code, instruction, true, leniency));
    if (const int target = code.target_of(instruction); target >= 0)
      hash = mix_hash(hash, static_cast<uint64_t>(target));
  }
  for (const DataLine& line : code.data) {
    for (const Text text : {line.label, line.unit, line.values}) hash = mix_hash(hash, hash_text(text));
    hash = mix_hash(hash, static_cast<uint64_t>(line.target));
  }
  return hash;
}

bool has_cut_operands(const Code& code) {
  return std::ranges::any_of(code.operands, [](const Operand& operand) { return operand.has(Operand::cut); });
}

}  // namespace jitgate
