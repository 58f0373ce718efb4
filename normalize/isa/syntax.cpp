#include "normalize/isa/syntax.h"

#include <fmt/core.h>

namespace jitgate {

void MnemonicTable::add(Text words, Operation op) {
  op.flags |= Operation::known;
  while (!words.empty()) {
    Text spellings = take_token(words);
    const Text first = take_until(spellings, '=');
    table_.add(first, {{}, op});
    while (!spellings.empty()) table_.add(take_until(spellings, '='), {table_.find(first)->word, op});
  }
}

std::optional<Mnemonic> MnemonicTable::find(Text word) const {
  const auto* entry = table_.find(word);
  if (entry == nullptr) return std::nullopt;
  return Mnemonic{entry->value.canonical.empty() ? entry->word : entry->value.canonical, entry->value.op};
}

OperandTexts split_operands(Text text) {
  OperandTexts texts;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < text.size() && texts.count + 1 < texts.parts.size(); ++at) {
    const char c = text[at];
    if (c == '[' || c == '(' || c == '{' || c == '<') ++depth;
    if (c == ']' || c == ')' || c == '}' || c == '>') --depth;
    if (c != ',' || depth > 0) continue;
    texts.parts[texts.count++] = trim(text.substr(start, at - start));
    start = at + 1;
  }
  if (!text.empty()) texts.parts[texts.count++] = trim(text.substr(start));
  return texts;
}

bool matches_family(Text patterns, Text mnemonic) {
  while (!patterns.empty()) {
    Text pattern = take_until(patterns, ' ');
    if (pattern[0] != '*' && !mnemonic.starts_with(pattern[0])) continue;
    const bool open_start = consume(pattern, "*");
    const bool open_end = consume_suffix(pattern, "*");
    if (open_start ? (open_end ? contains(mnemonic, pattern) : mnemonic.ends_with(pattern))
                   : (open_end ? mnemonic.starts_with(pattern) : mnemonic == pattern))
      return true;
  }
  return false;
}

void add_flags(Operation op, Effects& effects) {
  if (op.has(Operation::sets_flags)) effects.writes.add(flags_slot);
  if (op.has(Operation::sets_carry)) effects.writes.add(carry_slot);
  if (op.has(Operation::reads_flags)) effects.reads.add(flags_slot);
  if (op.has(Operation::reads_carry)) effects.reads.add(carry_slot);
}

int general_slot(const Operand& operand) {
  return operand.is(OperandKind::reg) && operand.reg.bank == Bank::general ? operand.reg.number : -1;
}

bool could_be_mnemonic(Text word) {
  constexpr size_t longest = 24;
  return word.size() <= longest && !word.empty() && is_lower(word[0]) && word.back() != '.' &&
         consists_of(word, [](char c) { return is_word_char(c) || c == '.'; });
}

std::optional<OperandKind> placeholder_named(Text word) {
  if (word == "ADDR") return OperandKind::address;
  if (word == "COOKIE") return OperandKind::cookie;
  if (word == "VARIES") return OperandKind::varying;
  return std::nullopt;
}

Operand make_operand(OperandKind kind, Text text, int64_t value) {
  Operand operand;
  operand.kind = kind;
  operand.text = text;
  operand.value = value;
  return operand;
}

Operand register_operand(Register reg) {
  Operand operand = make_operand(OperandKind::reg);
  operand.reg = reg;
  return operand;
}

void finish_instruction(Instruction& instruction, Code& code) {
  constexpr size_t most_operands = 32;
  code.operands.resize(std::min(code.operands.size(), instruction.first_operand + most_operands));
  instruction.operand_count = static_cast<uint8_t>(code.operands.size() - instruction.first_operand);
  instruction.mnemonic_hash = static_cast<uint32_t>(hash_text(instruction.mnemonic));
  code.instructions.push_back(instruction);
}

int64_t sign_extend(int64_t value, unsigned bytes) {
  if (bytes == 0 || bytes >= 8) return value;
  const unsigned unused = 64 - 8 * bytes;
  return static_cast<int64_t>(static_cast<uint64_t>(value) << unused) >> unused;
}

void print_number(int64_t value, std::string& out) {
  // Far below zero it is a bit pattern, which reads better unsigned.
  const bool negative = value < 0 && value >= INT32_MIN;
  const auto magnitude = static_cast<uint64_t>(negative ? -value : value);
  if (negative) out += '-';
  out += magnitude < 10 ? std::to_string(magnitude) : fmt::format("{:#x}", magnitude);
}

}  // namespace jitgate
