// Makes a run: a folder of canonical listings and a manifest, which `diff` and `show` take as it is.
#pragma once

#include "cli/capture/dotnet.h"
#include "cli/capture/msbuild.h"
#include "normalize/model/listing.h"
#include "normalize/support/parallel.h"

namespace jitgate {

constexpr Text manifest_name = "jitgate-run.json";

// An instruction-set level, and the settings that select it on .NET 8 to 10.
struct Level {
  std::string name;
  Environment settings;

  std::string scope() const { return name == "native" ? "" : name; }
};

// The levels among those named that this CPU can reach. `notices` gets what is therefore not checked.
std::vector<Level> reachable_levels(const Strings& names, Strings& notices);

struct Job {
  const RecordArguments& settings;
  Strings filter;
  std::string runtime;
  Environment environment;
  std::vector<Level> levels;
  std::vector<Built> assemblies;  // unless there is a command
  Strings command;
  fs::path source_root;  // source paths are made relative to it
  fs::path folder;       // where a command runs
  std::string commit;
  Parallel parallel;
  bool reads_cache = false;
  bool writes_cache = false;
  size_t run = 0;  // of several, each of which is recorded by itself
};

Job make_job(const RecordArguments& settings, const Strings& filter, const Variant& side, std::vector<Level> levels,
             Parallel parallel);

// Replaces the run in that folder. False, and nothing is written, if the assemblies have no code that is wanted.
bool record_run(const Job& job, const fs::path& output, TemporaryFolder& scratch);
[[noreturn]] void fail_for_lack_of_code(const Job& job);

// One level's canonical text, which is empty without code, and the runtime that made it.
struct Recorded {
  std::string text;
  std::string runtime;
  bool is_repeatable = true;
};

// compile_ahead.cpp and observe.cpp
Recorded compile_ahead(const Job& job, const Built& built, const Level& level, const fs::path& scratch);
Recorded observe_command(const Job& job, const Level& level, const fs::path& scratch);

// profile.cpp: the command under perf, and then what perf saw in one process.
void require_perf(const fs::path& scratch);
Command under_perf(Command command, const fs::path& scratch);
Strings prepare_profile(const Strings& processes, const fs::path& scratch);
Listing annotate_process(const std::string& process, double warm_up_seconds, const fs::path& scratch);

Environment level_environment(const Job& job, const Level& level, const fs::path& scratch);

}  // namespace jitgate
