// Builds the change's benchmarks, and lays them out twice: over the change's libraries, and over the base's.
#pragma once

#include "cli/workspace/workspace.h"

namespace jitgate {

// One benchmark project, ready to run.
struct Suite {
  std::string project;
  std::string framework;
  Both<fs::path> assemblies;  // each in a folder of its own, with all that it needs
  Strings changed_files;      // in which those folders differ
  // Where the base has to run the benchmarks as they were compiled for the change, their source files.
  std::vector<fs::path> sources_compiled_once;
};

struct BuiltSuites {
  std::vector<Suite> suites;
  Strings notices;
};

// `named` are the user's paths of projects; without any, those that use BenchmarkDotNet are built. Fails if there is
// none.
BuiltSuites build_suites(const Strings& named, const WorkspaceRequest& request, SideTrees& sides);

// Says how to use the benchmarks that the repository has. Empty if it has none.
std::string hint_of_benchmarks(const SideTrees& sides);

}  // namespace jitgate
