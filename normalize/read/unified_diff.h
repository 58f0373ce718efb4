#pragma once

#include <utility>

#include "normalize/support/text.h"

namespace jitgate {

// The old and the new side, if the text is a unified diff of disassembly. What its hunks skip becomes `...`.
std::optional<std::pair<std::string, std::string>> split_unified_diff(Text text);

}  // namespace jitgate
