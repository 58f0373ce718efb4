// The .NET SDK and runtimes on this machine.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

struct Runtime {
  std::string host;     // `dotnet` or `corerun`
  fs::path folder;      // of System.Private.CoreLib.dll
  std::string version;  // empty for a corerun

  // The command that runs an assembly on it. May write a configuration file into `scratch`.
  std::vector<std::string> command_for(const fs::path& assembly, const fs::path& scratch) const;
};

// `choice` is a version, a path, or empty for the first runtime that can run `framework`, such as net8.0.
Runtime find_runtime(const std::string& choice, const std::string& framework);

// Changes whenever an SDK or runtime that a recording could use does.
std::string installation_stamp(const std::string& choice);

struct Built {
  fs::path assembly;
  std::string framework;
};

// In Release, with all output under `scratch`. An empty framework picks the project's newest.
Built build_project(const fs::path& project, const std::string& framework, const fs::path& scratch,
                    double timeout_seconds);

// The only project among these files, or the only one that is not a test, benchmark or sample.
std::string choose_project(const std::vector<std::string>& files, const std::string& where);

// The C# in host/, compiled once into the cache.
fs::path host_assembly(const Runtime& runtime);
fs::path startup_hook_assembly();

// Changes with the host's source, and so with what a recording holds.
uint64_t host_stamp();

fs::path cache_folder();

// Keeps the SDK quiet, and its temporary files in `scratch`.
Environment dotnet_environment(const fs::path& scratch);

}  // namespace jitgate
