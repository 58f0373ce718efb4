// arm64 with NEON and SVE, in the dialects of the JIT, objdump, capstone and LLVM.
#pragma once

#include "normalize/isa/isa.h"
#include "normalize/isa/syntax.h"

namespace jitgate::arm64 {

// Operation::detail
enum Detail : uint8_t {
  plain,
  loads,
  stores,
  updates_memory,  // reads its first register, and loads its second
  compares_and_swaps,
  stores_exclusively,  // its first register gets the status
  shifts_left,
  shifts_right,
  multiplies_low,
  looks_up,  // its register list is a table, not data
  names_target,
};

// Register::form
enum Form : uint8_t { scalar, all_lanes, one_lane };

// Without a suffix such as `.16b`.
Register register_named(Text name);
std::optional<Mnemonic> find_mnemonic(Text word);
Operation operation_named(Text mnemonic);

// What a mnemonic does when its operands are vectors.
Kind vector_kind(Text mnemonic, int vector_bytes);

TimingClass vector_timing(Text mnemonic, bool on_doubles);

// Of a load or store of less than its register, such as ldrb; otherwise 0.
int narrow_access_bytes(Text mnemonic);

// Whether an operation on vectors also reads its first operand.
bool accumulates(Text mnemonic);

bool parse(Text text, bool bare_hex, Code& code);
bool continues(Text previous, bool previous_is_mnemonic, Text token);
void print_mnemonic(const Instruction& instruction, std::string& out);
void print_operand(const Operand& operand, std::string& out);
Effects effects(const Code& code, const Instruction& instruction);

}  // namespace jitgate::arm64
