// What the two instruction sets' parsers and printers share.
#pragma once

#include <array>

#include "normalize/isa/isa.h"
#include "normalize/isa/word_table.h"
#include "normalize/model/code.h"

namespace jitgate {

struct Mnemonic {
  Text canonical;
  Operation op;
};

class MnemonicTable {
 public:
  // `words` is a list with blanks between. `a=b=c` makes b and c other spellings of a.
  void add(Text words, Operation op);
  std::optional<Mnemonic> find(Text word) const;

 private:
  WordTable<Mnemonic> table_;
};

struct OperandTexts {
  std::array<Text, 8> parts;
  size_t count = 0;

  Text* begin() { return parts.data(); }
  Text* end() { return parts.data() + count; }
};

// At the commas outside brackets. What does not fit stays in the last part.
OperandTexts split_operands(Text text);

// Whether one of the patterns, which have blanks between, matches. `*` is a wildcard at either end.
bool matches_family(Text patterns, Text mnemonic);

// The slots that the operation's flags say it reads and writes.
void add_flags(Operation op, Effects& effects);

// -1 unless it is a general register.
int general_slot(const Operand& operand);

bool could_be_mnemonic(Text word);

// The stand-ins of canonical text, and the JIT's own stand-in in diffable mode.
std::optional<OperandKind> placeholder_named(Text word);
constexpr int64_t diffable_placeholder = 0xD1FFAB1E;

Operand make_operand(OperandKind kind, Text text = {}, int64_t value = 0);
Operand register_operand(Register reg);
void finish_instruction(Instruction& instruction, Code& code);

int64_t sign_extend(int64_t value, unsigned bytes);

// Decimal below ten and hexadecimal above, so that it reads the same in every dialect.
void print_number(int64_t value, std::string& out);

}  // namespace jitgate
