// Nothing in a listing tells a handle from a constant:
//
//     mov rax, 0x714938002cf0        mov r9, 0x73006c00610046       mov rcx, 0x7FFF00FF00FF
//     mov rax, [rax]                 mov [rsi], r9                  and rax, rcx
//
// So each large immediate is followed to its first use. One that is loaded through or called is an address. One that
// goes into bit operations, multiplication or a vector is a constant. One that is stored, compared, offset or passed on
// is an address if it looks like one. Beside another register in one address it can be either the table or the offset,
// and no offset is as large as a 64-bit address.
#include <bit>

#include "normalize/isa/isa.h"
#include "normalize/isa/syntax.h"
#include "normalize/scrub/scrub.h"

namespace jitgate {
namespace {

enum class Use : uint8_t { followed, indexed, handed_on, computed_with };

constexpr uint64_t lowest_address = 0x100000;
constexpr uint64_t four_gibibytes = uint64_t{1} << 32;
constexpr uint64_t address_limit = uint64_t{1} << 48;

Use use_by(const Instruction& instruction) {
  const bool computes = instruction.is(Kind::logic) || instruction.is(Kind::shift) || instruction.is(Kind::multiply) ||
                        instruction.is(Kind::divide) || uses_vector_registers(instruction.op.kind);
  return computes ? Use::computed_with : Use::handed_on;
}

Use first_use(const Code& code, int definition, int slot) {
  constexpr int horizon = 24;
  for (int index = definition + 1; index < code.size() && index <= definition + horizon; ++index) {
    const Instruction& instruction = code[index];
    const auto operands = code.operands_of(instruction);
    for (const Operand& operand : operands) {
      if (!operand.is(OperandKind::memory) || (operand.reg.slot() != slot && operand.index.slot() != slot)) continue;
      if (instruction.is(Kind::address_math) || (operand.reg.slot() != slot && operand.scale > 1))
        return Use::handed_on;
      return operand.reg && operand.index ? Use::indexed : Use::followed;
    }
    for (const Operand& operand : operands) {
      if (operand.reg.slot() != slot) continue;
      if (instruction.is(Kind::call) || instruction.is(Kind::jump)) return Use::followed;
      // A register that is tested against itself is only compared with null.
      if (instruction.op.has(Operation::no_result) && operands.size() == 2 && operands[0].reg == operands[1].reg)
        return Use::handed_on;
      if (isa_for(code.arch).effects(code, instruction).reads.has(slot)) return use_by(instruction);
      if (operands.size() < 2 || operands.back().reg.slot() != slot) return Use::handed_on;
    }
    if (instruction.is(Kind::call) || instruction.never_falls_through()) break;
  }
  return Use::handed_on;
}

// Where Linux puts mappings and executables, and Windows its images.
bool in_usual_region(uint64_t value, Arch arch) {
  const uint64_t top = value >> 40;
  return (top >= 0x55 && top <= 0x65) || (top >= 0x70 && top <= 0x7F) || (arch == Arch::arm64 && top >= 0xAA);
}

bool is_utf16_text(uint64_t value) {
  for (; value != 0; value >>= 16) {
    if ((value & 0xFFFF) < 0x20 || (value & 0xFFFF) > 0x7E) return false;
  }
  return true;
}

// Each pattern is one that a real address has about once in 100,000 times, and far less often in the usual regions.
bool looks_like_address(uint64_t value, Arch arch) {
  if (arch == Arch::x86) return value % 4 == 0 && (value & 0xFFFF) != 0 && value % 10'000 != 0 && value < 0xFFF00000;
  if (value < four_gibibytes) return false;
  const uint64_t low = value & 0xFFFFFFFF;
  if (low == 0 || low == 0xFFFFFFFF || value % 1'000'000'000 == 0) return false;
  if (in_usual_region(value, arch)) return std::popcount(value) < 44;
  const bool packs_two_numbers = low < 0x10000 || low >= 0xFFFF0000;
  return value % 4 == 0 && !packs_two_numbers && (value & 0xFFFFF) != 0 && value % 100'000 != 0 &&
         std::popcount(value) > 4 && !is_utf16_text(value);
}

uint64_t as_address(int64_t value, Arch arch) {
  return arch == Arch::x86 ? static_cast<uint32_t>(value) : static_cast<uint64_t>(value);
}

bool is_address(const Code& code, int index, int64_t immediate) {
  const uint64_t value = as_address(immediate, code.arch);
  if (value < lowest_address || value >= address_limit) return false;
  const Instruction& instruction = code[index];
  const Operand& result = code.operands_of(instruction)[0];
  const bool defines = instruction.is(Kind::move) && result.is(OperandKind::reg);
  const Use use = defines ? first_use(code, index, result.reg.slot()) : use_by(instruction);
  if (use == Use::indexed)
    return code.arch == Arch::x86 ? looks_like_address(value, code.arch) : value >= four_gibibytes;
  return use == Use::followed || (use == Use::handed_on && looks_like_address(value, code.arch));
}

bool is_absolute(const Operand& memory, Arch arch) {
  if (!memory.text.empty() || memory.has(Operand::cut)) return false;
  const uint64_t value = as_address(memory.value, arch);
  if (!memory.reg && !memory.index) return value != 0;
  // Beside a register it is a table's address on x86, and the end of a folded constant elsewhere.
  return arch == Arch::x86 && value >= lowest_address && looks_like_address(value, arch);
}

// `adrp` gives a page, and the next instruction adds the rest of the address.
void scrub_page_offset(Code& code, int index) {
  if (index + 1 == code.size() || code[index].operand_count == 0 || code[index + 1].operand_count < 2) return;
  const Register page = code.operands_of(code[index])[0].reg;
  const auto next = code.operands_of(code[index + 1]);
  if (next[1].reg != page) return;
  if (next[1].is(OperandKind::memory)) {
    next[1].flags |= Operand::absolute;
    next[1].value = 0;
  } else if (code[index + 1].is(Kind::add) && !next.back().is(OperandKind::reg)) {
    next.back() = make_operand(OperandKind::address);
  }
}

}  // namespace

void scrub_addresses(Code& code) {
  for (int index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    if (instruction.is(Kind::page_address)) scrub_page_offset(code, index);
    for (Operand& operand : code.operands_of(instruction)) {
      if (operand.is(OperandKind::immediate)) {
        if (is_address(code, index, operand.value)) operand = make_operand(OperandKind::address);
      } else if (operand.is(OperandKind::memory)) {
        if (is_absolute(operand, code.arch)) {
          operand.flags |= Operand::absolute;
          operand.value = 0;
        }
        // Whether a call goes through a cell depends on the moment at which it was compiled.
        if (instruction.transfers_control() && operand.has(Operand::absolute) && !operand.reg && !operand.index) {
          operand = make_operand(OperandKind::address);
        }
      }
    }
  }
}

}  // namespace jitgate
