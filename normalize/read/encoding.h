#pragma once

#include "normalize/support/text.h"

namespace jitgate {

// UTF-16, as PowerShell writes it, in UTF-8. Nothing for any other bytes.
std::optional<std::string> from_utf16(Text bytes, const std::string& path);

}  // namespace jitgate
