// Undoes what saving, pasting and logging do to a listing.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

// Nothing if the bytes can be read as they are. Fails for binary data and for lines past the limit.
std::optional<std::string> clean_text(Text bytes, const std::string& path);

}  // namespace jitgate
