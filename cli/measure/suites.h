// Builds the change's benchmarks, and lays them out twice: over the change's libraries, and over the base's.
#pragma once

#include "cli/workspace/workspace.h"

namespace jitgate {

// One benchmark project, ready to run.
struct Suite {
  std::string project;
  std::string framework;
  Both<fs::path> assemblies;  // each in a folder of its own, with all that it needs
  Both<fs::path> source_roots;
  Strings changed_files;  // in which those folders differ
  // Where the base has to run the benchmarks as they were compiled for the change, their source files.
  std::vector<fs::path> sources_compiled_once;
};

struct BuiltSuites {
  std::vector<Suite> suites;
  Strings notices;
  bool has_base = true;  // otherwise both sides are one build with one setting
};

// `named` are the user's paths of projects; without any, those that use BenchmarkDotNet. Fails if there is none.
Strings choose_benchmark_projects(const Strings& named, const fs::path& user_root, Projects& projects);

BuiltSuites build_suites(const Strings& named, const WorkspaceRequest& request, SideTrees& sides);

// Two copies of the folder of a built assembly. Returns the assembly in each.
Both<fs::path> copy_for_each_side(const fs::path& assembly);

// Those of the projects that `build_suites` would build, where each has a folder to itself.
BorrowedFiles files_of_benchmarks(const Strings& named, const fs::path& user_root, const SourceTree& tree);

// Says how to use the benchmarks that the repository has. Empty if it has none.
std::string hint_of_benchmarks(const SideTrees& sides);

}  // namespace jitgate
