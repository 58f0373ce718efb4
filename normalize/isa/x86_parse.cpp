// One instruction, in any dialect, to the one spelling that all of them share.
#include <algorithm>

#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

// Cuts the comment off. Only one after `;` can name a symbol; perf's `#` holds run-specific addresses.
Text take_comment(Text& text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool after_blank = at == 0 || is_blank(text[at - 1]);
    if (c != ';' && !(after_blank && (c == '#' || text.substr(at).starts_with("//")))) continue;
    const Text comment = c == ';' ? trim(text.substr(at + 1)) : Text{};
    text = trim_right(text.substr(0, at));
    return comment;
  }
  return {};
}

bool is_att(Text operands) {
  return !operands.empty() && (contains(operands, '%') || operands[0] == '$' || operands[0] == '*');
}

Operand* find_memory(std::span<Operand> operands) {
  const auto found = std::ranges::find(operands, OperandKind::memory, &Operand::kind);
  return found == operands.end() ? nullptr : &*found;
}

void parse_operands(Text text, bool att, bool bare_hex, Instruction& instruction, Code& code) {
  if (instruction.transfers_control()) {
    if (!text.empty() && !parse_att_target(text, code)) parse_intel_target(text, bare_hex, instruction, code);
    return;
  }
  // APX puts the default flags of a conditional comparison before its operands. They are printed after them.
  const Text leading = text.starts_with('{') ? text.substr(0, text.find('}') + 1) : Text{};
  text = trim_left(text.substr(leading.size()));
  consume(text, ",");
  OperandTexts texts = split_operands(text);
  if (att) std::reverse(texts.begin(), texts.end());
  for (const Text operand : texts) {
    if (att) {
      parse_att_operand(operand, code);
    } else if (!is_one_of(operand, {"edx:eax", "rdx:rax"})) {
      parse_intel_operand(operand, bare_hex, instruction, code);
    }
  }
  parse_decorations(leading, code);
  // Visual Studio and WinDbg print the accumulator that a division implies.
  if (instruction.is(Kind::divide) && code.operands.size() == instruction.first_operand + 2 &&
      !code.operands.back().has(Operand::decorates))
    code.operands.erase(code.operands.end() - 2);
}

// `movs QWORD PTR es:[rdi],...` and `stos %al,...` become `movsq` and `stosb`, with their operands implied.
void name_string_step(Instruction& instruction, std::span<Operand> operands) {
  if (instruction.mnemonic.size() != 4) return;
  unsigned bytes = 0;
  for (const Operand& operand : operands) {
    bytes = std::max<unsigned>(bytes, operand.is(OperandKind::reg) ? operand.reg.bytes : operand.bytes);
  }
  constexpr std::array<Text, 8> names = {"movsb", "movsw", "movsd", "movsq", "stosb", "stosw", "stosd", "stosq"};
  const size_t size = bytes >= 8 ? 3 : bytes / 2;
  instruction.mnemonic = names[(instruction.mnemonic == "stos" ? 4 : 0) + size];
}

// AT&T and Iced leave out a size that a register implies, so it is dropped from the other dialects too.
void drop_implied_size(const Instruction& instruction, std::span<Operand> operands, Operand& memory) {
  const bool has_register = std::ranges::any_of(operands, [](const Operand& o) { return o.is(OperandKind::reg); });
  const bool shifts_memory = instruction.is(Kind::shift) && &memory == operands.data() && operands.size() == 2;
  const bool keeps_size = (instruction.op.detail == widens && instruction.mnemonic != "movsxd") || shifts_memory ||
                          contains(instruction.mnemonic, "si2s");
  const bool pointer_sized = instruction.transfers_control() || instruction.is(Kind::push) ||
                             instruction.is(Kind::pop) || instruction.is(Kind::set_flag) ||
                             instruction.mnemonic.starts_with("prefetch");
  if ((has_register && !keeps_size) || pointer_sized) memory.bytes = 0;
}

// objdump prints -16 as 0xfffffff0, and the JIT prints a vector's control byte 0xfe as -2.
void normalise_immediates(const Instruction& instruction, std::span<Operand> operands, Arch arch) {
  const bool control_byte = uses_vector_registers(instruction.op.kind) || instruction.is(Kind::shift);
  unsigned bytes = operands[0].is(OperandKind::reg) ? operands[0].reg.bytes : operands[0].bytes;
  if (instruction.is(Kind::push) && arch == Arch::x86) bytes = 4;
  for (Operand& operand : operands) {
    if (operand.is(OperandKind::immediate)) {
      operand.value = control_byte ? operand.value & 0xFF : sign_extend(operand.value, bytes);
    } else if (operand.is(OperandKind::memory)) {
      if (operand.has(Operand::absolute)) operand.value = 0;
      if (operand.reg.bytes == 4 || (arch == Arch::x86 && operand.reg)) operand.value = sign_extend(operand.value, 4);
    }
  }
}

void unify_dialects(Instruction& instruction, unsigned suffix_bytes, Code& code) {
  const auto operands = std::span(code.operands).subspan(instruction.first_operand);
  Operand* const memory = find_memory(operands);
  if (memory != nullptr && suffix_bytes != 0) memory->bytes = static_cast<uint8_t>(suffix_bytes);
  const bool has_vector = std::ranges::any_of(
      operands, [](const Operand& o) { return o.is(OperandKind::reg) && o.reg.bank != Bank::general; });
  if (!instruction.op.has(Operation::known)) {
    // `cvttsd2si eax, [rdi]` names no vector register.
    if (has_vector || contains(instruction.mnemonic, "cvt")) {
      instruction.op = vector_operation(instruction.mnemonic);
    } else if (instruction.mnemonic == "movsd") {
      instruction.op = operation_named("movs");
    }
  }

  const bool is_int3 = instruction.mnemonic == "int" && operands.size() == 1 && operands[0].value == 3;
  if (is_int3) instruction.mnemonic = "int3";
  const bool string = is_string_step(instruction.op);
  if (string) name_string_step(instruction, operands);
  if (is_int3 || string) code.operands.resize(instruction.first_operand);
  if (is_int3 || string || operands.empty()) return;

  if (memory != nullptr) drop_implied_size(instruction, operands, *memory);
  normalise_immediates(instruction, operands, code.arch);
  Register& result = operands[0].reg;
  if (instruction.mnemonic == "movzx" && operands[0].is(OperandKind::reg) && result.bytes == 8) result.bytes = 4;
  if (operands.size() == 2 && instruction.mnemonic == "xchg" && memory == nullptr && result == operands[1].reg &&
      result.bytes == 2) {
    instruction.op.kind = Kind::padding;
  }
  // Zero bytes, which old versions of BenchmarkDotNet decode past the end of a method.
  if (operands.size() == 2 && instruction.mnemonic == "add" && memory == operands.data() && memory->reg.slot() == 0 &&
      !memory->index && memory->value == 0 && operands[1].reg == Register{Bank::general, 0, 1, 0}) {
    instruction.op.kind = Kind::junk;
  }
  if (instruction.is(Kind::shift) && operands.size() == 1) {
    code.operands.push_back(make_operand(OperandKind::immediate, {}, 1));
  }
}

}  // namespace

bool parse(Text text, bool bare_hex, Code& code) {
  Instruction instruction;
  instruction.first_operand = static_cast<uint32_t>(code.operands.size());
  // APX's `{nf}`, no flags, stands before the mnemonic or after the operands.
  const bool keeps_flags = text.starts_with("{nf}");
  Text word = take_token(text);
  std::optional<Mnemonic> found = find_mnemonic(word);
  while (!found) {
    const auto prefix = prefix_named(word);
    if (!prefix) break;
    instruction.prefix = std::max<uint8_t>(instruction.prefix, *prefix);
    if (text.empty()) {
      found = Mnemonic{
          word, {.kind = instruction.prefix == no_prefix ? Kind::padding : Kind::prefix, .flags = Operation::known}};
    } else {
      word = take_token(text);
      found = find_mnemonic(word);
    }
  }
  const Text comment = take_comment(text);
  const bool att = is_att(text) || (text.ends_with(")") && !contains(text, '[') && contains(text, "(%"));
  unsigned suffix_bytes = 0;
  if (!found) {
    if (!could_be_mnemonic(word)) return false;
    const auto [stem, bytes] = split_att_suffix(word, text);
    if (att || operation_named(word).kind >= Kind::push) {
      word = stem;
      suffix_bytes = bytes;
      found = find_mnemonic(word);
    }
  }
  instruction.mnemonic = found ? found->canonical : word;
  if (found) instruction.op = found->op;
  if (!instruction.is(Kind::padding)) parse_operands(text, att, bare_hex, instruction, code);
  if (keeps_flags) parse_decorations("{nf}", code);
  if (instruction.symbol.empty()) instruction.symbol = comment;
  unify_dialects(instruction, suffix_bytes, code);
  finish_instruction(instruction, code);
  return true;
}

bool continues(Text previous, bool previous_is_mnemonic, Text token) {
  const auto is_pointer_word = [](Text word) {
    return equals_ignoring_case(word, "ptr") || equals_ignoring_case(word, "bcst");
  };
  if (previous_is_mnemonic && prefix_named(previous)) return true;
  if (is_pointer_word(previous) || is_pointer_word(token) || size_named(token) != 0) return true;
  if (!previous_is_mnemonic) return false;
  const Operation op = operation_named(previous);
  if (op.has(Operation::known) && !op.has(Operation::no_operands)) return true;
  if (operation_named(token).has(Operation::known)) return false;
  return !could_be_mnemonic(token) || static_cast<bool>(register_named(token));
}

}  // namespace jitgate::x86
