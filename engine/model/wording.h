// Phrases that findings and reports share.
#pragma once

#include <fmt/core.h>

#include "engine/model/expense.h"
#include "normalize/support/text.h"

namespace jitgate {

// "256 bits", "scalar" or "scalable"
std::string width_text(int bits);

// "1 call", "2 calls"
std::string counted(int64_t count, Text noun);

// Two significant digits: "0.25", "4.5", "16", "1200"
std::string rough_number(double value);

// "range or overflow check"
Text noun_for(Expense expense);

}  // namespace jitgate
