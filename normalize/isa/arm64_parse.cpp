// One instruction, in any dialect, to the one spelling that all of them share.
#include <fmt/core.h>

#include <algorithm>

#include "normalize/isa/arm64.h"

namespace jitgate::arm64 {
namespace {

Text take_comment(Text& text) {
  const size_t at = std::min(text.find("//"), text.find(';'));
  if (at == npos) return {};
  const Text comment = trim(text.substr(at + (text[at] == ';' ? 1 : 2)));
  text = trim_right(text.substr(0, at));
  // objdump repeats an immediate in decimal.
  return comment.starts_with("#") ? Text{} : comment;
}

std::optional<int64_t> parse_immediate(Text text) {
  consume(text, "#");
  return parse_integer(text);
}

std::optional<Operand> parse_register(Text text) {
  const size_t cut = text.find_first_of("./[");
  Register reg = register_named(text.substr(0, cut));
  if (!reg) return std::nullopt;
  const Text suffix = cut == npos ? Text{} : text.substr(cut);
  if (reg.bank == Bank::vector && contains(suffix, '[')) {
    reg.form = one_lane;
  } else if (reg.bank == Bank::vector && is_one_of(suffix, {".8b", ".4h", ".2s", ".1d"})) {
    reg.bytes = 8;
  }
  Operand operand = register_operand(reg);
  operand.text = suffix;
  return operand;
}

// `lsl #2`, `UXTW`, or a word such as a condition.
Operand parse_word(Text text, Code& code) {
  Text rest = text;
  Text word = take_token(rest);
  const auto amount = parse_immediate(rest);
  if (!consists_of(word, is_word_char) || (!rest.empty() && !amount)) return make_operand(OperandKind::text, text);
  if (std::ranges::any_of(word, is_upper)) word = code.keep(lower_case(word));
  if (word == "cc") word = "lo";
  if (word == "cs") word = "hs";
  Operand operand = make_operand(OperandKind::text, word, amount.value_or(0));
  if (operand.value != 0) operand.flags = Operand::has_amount;
  return operand;
}

Operand parse_memory(Text text, Code& code) {
  Operand memory = make_operand(OperandKind::memory);
  const Text whole = text;
  if (consume_suffix(text, "!")) memory.flags |= Operand::writes_back;
  if (!consume_suffix(text, "]")) return make_operand(OperandKind::text, whole);
  for (const Text part : split_operands(text.substr(1))) {
    if (const auto reg = parse_register(part)) {
      (memory.reg ? memory.index : memory.reg) = reg->reg;
      if (memory.index) memory.scale = 1;
    } else if (const auto number = parse_immediate(part)) {
      memory.value = *number;
      if (*number == diffable_placeholder || *number == -diffable_placeholder) memory.flags |= Operand::absolute;
    } else if (part.starts_with("@")) {
      memory.flags |= Operand::in_data;
      memory.text = part.substr(1);
    } else if (memory.reg && part != "ADDR" && !contains(part, "RELOC")) {
      const Operand extension = parse_word(part, code);
      memory.text = extension.text == "lsl" ? Text{} : extension.text;
      if (memory.index) memory.scale = static_cast<uint8_t>(1U << (static_cast<uint64_t>(extension.value) & 7U));
    } else {
      memory.flags |= Operand::absolute;
    }
  }
  if (memory.has(Operand::absolute)) memory.value = 0;
  return memory;
}

// `{v0.16b, v1.16b}`, `{v0.16b-v3.16b}` or `{v0.s}[1]`.
bool parse_list(Text text, Code& code) {
  const size_t first = code.operands.size();
  const Text lane = trim(after(text, "}"));
  for (const Text part : split_operands(trim(before(text.substr(1), "}")))) {
    auto reg = parse_register(trim(before(part, "-")));
    if (!reg) continue;
    if (!lane.empty()) {
      reg->text = code.keep(std::string(reg->text).append(lane));
      reg->reg.form = one_lane;
    }
    const auto last = parse_register(trim(after(part, "-")));
    code.operands.push_back(*reg);
    for (int extra = 0; last && extra < 3 && reg->reg.number != last->reg.number; ++extra) {
      reg->reg.number = static_cast<uint8_t>((reg->reg.number + 1) % 32);
      code.operands.push_back(*reg);
    }
  }
  if (code.operands.size() == first) return false;
  code.operands[first].flags |= Operand::opens_list;
  code.operands.back().flags |= Operand::closes_list;
  return true;
}

void parse_operand(Text text, Code& code) {
  if (text.starts_with("{") && parse_list(text, code)) return;
  Text rest = text;
  const Text first = take_token(rest);
  if (const auto reg = parse_register(text)) {
    code.operands.push_back(*reg);
  } else if (text.starts_with("[")) {
    code.operands.push_back(parse_memory(text, code));
  } else if (const auto number = parse_immediate(first)) {
    code.operands.push_back(*number == diffable_placeholder ? make_operand(OperandKind::address)
                                                            : make_operand(OperandKind::immediate, {}, *number));
    // The JIT puts no comma before a shift.
    if (!rest.empty()) code.operands.push_back(parse_word(rest, code));
  } else if (const auto real = text.starts_with("#") ? parse_real(text.substr(1)) : std::nullopt) {
    code.operands.push_back(make_operand(OperandKind::text, code.keep(fmt::format("#{:#.6g}", *real))));
  } else if (const auto placeholder = placeholder_named(text)) {
    code.operands.push_back(make_operand(*placeholder));
  } else {
    code.operands.push_back(parse_word(text, code));
  }
}

Text without_size_hint(Text text) { return text.starts_with("(LARGE") ? trim_left(after(text, ")")) : text; }

// The target is taken whole, since a name can hold commas and a label can look like a register.
void parse_with_target(Text text, const Instruction& instruction, Code& code) {
  const bool tests_bit = instruction.mnemonic.starts_with("tb");
  const bool has_register = tests_bit || starts_with_any(instruction.mnemonic, {"cb", "adr"});
  if (has_register) parse_operand(trim(take_until(text, ',')), code);
  if (tests_bit) parse_operand(trim(take_until(text, ',')), code);
  text = without_size_hint(trim(text));
  if (text.starts_with("[") && (contains(text, '@') || contains(text, "RELOC") || text == "[ADDR]")) {
    code.operands.push_back(parse_memory(text, code));
    return;
  }
  if (consume(text, "[")) consume_suffix(text, "]");
  code.operands.push_back(make_operand(OperandKind::label, text, -1));
}

// movz and movn, with their shift, become the value that they load.
void fold_wide_move(Instruction& instruction, Code& code) {
  const auto operands = std::span(code.operands).subspan(instruction.first_operand);
  if (!is_one_of(instruction.mnemonic, {"mov", "movn"}) || operands.size() < 2) return;
  Operand& value = operands[1];
  if (!value.is(OperandKind::immediate) && !value.is(OperandKind::address)) return;
  if (operands[0].reg.bank != Bank::general) return;
  if (value.is(OperandKind::immediate)) {
    auto bits = static_cast<uint64_t>(value.value) << (operands.size() > 2 ? operands[2].value & 63 : 0);
    if (instruction.mnemonic == "movn") bits = ~bits;
    value.value = sign_extend(static_cast<int64_t>(bits), operands[0].reg.bytes);
  }
  instruction.mnemonic = "mov";
  code.operands.resize(instruction.first_operand + 2);
}

// An index can only be scaled by the size of the access, but the JIT prints that of the register: its
// `ldrb w5, [x0, w3, UXTW #2]` steps by one byte.
void correct_index_scale(Text mnemonic, std::span<Operand> operands) {
  if (operands.size() != 2 || !operands[1].is(OperandKind::memory) || operands[1].scale <= 1) return;
  if (const int bytes = narrow_access_bytes(mnemonic); bytes != 0) operands[1].scale = static_cast<uint8_t>(bytes);
}

// The same mnemonics serve integers, floating point and vectors; the registers tell which.
void classify_by_registers(Instruction& instruction, std::span<const Operand> operands) {
  int vector_bytes = 0;
  bool lane = false;
  bool floating = false;
  bool on_doubles = false;
  for (const Operand& operand : operands) {
    if (!operand.is(OperandKind::reg) || !operand.reg.is_vector()) continue;
    floating = true;
    on_doubles = on_doubles || contains(operand.text, 'd') || (operand.reg.form == scalar && operand.reg.bytes == 8);
    lane = lane || operand.reg.form == one_lane;
    if (operand.reg.form == all_lanes || (operand.reg.form == scalar && operand.reg.bytes == 16)) {
      vector_bytes = std::max<int>(vector_bytes, operand.reg.bytes);
    }
  }
  if (!floating) return;
  Kind& kind = instruction.op.kind;
  if (instruction.op.detail == loads || instruction.op.detail == stores) {
    kind = vector_bytes != 0 ? Kind::vector_move : Kind::vector_transfer;
    if (vector_bytes != 0 && instruction.mnemonic.starts_with("ld1r")) kind = Kind::vector_broadcast;
  } else if (vector_bytes != 0) {
    kind = vector_kind(instruction.mnemonic, vector_bytes);
  } else {
    kind = (lane && kind == Kind::move) || instruction.mnemonic == "fmov" ? Kind::vector_transfer : Kind::scalar_float;
  }
  Operation& op = instruction.op;
  if (op.detail == loads || op.detail == stores) return;
  op.timing = kind == Kind::vector_move ? TimingClass::none : vector_timing(instruction.mnemonic, on_doubles);
  // `orr v0.4s, #1` has no other source than its result.
  const bool updates_in_place =
      kind == Kind::vector_bitwise && operands.size() >= 2 && operands[1].is(OperandKind::immediate);
  if (updates_in_place || accumulates(instruction.mnemonic)) op.flags &= ~Operation::overwrites;
}

void unify_dialects(Instruction& instruction, Code& code) {
  if (instruction.is(Kind::ret) || instruction.is(Kind::trap)) code.operands.resize(instruction.first_operand);
  fold_wide_move(instruction, code);
  const auto operands = std::span(code.operands).subspan(instruction.first_operand);
  correct_index_scale(instruction.mnemonic, operands);
  // A load without brackets is relative to the program counter.
  const bool has_memory = std::ranges::find(operands, OperandKind::memory, &Operand::kind) != operands.end();
  if (instruction.op.detail == loads && instruction.op.has(Operation::known) && !has_memory && operands.size() >= 2) {
    operands[1] = make_operand(OperandKind::memory);
    operands[1].flags = Operand::absolute;
    code.operands.resize(instruction.first_operand + 2);
  }
  classify_by_registers(instruction, std::span(code.operands).subspan(instruction.first_operand));
}

}  // namespace

bool parse(Text text, bool /*bare_hex*/, Code& code) {
  Instruction instruction;
  instruction.first_operand = static_cast<uint32_t>(code.operands.size());
  const Text word = take_token(text);
  const auto found = find_mnemonic(word);
  if (!found && !could_be_mnemonic(word)) return false;
  instruction.mnemonic = found ? found->canonical : word;
  instruction.op = found ? found->op : operation_named(word);
  instruction.symbol = take_comment(text);
  if (instruction.op.detail == names_target) {
    if (!text.empty()) parse_with_target(text, instruction, code);
  } else if (!instruction.is(Kind::padding)) {
    for (const Text operand : split_operands(text)) parse_operand(without_size_hint(operand), code);
  }
  unify_dialects(instruction, code);
  finish_instruction(instruction, code);
  return true;
}

bool continues(Text previous, bool previous_is_mnemonic, Text token) {
  if (!previous_is_mnemonic) return token.starts_with("#");
  const Operation op = operation_named(previous);
  if (op.has(Operation::known) && !op.has(Operation::no_operands)) return true;
  if (operation_named(token).has(Operation::known)) return false;
  return !could_be_mnemonic(token) || parse_register(token).has_value();
}

}  // namespace jitgate::arm64
