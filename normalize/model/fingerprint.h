#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// What a comparison has to overlook because one side cannot show it.
struct Leniency {
  bool primitive_spellings = false;  // callees' signatures come from different runtimes
  bool cut_operands = false;         // perf dropped the address of `inc` and `dec` on one side
};

// Equal exactly when the canonical text of the code is.
uint64_t fingerprint(const Code& code, Leniency leniency = {});

bool has_cut_operands(const Code& code);

// Everything but the target of a label; without `registers`, not which registers either.
uint64_t operand_key(const Operand& operand, bool registers);
uint64_t instruction_key(const Code& code, const Instruction& instruction, bool registers, Leniency leniency = {});

}  // namespace jitgate
