// The .NET SDK and runtimes on this machine.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

struct Runtime {
  std::string host;     // `dotnet` or `corerun`
  fs::path folder;      // of System.Private.CoreLib.dll
  std::string version;  // empty for a corerun

  // The command that runs an assembly on it. May write a configuration file into `scratch`.
  // With a `model`, the assembly gets that program's dependencies and settings, and has to lie beside it.
  Strings command_for(const fs::path& assembly, const fs::path& scratch, const fs::path& model = {}) const;

  // Changes when the runtime does.
  std::string stamp() const;
};

// `choice` is a version, a path, or empty for the first runtime that can run `framework`, such as net8.0.
// A version that is not installed is fetched.
Runtime find_runtime(const std::string& choice, const std::string& framework);

// Of the runtimes that `choice` allows.
uint64_t newest_runtime_major(const std::string& choice);

fs::path newest_compiler();

// The folders in it that are named after a version, the newest first.
std::vector<fs::path> versions_in(const fs::path& folder);

// Always three, of `8.0.11` or `netstandard2.1`.
std::vector<uint64_t> version_numbers(Text version);

// 8 for net8.0. Nothing for .NET Standard, .NET Core and the .NET Framework.
std::optional<uint64_t> major_version_of(Text framework);

// Keeps the SDK quiet, and its temporary files in `scratch`.
Environment dotnet_environment(const fs::path& scratch);

}  // namespace jitgate
