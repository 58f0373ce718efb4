#include "normalize/write/print.h"

#include <fmt/core.h>

#include "normalize/isa/isa.h"

namespace jitgate {
namespace {

// A name can stand as the operand only if it reads back as the same name.
bool reads_back_as_target(Text symbol) {
  return is_upper(symbol[0]) && symbol.find_first_of(";#/%") == npos && symbol.find_first_of(":._(") != npos &&
         symbol.find(' ') >= symbol.find_first_of("([<") && symbol.find(':') != 2 && !symbol.starts_with("G_M");
}

void print_operand(const Code& code, const Operand& operand, Labels labels, std::string& out) {
  switch (operand.kind) {
    case OperandKind::label: out += label_text(code, static_cast<int>(operand.value), labels); break;
    case OperandKind::address: out += "ADDR"; break;
    case OperandKind::cookie: out += "COOKIE"; break;
    case OperandKind::varying: out += "VARIES"; break;
    default: isa_for(code.arch).print_operand(operand, out);
  }
}

}  // namespace

std::string label_text(const Code& code, int index, Labels labels) {
  const Instruction& instruction = code[index];
  if (instruction.label < 0) return "";
  const Text name = code.labels[static_cast<size_t>(instruction.label)];
  if (labels == Labels::as_listed && !name.empty())
    return std::string(name.starts_with("G_M") ? name.substr(name.rfind('_') + 1) : name);
  if (labels == Labels::as_listed && instruction.offset >= 0) return fmt::format("{:x}", instruction.offset);
  return fmt::format("{}{}", labels == Labels::numbered ? "L" : "at", instruction.label + 1);
}

std::string instruction_text(const Code& code, int index, Labels labels, std::vector<Piece>* pieces) {
  constexpr size_t mnemonic_width = 8;
  const Instruction& instruction = code[index];
  std::string out;
  isa_for(code.arch).print_mnemonic(instruction, out);
  Text symbol = instruction.symbol;
  bool first = true;
  for (const Operand& operand : code.operands_of(instruction)) {
    const bool decorates = operand.has(Operand::decorates);
    if (first) out.resize(std::max(out.size(), mnemonic_width) + 1, ' ');
    if (!first && !decorates) out += ", ";
    first = false;
    const size_t begin = out.size();
    if (decorates) out += '{';
    if (instruction.transfers_control() && operand.is(OperandKind::address) && !symbol.empty() &&
        reads_back_as_target(symbol)) {
      out += std::exchange(symbol, {});
    } else {
      print_operand(code, operand, labels, out);
    }
    if (decorates) out += '}';
    if (pieces != nullptr) pieces->push_back({begin, out.size()});
  }
  if (!symbol.empty()) {
    out.append(" ; ").append(symbol);
    if (pieces != nullptr) pieces->push_back({out.size() - symbol.size(), out.size()});
  }
  return out;
}

std::string data_text(const Code& code, const DataLine& line, Labels labels) {
  if (line.target >= 0)
    return fmt::format("{:<7} {} ; case {}", line.label, line.unit, label_text(code, line.target, labels));
  return fmt::format("{:<7} {} {}", line.label, line.unit, line.values);
}

}  // namespace jitgate
