// AT&T syntax, turned into the same operands as Intel's.
#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

unsigned suffix_bytes(char suffix) {
  const size_t at = Text("bwlq").find(suffix);
  return at == npos ? 0 : 1U << at;
}

Register att_register(Text text) { return consume(text, "%") ? register_named(text) : Register{}; }

// segment:displacement(base,index,scale)
Operand parse_memory(Text text) {
  Operand memory = make_operand(OperandKind::memory);
  if (text.size() > 4 && text[0] == '%' && text[3] == ':') {
    if (is_one_of(text.substr(1, 2), {"fs", "gs"})) memory.text = text.substr(1, 2);
    text.remove_prefix(4);
  }
  const Text displacement = before(text, "(");
  const auto number = parse_integer(displacement);
  memory.value = number.value_or(0);
  if (!number && !displacement.empty()) memory.flags |= Operand::absolute;
  Text parts = before(after(text, "("), ")");
  const Text base = trim(take_until(parts, ','));
  const Text index = trim(take_until(parts, ','));
  if (base == "%rip") memory.flags |= Operand::absolute;
  memory.reg = att_register(base);
  if (const Register reg = att_register(index)) {
    add_address_register(reg, static_cast<unsigned>(parse_decimal(trim(parts)).value_or(1) & 15U), memory);
  }
  return memory;
}

}  // namespace

std::pair<Text, unsigned> split_att_suffix(Text mnemonic, Text operands) {
  if (mnemonic.size() < 3) return {mnemonic, 0};
  if (mnemonic == "movslq") return {"movsxd", 4};
  if (mnemonic == "movsl") return {"movs", 4};
  const unsigned bytes = suffix_bytes(mnemonic.back());
  const Text stem = mnemonic.substr(0, mnemonic.size() - 1);
  if (mnemonic.size() == 6 && bytes != 0 && starts_with_any(mnemonic, {"movzb", "movzw", "movsb", "movsw"})) {
    return {mnemonic[3] == 'z' ? "movzx" : "movsx", suffix_bytes(mnemonic[4])};
  }
  if (contains(mnemonic, "cvt")) {
    if (bytes != 0 && contains(stem, "si2s")) return {stem, bytes};
    if (contains("xyz", mnemonic.back()) && contains(stem, '2')) return {stem, 0};
  }
  if (mnemonic == "movq" && contains(operands, "mm")) return {mnemonic, 0};
  if (bytes != 0 && find_mnemonic(stem)) return {stem, bytes};
  return {mnemonic, 0};
}

void parse_att_operand(Text text, Code& code) {
  Text core = without_decorations(text);
  if (const Register reg = att_register(core)) {
    code.operands.push_back(register_operand(reg));
  } else if (consume(core, "$")) {
    const auto number = parse_integer(core);
    code.operands.push_back(number ? make_operand(OperandKind::immediate, {}, *number)
                                   : make_operand(OperandKind::address));
  } else if (core.starts_with("%") && !contains(core, ':')) {
    code.operands.push_back(make_operand(OperandKind::text, core.substr(1)));
  } else if (!core.empty()) {
    code.operands.push_back(parse_memory(core));
  }
  parse_decorations(text, code);
}

bool parse_att_target(Text text, Code& code) {
  if (!consume(text, "*")) return false;
  // Through capstone and LLVM, perf puts a star before the address of a direct call too.
  if (is_hex(text)) {
    code.operands.push_back(make_operand(OperandKind::address));
  } else {
    parse_att_operand(text, code);
  }
  return true;
}

}  // namespace jitgate::x86
