// The code that runs inside a .NET process, put into the cache when it is first needed.
#pragma once

#include "cli/dotnet/dotnet.h"

namespace jitgate {

// The C# in host/.
fs::path host_assembly(const Runtime& runtime);
fs::path startup_hook_assembly();

// Its output for one of the questions in host/Program.cs, on the newest runtime. `what` names the step in an error.
std::string ask_host(const Strings& question, const fs::path& scratch, const std::string& what);

// The C# in bench_host/.
fs::path bench_host_assembly(const Runtime& runtime);

// This system's library from preload/, which keeps the JIT's threads from printing into each other.
fs::path whole_methods_library();

// This system's library from sampler/.
fs::path sampler_library();

// The bytes of cross_jit/adapter.cpp.
Text cross_adapter_library();

// Changes with the host's source, and so with what a recording holds.
uint64_t host_stamp();

}  // namespace jitgate
