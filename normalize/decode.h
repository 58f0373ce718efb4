#pragma once

#include "normalize/code.h"

namespace jitgate {

// Parses and scrubs one method into `code`, reusing its buffers. Trouble is reported in `code.damage`.
void decode(const Listing& listing, const Method& method, Code& code);

}  // namespace jitgate
