// Operands in Intel syntax.
#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

struct Qualifiers {
  unsigned bytes = 0;
  bool broadcast = false;
  bool address_of = false;
};

Qualifiers take_qualifiers(Text& text, Arch arch) {
  Qualifiers found;
  while (!text.empty()) {
    size_t length = 0;
    while (length < text.size() && is_letter(text[length])) ++length;
    if (length < 3 || (length < text.size() && !is_blank(text[length]) && text[length] != '[')) break;
    const Text word = text.substr(0, length);
    if (const unsigned bytes = size_named(word); bytes != 0) {
      found.bytes = arch == Arch::x86 && is_one_of(word, {"gword", "bword"}) ? 4 : bytes;
    } else if (equals_ignoring_case(word, "bcst")) {
      found.broadcast = true;
    } else if (word == "offset") {
      found.address_of = true;
    } else if (!equals_ignoring_case(word, "ptr") && !equals_ignoring_case(word, "short") && word != "near") {
      break;
    }
    text = trim_left(text.substr(length));
  }
  return found;
}

bool add_term(Text term, bool negative, bool bare_hex, Operand& memory) {
  if (const size_t star = term.find('*'); star != npos) {
    Text name = trim(term.substr(0, star));
    Text factor = trim(term.substr(star + 1));
    if (!name.empty() && is_digit(name[0])) std::swap(name, factor);
    const Register reg = register_named(name);
    const uint64_t scale = parse_decimal(factor).value_or(0);
    if (!reg || scale == 0 || scale > 8) return false;
    add_address_register(reg, static_cast<unsigned>(scale), memory);
  } else if (const Register reg = register_named(term)) {
    add_address_register(reg, 1, memory);
  } else if (const auto number = parse_integer(term, bare_hex)) {
    const auto step = static_cast<uint64_t>(*number);
    memory.value = static_cast<int64_t>(static_cast<uint64_t>(memory.value) + (negative ? 0 - step : step));
    if (*number == diffable_placeholder) memory.flags |= Operand::absolute;
  } else if (contains(term, "@RWD") || contains(term, "@CNS")) {
    memory.flags |= Operand::in_data;
    memory.text = after(term, "@");
  } else if (is_one_of(term, {"rip", "ADDR"}) || starts_with_any(term, {"(reloc", "reloc ", "rel "})) {
    memory.flags |= Operand::absolute;
  } else {
    return false;
  }
  return true;
}

// False if the brackets hold a name, not an address.
bool parse_address(Text inside, bool bare_hex, Operand& memory) {
  if (inside == "?") {
    memory.flags |= Operand::cut;
    return true;
  }
  bool negative = false;
  size_t start = 0;
  for (size_t at = 0; at <= inside.size(); ++at) {
    if (at < inside.size() && inside[at] != '+' && inside[at] != '-') continue;
    const Text term = trim(inside.substr(start, at - start));
    if (!term.empty() && !add_term(term, negative, bare_hex, memory)) return false;
    negative = at < inside.size() && inside[at] == '-';
    start = at + 1;
  }
  // Old versions of BenchmarkDotNet write [rbp-4] as [rbp+0FFFC].
  if (bare_hex && memory.reg.slot() == 5 && memory.value >= 0xF000 && memory.value <= 0xFFFF) memory.value -= 0x10000;
  return true;
}

bool take_segment(Text& text, Operand& memory) {
  if (text.size() < 4 || to_lower(text[1]) != 's' || text[2] != ':') return false;
  if (to_lower(text[0]) == 'f') memory.text = "fs";
  if (to_lower(text[0]) == 'g') memory.text = "gs";
  text.remove_prefix(3);
  return true;
}

// Whatever follows the brackets, or fills them without being an address, names the symbol.
Operand parse_memory(Text text, Operand memory, bool bare_hex, Instruction& instruction) {
  const size_t close = text.find(']');
  if (close != npos && parse_address(text.substr(1, close - 1), bare_hex, memory)) {
    if (close + 1 < text.size()) instruction.symbol = trim(text.substr(close + 1));
    return memory;
  }
  if (!text.ends_with("]")) return make_operand(OperandKind::text, text);
  Operand named = make_operand(OperandKind::memory);
  named.bytes = memory.bytes;
  named.flags = Operand::absolute;
  instruction.symbol = trim(text.substr(1, text.size() - 2));
  return named;
}

std::optional<Operand> parse_location(Text text, unsigned bytes, bool bare_hex, Instruction& instruction) {
  if (const Register reg = register_named(text)) return register_operand(reg);
  Operand memory = make_operand(OperandKind::memory);
  memory.bytes = static_cast<uint8_t>(bytes);
  const bool segment = take_segment(text, memory);
  if (text.starts_with("[")) return parse_memory(text, memory, bare_hex, instruction);
  if (segment && parse_address(text, bare_hex, memory)) return memory;
  if (!text.empty() || bytes == 0) return std::nullopt;
  memory.flags = Operand::cut;
  return memory;
}

Operand parse_value(Text text, bool bare_hex, Instruction& instruction) {
  if (const auto number = parse_integer(text, bare_hex)) {
    return *number == diffable_placeholder ? make_operand(OperandKind::address)
                                           : make_operand(OperandKind::immediate, {}, *number);
  }
  if (const auto placeholder = placeholder_named(text)) return make_operand(*placeholder);
  if (text.starts_with("(reloc")) return make_operand(OperandKind::address);
  if (instruction.is(Kind::address_math)) return make_operand(OperandKind::label, text, -1);
  if (!starts_with_any(text, {"MT_", "MD_", "CORINFO_", "Precode of "})) return make_operand(OperandKind::text, text);
  instruction.symbol = text;
  return make_operand(OperandKind::address);
}

}  // namespace

void add_address_register(Register reg, unsigned scale, Operand& memory) {
  if (scale == 1 && !memory.reg && !reg.is_vector()) {
    memory.reg = reg;
  } else {
    memory.index = reg;
    memory.scale = static_cast<uint8_t>(scale);
  }
}

Text without_decorations(Text text) { return text.ends_with("}") ? trim_right(before(text, "{")) : text; }

void parse_decorations(Text text, Code& code) {
  if (!text.ends_with("}")) return;
  for (Text rest = after(text, "{"); !rest.empty(); rest = after(rest, "{")) {
    Text word = trim(before(rest, "}"));
    consume(word, "%");
    const Register mask = register_named(word);
    Operand decoration = mask ? register_operand(mask) : make_operand(OperandKind::text, word);
    if (word.starts_with("1to")) decoration.text = "bcst";
    decoration.flags = Operand::decorates;
    code.operands.push_back(decoration);
  }
}

void parse_intel_operand(Text text, bool bare_hex, Instruction& instruction, Code& code) {
  if (const Register reg = register_named(text)) {
    code.operands.push_back(register_operand(reg));
    return;
  }
  const Qualifiers qualifiers = take_qualifiers(text, code.arch);
  const Text core = without_decorations(text);
  if (qualifiers.address_of) {
    instruction.symbol = text;
    code.operands.push_back(make_operand(OperandKind::address));
  } else if (const auto location = parse_location(core, qualifiers.bytes, bare_hex, instruction)) {
    code.operands.push_back(*location);
  } else if (!core.empty()) {
    code.operands.push_back(parse_value(core, bare_hex, instruction));
  }
  parse_decorations(text, code);
  if (qualifiers.broadcast && !contains(text, "{1to")) parse_decorations("{bcst}", code);
}

void parse_intel_target(Text text, bool bare_hex, Instruction& instruction, Code& code) {
  take_qualifiers(text, code.arch);
  const auto location = parse_location(text, 0, bare_hex, instruction);
  code.operands.push_back(location ? *location : make_operand(OperandKind::label, text, -1));
}

}  // namespace jitgate::x86
