// Files that can be made again. Each has a checksum beside it, so one that was damaged counts as missing. Only their
// owner can read them, since recordings quote source.
#pragma once

#include "cli/io/files.h"

namespace jitgate {

fs::path cache_folder();

std::optional<std::string> read_cached(const fs::path& path);
void write_cached(const fs::path& path, Text bytes);

}  // namespace jitgate
