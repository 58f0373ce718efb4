// x86 and x64, in the Intel dialects of the JIT, objdump, capstone, LLVM and Iced, and in AT&T syntax.
#pragma once

#include "normalize/isa/isa.h"
#include "normalize/isa/syntax.h"

namespace jitgate::x86 {

// Operation::detail
enum Detail : uint8_t {
  plain,
  widens,         // its source is narrower than its result
  counts_by_one,  // inc, dec
  shifts_left,
  shifts_right,
  uses_rax_rdx,
  extends_rax,
  extends_into_rdx,
  exchanges,
  compares_and_exchanges,
  multiplies_by_rdx,
  copies_string,
  fills_string,
  negates,
  blends_by_mask,  // its mask register chooses between the sources, and does not keep lanes of the result
  reads_xmm0,
  stores_at_rdi,
  gathers,  // clears its mask as it goes
};

constexpr bool is_string_step(Operation op) { return op.detail == copies_string || op.detail == fills_string; }

// Instruction::prefix
enum Prefix : uint8_t { no_prefix, lock, rep, repne };

constexpr uint8_t high_byte = 1;  // Register::form

// x86_tables.cpp
Register register_named(Text name);
Text register_name(Register reg);
std::optional<Mnemonic> find_mnemonic(Text word);
Operation operation_named(Text mnemonic);
std::optional<Prefix> prefix_named(Text word);
unsigned size_named(Text word);
Text size_name(unsigned bytes);

// x86_vectors.cpp
Operation vector_operation(Text mnemonic);
int vector_access_bytes(Text mnemonic, Kind kind, int register_bytes);
int broadcast_bytes(Text mnemonic);

// x86_intel.cpp and x86_att.cpp. Each appends one operand, and any decorations, to the code.
void parse_intel_operand(Text text, bool bare_hex, Instruction& instruction, Code& code);
void parse_intel_target(Text text, bool bare_hex, Instruction& instruction, Code& code);
void parse_att_operand(Text text, Code& code);
bool parse_att_target(Text text, Code& code);
Text without_decorations(Text text);
void parse_decorations(Text text, Code& code);
void add_address_register(Register reg, unsigned scale, Operand& memory);

// The Intel mnemonic, and the size of the memory operand that its suffix gave.
std::pair<Text, unsigned> split_att_suffix(Text mnemonic, Text operands);

bool parse(Text text, bool bare_hex, Code& code);
bool continues(Text previous, bool previous_is_mnemonic, Text token);
void print_mnemonic(const Instruction& instruction, std::string& out);
void print_operand(const Operand& operand, std::string& out);
Effects effects(const Code& code, const Instruction& instruction);

}  // namespace jitgate::x86
