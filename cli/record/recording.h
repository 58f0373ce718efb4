// Makes a run: a folder of canonical listings and a manifest, which `diff` and `show` take as it is.
#pragma once

#include "cli/record/levels.h"
#include "cli/record/outline.h"
#include "cli/record/reuse_index.h"
#include "normalize/model/listing.h"
#include "normalize/support/parallel.h"

namespace jitgate {

constexpr Text manifest_name = "jitgate-run.json";

// What static constructors computed, as `find_folded` gives it, by assembly and scope.
using FoldedValues = std::map<std::string, std::string>;

struct Job {
  const RecordingOptions& settings;
  Strings filter;
  std::string runtime;
  Environment environment;
  std::vector<Level> levels;
  std::vector<Built> assemblies;  // unless there is a command
  Strings command;                // with its paths led to the side's tree
  fs::path source_root;           // source paths are made relative to it
  fs::path folder;                // where a command runs
  std::string commit;
  Parallel parallel;
  // Only a base is cached. A constructor can read anything, so its entry is used only if it agrees with the diff.
  bool uses_cache = false;
  FoldedValues folded_in_diff;
  size_t run = 0;  // of several, each of which is recorded by itself
  // The rest lets it compile fewer methods.
  Outlines* outlines = nullptr;
  const Job* base = nullptr;      // whose cached recording has the code of all that the change cannot affect
  std::optional<NameSet> needed;  // the dotted names that a filter needs
  bool is_for_verdict = true;     // and not only to be looked at
};

Job make_job(const RecordingOptions& settings, const Strings& filter, const Variant& side, Parallel parallel);

// The levels for these jobs, which are the sides of one comparison and have their assemblies.
std::vector<Level> levels_for(const std::vector<Job>& jobs, TemporaryFolder& scratch, Strings& notices);

struct RunFacts {
  std::set<std::string> levels;  // that the runtime reported
  FoldedValues folded;
};

// Replaces the run in that folder. It has no levels, and nothing is written, if the assemblies have no code that is
// wanted.
RunFacts record_run(const Job& job, const fs::path& output, TemporaryFolder& scratch);
[[noreturn]] void fail_for_lack_of_code(const Job& job);

// One level's canonical text, which is empty without code, and the runtime that made it, with the level that that
// reported.
struct Recorded {
  std::string text;
  std::string runtime;
  std::string level;
  std::string folded;  // as `find_folded` gives it
  ReuseIndex index;
};

// One assembly at one level.
struct Compiling {
  const Job& job;
  const Built& built;
  const Level& level;
  Runtime runtime = find_runtime(job.runtime, built.framework);

  // "Lib.dll for net8.0 (avx2)"
  std::string name() const;
};

// compile_ahead.cpp and observe.cpp. `selection` has lines for host/Plan.cs, or none to compile every method.
Recorded compile_ahead(const Compiling& compiling, Text selection, TemporaryFolder& scratch);
Recorded observe_command(const Job& job, const Level& level, const fs::path& scratch);

Environment level_environment(const Job& job, const Level& level, const fs::path& scratch);

}  // namespace jitgate
