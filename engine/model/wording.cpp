#include "engine/model/wording.h"

#include <cmath>

#include "normalize/isa/isa.h"

namespace jitgate {

std::string width_text(int bits) {
  if (bits == scalable_bits) return "scalable";
  return bits == 0 ? "scalar" : fmt::format("{} bits", bits);
}

std::string counted(int64_t count, Text noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string rough_number(double value) {
  if (value <= 0) return "0";
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return fmt::format("{:.10g}", std::round(value / unit) * unit);
}

Text noun_for(Expense expense) {
  switch (expense) {
    case Expense::check: return "range or overflow check";
    case Expense::call: return "call";
    case Expense::allocation: return "allocation";
    case Expense::lock: return "lock or atomic operation";
    case Expense::helper: return "runtime helper";
    case Expense::divide: return "divide instruction";
    case Expense::stack: return "stack operand";
    default: return "instruction";
  }
}

}  // namespace jitgate
