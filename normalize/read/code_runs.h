// Finds the stretches of instructions in text that has no heading to go by.
#pragma once

#include "normalize/model/listing.h"

namespace jitgate {

struct CodeRun {
  Text text;  // from its first label or instruction to its last line, with its footer if it has one
  Arch arch = Arch::unknown;
  int instructions = 0;
};

// One for each method that the text seems to hold.
std::vector<CodeRun> find_code_runs(Text text);

}  // namespace jitgate
