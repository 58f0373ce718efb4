// Runtimes that are not installed, made from NuGet's runtime packs and kept in the cache.
#pragma once

#include "cli/dotnet/dotnet.h"

namespace jitgate {

// `choice` is a version such as 8 or 9.0.4. One that is in the cache is taken, and otherwise the latest patch.
Runtime runtime_from_pack(const std::string& choice);

// Whether 8.0.11 is meant by `8`, `8.0` or `8.0.11`.
bool is_version_meant(Text version, Text choice);

}  // namespace jitgate
