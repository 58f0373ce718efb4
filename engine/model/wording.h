// Phrases that findings and reports share.
#pragma once

#include <fmt/core.h>

#include "engine/model/expense.h"
#include "engine/model/outcome.h"
#include "normalize/support/text.h"

namespace jitgate {

// "256 bits", "scalar" or "scalable"
std::string width_text(int bits);

// "1 call", "2 calls"
std::string counted(int64_t count, Text noun);

// Two significant digits: "0.25", "4.5", "16", "1200"
std::string rough_number(double value);

// An estimate says nothing more of a gain than that it is this large.
constexpr double least_ratio_shown = 0.01;

// "4.5x", "under 0.01x"
std::string rough_ratio(double ratio);

// Two digits too, but never above the value, or never below it.
std::string rough_floor(double value);
std::string rough_ceiling(double value);

// Three significant digits at least: "0.0625", "0.406", "41.2", "1087"
std::string cycles_text(double cycles);

// "0.031", "1.08", "140"
std::string three_digits(double value);

// Likewise: "1.08x", "12.5x", "140x"
std::string ratio_text(double ratio);

// Likewise: "0.42 ns", "830 ns", "1.25 us", "3.10 s"
std::string time_text(double nanoseconds);

// "212 ns -> 830 ns", "0 -> 410 ns"
std::string time_change_text(double base_nanoseconds, double diff_nanoseconds);

// "0 B", "0.024 B", "1048600 B"
std::string bytes_text(double bytes);

// "`List.Contains`", or for a helper of the runtime what it does: "a write barrier"
std::string callee_text(Text symbol);

// The finding's benchmark, or its method as C# spells it.
std::string subject_of(const Finding& finding);

// "range or overflow check"
Text noun_for(Expense expense);

}  // namespace jitgate
