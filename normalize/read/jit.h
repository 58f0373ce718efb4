#pragma once

#include "normalize/read/builder.h"

namespace jitgate::jit {

constexpr Text footer_mark = "; Total bytes of code";

// Reads the lines of a JIT listing or a bare snippet. Returns the number of jumps to missing labels.
int read_lines(Text body, CodeBuilder& builder);

// Without `0x`, and with no blank after a comma, the lines were copied from BenchmarkDotNet.
bool has_bare_hex(Text body);

// Takes what follows "Total bytes of code".
void read_footer(Text footer, Method& method);

}  // namespace jitgate::jit
