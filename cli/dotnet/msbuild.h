// Asks MSBuild about a project, and builds it.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

// What evaluation shows, without a restore.
struct ProjectFacts {
  Strings frameworks;
  std::string assembly_name;
  bool is_library = false;
  bool is_packable = false;
  bool is_tooling = false;  // tests, benchmarks, an analyzer, a build task or a reference assembly
  bool is_test_or_benchmark = false;
  bool uses_benchmarkdotnet = false;
  std::vector<fs::path> references;
  std::vector<fs::path> analyzers;  // projects that run in its compiler
  std::vector<fs::path> sources;    // complete only for one framework
};

// What another project made for a build that refers to it, directly or not.
struct ReferencedBuild {
  fs::path project;
  std::string framework;
  fs::path assembly;
};

struct Built {
  fs::path assembly;
  std::string framework;
  Strings references;            // the assemblies that it needs but does not carry, apart from the framework's
  std::vector<fs::path> inputs;  // its source files, and the projects that it refers to
  std::vector<ReferencedBuild> referenced_builds;
  uint64_t circumstances = 0;   // a hash of what the compiler got from outside the tree, the SDK and packages included
  std::string other_framework;  // set where it is compared beside its library's newest framework
  // Of the diff: why the files that it runs with may not be the base's. Completes "since"; empty if they are.
  std::string dependency_change;
};

// Which of a project's frameworks are restored for a build of one.
enum class Restores : uint8_t { all_frameworks, named, named_even_if_not_listed };

struct BuildSettings {
  std::string configuration;  // empty for Release
  Strings properties;         // the user's, as MSBuild's -p: takes them
  Restores restores = Restores::all_frameworks;
};

struct MsBuild {
  fs::path root;  // source paths become relative to it
  fs::path scratch;
  double timeout_seconds = 0;
  bool may_write_in_tree = false;  // otherwise all output goes to `scratch`
  bool keeps_server = false;
  BuildSettings settings;
  std::map<fs::path, fs::path> solutions;  // of each project that is in one, for $(SolutionDir)

  // The configuration, the solution's properties and the user's.
  Strings properties_of(const fs::path& project) const;

  // An empty framework stands for the project's only one, or for all.
  ProjectFacts evaluate(const fs::path& project, const std::string& framework = "") const;
  Built build(const fs::path& project, const std::string& framework, bool needs_restore) const;
};

// The newest that is for no particular system and that a runtime of `newest_major` can run.
std::string best_framework(const Strings& frameworks, uint64_t newest_major);

}  // namespace jitgate
