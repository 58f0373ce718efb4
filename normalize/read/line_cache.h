#pragma once

#include "normalize/isa/isa.h"

namespace jitgate {

// As `isa.parse`. Most lines of a listing have been seen before, so each thread remembers the short ones it parsed.
bool parse_with_cache(const Isa& isa, Text text, bool bare_hex, Code& code);

}  // namespace jitgate
