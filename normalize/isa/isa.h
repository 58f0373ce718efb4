// The instruction sets behind one interface. Nothing outside this folder spells a mnemonic or a register.
#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// The width of SVE vectors, which is not a number of bits. It sorts above every fixed width.
constexpr int scalable_bits = 1 << 15;

// result = first * first_scale + second * second_scale + constant, in register slots; -1 for none.
struct Affine {
  int result = -1;
  int first = -1;
  int second = -1;
  int64_t first_scale = 1;
  int64_t second_scale = 1;
  int64_t constant = 0;
};

struct Effects {
  uint64_t reads = 0;  // one bit for each register slot
  uint64_t writes = 0;
  const Operand* memory = nullptr;  // only if it is accessed
  bool loads = false;
  bool stores = false;
  int access_bytes = 0;
  int access_count = 1;     // registers that a pair or list transfers
  int moved = -1;           // the slot that a plain load or store transfers
  int64_t memory_step = 0;  // a constant that is added to the memory itself
  int64_t base_step = 0;    // a constant that is added to the base register
  int vector_bits = 0;
  Affine affine;
};

constexpr uint64_t slot_bit(int slot) { return slot < 0 ? 0 : uint64_t{1} << slot; }

struct Isa {
  // Appends the instruction, with jump targets as unresolved labels. False if the text cannot be an instruction.
  bool (*parse)(Text text, bool bare_hex, Code& code);
  // Flags are 0 for a word that is not in the table.
  Operation (*operation_named)(Text mnemonic);
  // For text without line breaks: whether `token` belongs to the instruction that so far ends in `previous`.
  bool (*continues)(Text previous, bool previous_is_mnemonic, Text token);
  bool (*is_prefix)(Text word);
  void (*print_mnemonic)(const Instruction& instruction, std::string& out);
  // Registers, immediates, memory and text.
  void (*print_operand)(const Operand& operand, std::string& out);
  Effects (*effects)(const Code& code, const Instruction& instruction);
  int stack_pointer;
  int frame_pointer;
  uint64_t call_clobbers;
};

const Isa& isa_for(Arch arch);

// From the register names in some disassembly.
Arch guess_arch(Text disassembly);

}  // namespace jitgate
