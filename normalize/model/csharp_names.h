// A method's name as its author would write it. Reports for people use these; JSON and listings keep the JIT's.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

// `Parser<int>.Scan(ReadOnlySpan<byte>)`, `new Parser(string)` or `Parser.Scan (lambda)`. What is no .NET method, such
// as a stub, a native symbol or a path, stays as it is.
std::string csharp_name(Text name);

// The same without parameters and type arguments: `Parser.Scan`.
std::string short_csharp_name(Text name);

}  // namespace jitgate
