// Where .NET is installed. Each installation is known by its `dotnet`, which has `shared` and `sdk` beside it.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

// The `dotnet` that a program starts, which may be a link, a wrapper script or a version manager's shim.
fs::path host_behind(const fs::path& program);

// That on PATH, that of DOTNET_ROOT, and those that the working directory's global.json names. Fails without any.
const std::vector<fs::path>& installed_hosts();

// The first of those that has an SDK.
fs::path sdk_host();

// For the copy of a global.json, whose `sdk.paths` are relative to the original and often ignored by git.
void keep_sdk_paths(const fs::path& copy, const fs::path& original);

// An old commit often pins an SDK that is long gone, so its copy then gets the working tree's. Returns the version that
// was pinned, or nothing if it was left alone.
std::string replace_missing_sdk(const fs::path& copy, const fs::path& original);

}  // namespace jitgate
