#pragma once

#include <functional>

#include "normalize/support/text.h"

namespace jitgate {

// By its first bytes: gzip, zstd, xz, bzip2, zip or tar.
bool is_archive(Text bytes);

// Unpacks the wanted files, in memory. A lone compressed file has an empty name. Fails past the limits.
void unpack(Text bytes, const std::string& path, const std::function<bool(Text name)>& wanted,
            const std::function<void(const std::string& name, std::string content)>& take);

}  // namespace jitgate
