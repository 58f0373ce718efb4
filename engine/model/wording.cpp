#include "engine/model/wording.h"

#include <cmath>

#include "engine/model/rule.h"
#include "normalize/isa/isa.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/helpers.h"

namespace jitgate {
namespace {

// 3 must not become 2.9 over the last bit of a division.
constexpr double rounding_slack = 1e-4;

std::string two_digits(double value, double (*to_whole)(double)) {
  if (value <= 0) return "0";
  // Whole powers of ten are exact. std::pow differs between systems in its last bit, which decides a tie.
  double up = 1;
  double down = 1;
  while (value * up < 10) up *= 10;
  while (value / down >= 100) down *= 10;
  return fmt::format("{:.10g}", to_whole(value * up / down) * down / up);
}

}  // namespace

std::string three_digits(double value) {
  if (value < 0.1) return fmt::format("{:#.2g}", value);
  return fmt::format("{:.{}f}", value, (value < 9.995 ? 1 : 0) + (value < 99.95 ? 1 : 0));
}

std::string width_text(int bits) {
  if (bits == scalable_bits) return "scalable";
  return bits == 0 ? "scalar" : fmt::format("{} bits", bits);
}

std::string counted(int64_t count, Text noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string rough_number(double value) {
  return two_digits(value, [](double scaled) { return std::round(scaled); });
}

std::string rough_ratio(double ratio) {
  return ratio <= least_ratio_shown ? fmt::format("under {}x", least_ratio_shown) : rough_number(ratio) + "x";
}

std::string rough_floor(double value) {
  return two_digits(value, [](double scaled) { return std::floor(scaled + rounding_slack); });
}

std::string rough_ceiling(double value) {
  return two_digits(value, [](double scaled) { return std::ceil(scaled - rounding_slack); });
}

std::string cycles_text(double cycles) {
  int places = 0;
  for (double scaled = cycles; scaled > 0 && scaled < 99.95; scaled *= 10) ++places;
  return fmt::format("{:.{}f}", cycles, places);
}

std::string ratio_text(double ratio) { return three_digits(ratio) + "x"; }

std::string time_text(double nanoseconds) {
  constexpr double rounds_up_to_thousand = 999.5;
  for (const Text unit : {"ns", "us", "ms"}) {
    if (nanoseconds < rounds_up_to_thousand) return fmt::format("{} {}", three_digits(nanoseconds), unit);
    nanoseconds /= 1000;
  }
  return three_digits(nanoseconds) + " s";
}

std::string time_change_text(double base_nanoseconds, double diff_nanoseconds) {
  const auto text = [](double nanoseconds) { return nanoseconds == 0 ? "0" : time_text(nanoseconds); };
  return fmt::format("{} -> {}", text(base_nanoseconds), text(diff_nanoseconds));
}

std::string bytes_text(double bytes) {
  return bytes < 100 ? fmt::format("{:.3g} B", bytes) : fmt::format("{:.0f} B", bytes);
}

std::string callee_text(Text symbol) {
  const Text purpose = purpose_of_helper(symbol);
  return purpose.empty() ? fmt::format("`{}`", short_csharp_name(symbol)) : std::string(purpose);
}

std::string subject_of(const Finding& finding) {
  return is_measured_rule(finding.rule) ? finding.method : csharp_name(finding.method);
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
