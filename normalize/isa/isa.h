// The instruction sets behind one interface. Nothing outside this folder spells a mnemonic or a register.
#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// The width of SVE vectors, which is not a number of bits. It sorts above every fixed width.
constexpr int scalable_bits = 1 << 15;

// .NET runs SVE code only where its vectors are 128 bits wide, as they are on the modelled core.
constexpr int modelled_bits(int bits) { return bits == scalable_bits ? 128 : bits; }

// first * first_scale * factor + second * second_scale + constant, where `first`, `factor` and `second` are the values
// of general registers or of `memory_slot`; -1 for none.
struct Affine {
  int result = -1;
  int first = -1;
  int second = -1;
  int factor = -1;
  int64_t first_scale = 1;
  int64_t second_scale = 1;
  int64_t constant = 0;

  bool is_copy() const { return first >= 0 && second < 0 && factor < 0 && first_scale == 1 && constant == 0; }
};

struct Effects {
  Slots reads;          // with those of an address
  Slots address_reads;  // only those of an address that is accessed
  Slots writes;
  const Operand* memory = nullptr;  // only if it is accessed
  bool loads = false;
  bool stores = false;
  uint8_t right_shift = 0;  // by this constant
  TimingClass timing = TimingClass::integer;
  int access_bytes = 0;
  int access_count = 1;  // registers that a pair or list transfers
  int vector_bits = 0;
  int accumulator = -1;   // a slot that is only needed when the multiplication is half done
  int64_t base_step = 0;  // a constant that is added to the base register
  // What it computes, if that is affine. The result of a comparison is `flags_slot`, and its value the difference.
  Affine affine;
};

struct CallingConvention {
  std::span<const int> arguments;  // the general registers, in order
  Slots argument_slots;            // those, and the floating-point ones
};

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
  int interface_cell;  // the register through which an interface's method is called
  Slots call_clobbers;
  Slots call_results;
  Slots scalar_arguments;  // vector registers that can only hold a scalar when the method starts
  CallingConvention on_unix;
  CallingConvention on_windows;
};

const Isa& isa_for(Arch arch);

constexpr int pointer_bytes(Arch arch) { return arch == Arch::x86 ? 4 : 8; }

// From the register names in some disassembly.
Arch guess_arch(Text disassembly);

}  // namespace jitgate
