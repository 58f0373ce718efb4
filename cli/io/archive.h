#pragma once

#include <functional>

#include "normalize/support/text.h"

namespace jitgate {

enum class Interest : uint8_t { none, optional, required };

// Unpacks the wanted files of a zip or tar, in memory, and undoes gzip, zstd, xz and bzip2. A lone compressed file has
// an empty name. False if the bytes are none of those. Fails past the limits.
bool unpack(Text bytes, const std::string& path, const std::function<Interest(Text name)>& interest_in,
            const std::function<void(const std::string& name, std::string content)>& take);

}  // namespace jitgate
