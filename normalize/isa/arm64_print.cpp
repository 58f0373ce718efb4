#include <bit>

#include "normalize/isa/arm64.h"

namespace jitgate::arm64 {
namespace {

char register_letter(Register reg) {
  switch (reg.bank) {
    case Bank::scalable: return 'z';
    case Bank::mask: return 'p';
    case Bank::vector: return reg.form == scalar ? "bhsdq"[std::countr_zero(reg.bytes)] : 'v';
    default: return reg.bytes == 8 ? 'x' : 'w';
  }
}

void print_register(Register reg, std::string& out) {
  if (reg.slot() == 31) {
    out += "sp";
    return;
  }
  out += register_letter(reg);
  out += reg.bank == Bank::zero ? "zr" : std::to_string(reg.number);
}

void print_memory(const Operand& memory, std::string& out) {
  out += '[';
  const size_t start = out.size();
  const auto part = [&](Text text) { out.append(out.size() > start ? ", " : "").append(text); };
  if (memory.reg) print_register(memory.reg, out);
  if (memory.index) {
    part("");
    print_register(memory.index, out);
  }
  if (memory.has(Operand::absolute)) part("ADDR");
  if (memory.value != 0) {
    part("#");
    print_number(memory.value, out);
  }
  if (memory.has(Operand::in_data)) {
    part(std::string("@").append(memory.text));
  } else if (!memory.text.empty() || memory.scale > 1) {
    part(memory.text.empty() ? "lsl" : memory.text);
    if (memory.scale > 1) out.append(" #").append(std::to_string(std::countr_zero(memory.scale)));
  }
  out += memory.has(Operand::writes_back) ? "]!" : "]";
}

}  // namespace

void print_mnemonic(const Instruction& instruction, std::string& out) { out += instruction.mnemonic; }

void print_operand(const Operand& operand, std::string& out) {
  if (operand.has(Operand::opens_list)) out += '{';
  if (operand.is(OperandKind::memory)) {
    print_memory(operand, out);
    return;
  }
  if (operand.is(OperandKind::reg)) print_register(operand.reg, out);
  out += operand.text;
  if (operand.is(OperandKind::immediate) || operand.has(Operand::has_amount)) {
    out += operand.text.empty() ? "#" : " #";
    print_number(operand.value, out);
  }
  if (operand.has(Operand::closes_list)) out += '}';
}

}  // namespace jitgate::arm64
