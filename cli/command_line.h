// Reads the command line, and runs the command that it names.
#pragma once

#include "cli/io/system.h"

namespace jitgate {

// Returns the exit status, 0 or 1, and throws Error for 2.
int run_command_line(const Strings& words);

}  // namespace jitgate
