#pragma once

#include "normalize/read/builder.h"

namespace jitgate::jit {

// Reads the lines of a JIT listing or a bare snippet. Returns the number of jumps to missing labels.
int read_lines(Text body, CodeBuilder& builder);

// Takes what follows "Total bytes of code".
void read_footer(Text footer, Method& method);

}  // namespace jitgate::jit
