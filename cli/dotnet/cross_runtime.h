// The JITs for other targets, and a runtime that loads one beside its own.
#pragma once

#include "cli/dotnet/dotnet.h"

namespace jitgate {

// Code that this CPU may be unable to run comes from a second JIT: see cross_jit/adapter.cpp.
enum class CrossJit : uint8_t { none, arm64, avx512 };

// For arm64, the cached one from Crossgen2's package of the runtime's version, which is restored from NuGet once.
fs::path cross_jit(const Runtime& runtime, CrossJit target, double timeout_seconds);

// A second JIT has to lie beside the runtime, so this copies the runtime into `folder` and adds cross_jit/adapter.cpp.
Runtime copy_with_adapter(const Runtime& runtime, const fs::path& folder);

// The settings under which such a copy lists what that JIT makes, in place of its own code.
Environment cross_settings(const fs::path& jit);

}  // namespace jitgate
