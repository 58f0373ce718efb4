#include "normalize/scrub/scrub.h"

#include <algorithm>

#include "normalize/isa/syntax.h"
#include "normalize/model/helpers.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// On arm64 a callee's name stands beside the load of its address, a few instructions before the call.
Text callee_named_earlier(const Code& code, int call) {
  for (int index = call - 1; index >= 0 && index >= call - 4 && !code[index].is(Kind::call); --index) {
    if (Text symbol = code[index].symbol; consume(symbol, "code for ")) return symbol;
  }
  return {};
}

bool names_something(const Code& code, const Instruction& instruction) {
  if (code.target_of(instruction) >= 0) return false;
  return instruction.transfers_control() || std::ranges::any_of(code.operands_of(instruction), [](const Operand& o) {
           return o.is(OperandKind::address) || o.has(Operand::absolute);
         });
}

// The token is the literal's offset among all the assembly's strings, so any earlier string moves it. It is the
// helper's first argument, and the only small number that is loaded for the call.
void scrub_string_token(Code& code, int call) {
  constexpr int most_set_up = 6;
  for (int index = call - 1; index >= 0 && index >= call - most_set_up && !code[index].transfers_control(); --index) {
    const auto operands = code.operands_of(code[index]);
    if (!code[index].is(Kind::move) || operands.size() != 2 || operands[0].reg.bytes != 4) continue;
    if (!operands[1].is(OperandKind::immediate) && !operands[1].is(OperandKind::address)) continue;
    operands[1] = make_operand(OperandKind::varying);
    if (code.arch != Arch::x86) return;
  }
}

std::vector<int> comparable_instructions(const Code& code, bool without_calls) {
  const auto loads_address = [&](int index) {
    return index >= 0 && code[index].is(Kind::move) && code[index].operand_count == 2 &&
           code.operands_of(code[index])[1].is(OperandKind::address);
  };
  const auto follows_address = [&](int index) {
    return loads_address(index - 1) && code[index].operand_count == 2 &&
           code.operands_of(code[index])[1].is(OperandKind::memory) &&
           code.operands_of(code[index])[1].reg == code.operands_of(code[index - 1])[0].reg;
  };
  std::vector<int> indexes;
  for (int index = 0; index < code.size(); ++index) {
    if (!without_calls || !(code.leaves_by(code[index]) || loads_address(index) || follows_address(index)))
      indexes.push_back(index);
  }
  return indexes;
}

void mask(Operand& operand) {
  if (operand.is(OperandKind::memory)) {
    operand.flags |= Operand::absolute;
    operand.value = 0;
  } else {
    operand = make_operand(OperandKind::varying);
  }
}

}  // namespace

void scrub_symbols(Code& code) {
  for (int index = 0; index < code.size(); ++index) {
    Instruction& instruction = code[index];
    if (code.arch == Arch::arm64 && instruction.is(Kind::call) && instruction.symbol.empty()) {
      instruction.symbol = callee_named_earlier(code, index);
    }
    Text& symbol = instruction.symbol;
    if (symbol.empty()) continue;
    if (!names_something(code, instruction)) {
      symbol = {};
      continue;
    }
    consume(symbol, "Precode of ");
    // .NET 11 names the callee on the call itself.
    if (instruction.transfers_control()) consume(symbol, "code for ");
    symbol = current_helper_name(symbol);
    if (has_unstable_part(symbol)) symbol = code.keep(stable_name(symbol));
    if (instruction.is(Kind::call) && symbol == string_literal_helper) scrub_string_token(code, index);
  }
}

void scrub(Code& code) {
  join_parts(code);
  remove_padding(code);
  scrub_cookie(code);
  scrub_addresses(code);
  scrub_symbols(code);
}

void mask_varying(Code& code, const Code& again) {
  if (!again.damage.empty()) return;
  for (size_t i = 0; i < code.data.size() && code.data.size() == again.data.size(); ++i) {
    if (code.data[i].values != again.data[i].values) code.data[i].values = "VARIES";
  }
  // One run may call a method directly that the other calls through a cell.
  const bool differs_in_calls = code.size() != again.size();
  const std::vector<int> own = comparable_instructions(code, differs_in_calls);
  const std::vector<int> twins = comparable_instructions(again, differs_in_calls);
  const auto is_alike = [&](int index, int twin) {
    return code[index].mnemonic == again[twin].mnemonic && code[index].operand_count == again[twin].operand_count;
  };
  if (!std::ranges::equal(own, twins, is_alike)) return;
  for (size_t at = 0; at < own.size(); ++at) {
    const auto others = again.operands_of(again[twins[at]]);
    const auto operands = code.operands_of(code[own[at]]);
    for (size_t i = 0; i < operands.size(); ++i) {
      Operand& operand = operands[i];
      if (!operand.is(OperandKind::label) && (operand.kind != others[i].kind || operand.value != others[i].value))
        mask(operand);
    }
  }
}

void mask_constants(Code& code, const std::set<int64_t>& values) {
  for (const Instruction& instruction : code.instructions) {
    for (Operand& operand : code.operands_of(instruction)) {
      if ((operand.is(OperandKind::immediate) || operand.is(OperandKind::memory)) && values.contains(operand.value))
        mask(operand);
    }
  }
}

}  // namespace jitgate
