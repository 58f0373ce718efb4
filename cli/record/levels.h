// The instruction-set levels: the settings that make each the same on every machine, and which of them to compile.
#pragma once

#include <set>

#include "cli/dotnet/cross_runtime.h"
#include "cli/dotnet/msbuild.h"
#include "cli/record/recording_options.h"

namespace jitgate {

struct Level {
  std::string name;
  Environment settings;
  CrossJit cross_jit = CrossJit::none;

  std::string scope() const { return name == "native" ? "" : name; }
};

void require_known_levels(const Strings& names);

// What the runtime says of itself under some settings, and of the assemblies: see host/CpuPaths.cs.
struct CpuReport {
  std::string level;                          // the named level that its own code is of, if any
  std::set<std::string, std::less<>> tested;  // such as X86.Avx2 and Vector256
};

CpuReport ask_runtime(const Runtime& runtime, const std::vector<Built>& assemblies, Environment settings,
                      const fs::path& scratch);

struct LevelRequest {
  const RecordingOptions& settings;
  std::vector<Built> assemblies;  // of all sides
  std::vector<Runtime> runtimes;  // all that will compile them
};

// The levels of `settings.isa` that can be compiled here. `notices` gets what became of the others.
std::vector<Level> choose_levels(const LevelRequest& request, const fs::path& scratch, Strings& notices);

// Those that this CPU can run, of the levels that were compiled or, without any, of those that are asked for by name.
// `notices` gets the others. Fails if none is left.
std::vector<Level> runnable_levels(const Strings& asked, const std::vector<Level>& compiled, const Runtime& runtime,
                                   const fs::path& scratch, Strings& notices);

// `reached` holds the levels that the runtime reported.
void add_notice_of_unchecked(const RecordingOptions& settings, const std::set<std::string>& reached, Strings& notices);

}  // namespace jitgate
