#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

void print_memory(const Operand& memory, std::string& out) {
  if (memory.bytes != 0) out.append(size_name(memory.bytes)).append(" ptr ");
  if (!memory.text.empty() && !memory.has(Operand::in_data)) out.append(memory.text).append(":");
  out += '[';
  const size_t start = out.size();
  const auto term = [&](Text text) { out.append(out.size() > start ? "+" : "").append(text); };
  if (memory.reg) term(register_name(memory.reg));
  if (memory.index) {
    term(register_name(memory.index));
    if (memory.scale > 1) out.append("*").append(std::to_string(memory.scale));
  }
  if (memory.has(Operand::in_data)) term(std::string("@").append(memory.text));
  if (memory.has(Operand::absolute)) term("ADDR");
  if (memory.has(Operand::cut)) term("?");
  if (memory.value != 0 || out.size() == start) {
    if (memory.value >= 0 || memory.value < INT32_MIN) term("");
    print_number(memory.value, out);
  }
  out += ']';
}

}  // namespace

void print_mnemonic(const Instruction& instruction, std::string& out) {
  constexpr std::array<Text, 4> prefixes = {"", "lock ", "rep ", "repne "};
  out.append(prefixes[instruction.prefix]).append(instruction.mnemonic);
}

void print_operand(const Operand& operand, std::string& out) {
  switch (operand.kind) {
    case OperandKind::reg: out += register_name(operand.reg); break;
    case OperandKind::immediate: print_number(operand.value, out); break;
    case OperandKind::memory: print_memory(operand, out); break;
    default: out += operand.text;
  }
}

}  // namespace jitgate::x86
