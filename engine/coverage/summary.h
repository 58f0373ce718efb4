// The counts and totals of a comparison, and what its reader should know before trusting the findings.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

void summarise(Comparison& comparison);

// notices.cpp
void add_notices(Comparison& comparison);

}  // namespace jitgate
