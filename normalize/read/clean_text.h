// Undoes what saving, pasting and logging do to a listing.
#pragma once

#include <utility>

#include "normalize/support/text.h"

namespace jitgate {

// Nothing if the bytes can be read as they are. Fails for binary data and for lines past the limit.
std::optional<std::string> clean_text(Text bytes, const std::string& path);

// The old and the new side, if the text is a unified diff of disassembly.
std::optional<std::pair<std::string, std::string>> split_unified_diff(Text text);

}  // namespace jitgate
