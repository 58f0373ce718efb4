#include "cli/record/recording.h"

#include <algorithm>

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/record/host_report.h"
#include "cli/record/partial_recording.h"
#include "cli/record/recording_cache.h"
#include "engine/report/json_stream.h"
#include "normalize/model/canonical.h"
#include "normalize/model/levels.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string manifest(const Job& job, const std::string& runtime) {
  Strings settings;
  for (const auto& [name, value] : job.environment) settings.push_back(fmt::format("{}={}", name, value));
  Strings levels;
  for (const Level& level : job.levels) levels.push_back(level.name);
  Strings assemblies;
  for (const Built& built : job.assemblies) assemblies.push_back(built.assembly.filename().string());
  Text mode = job.settings.profile ? "profile" : "command";
  if (job.settings.command.empty()) mode = "compiled-ahead";
  const Json json = {{"run_format", 1},
                     {"jitgate", JITGATE_VERSION},
                     {"mode", mode},
                     {"runtime", runtime},
                     {"framework", job.assemblies.empty() ? "" : job.assemblies[0].framework},
                     {"assemblies", assemblies},
                     {"commit", job.commit},
                     {"levels", levels},
                     {"settings", settings},
                     {"static_constructors", !job.settings.no_constructors},
                     {"command", job.settings.command},
                     {"filter", job.filter},
                     {"cpu_features", cpu_features()}};
  return json_text(json, 2) + "\n";
}

std::string key_of_folded(const Built& built, const Level& level) {
  return fmt::format("{} {}", built.assembly.filename().string(), scope_of(level.name, built.other_framework));
}

std::optional<Recorded> recall(const Compiling& compiling, Text selection) {
  const Job& job = compiling.job;
  std::optional<Recorded> cached = job.uses_cache ? CachedRecording(compiling, selection).read() : std::nullopt;
  const auto of_diff = job.folded_in_diff.find(key_of_folded(compiling.built, compiling.level));
  if (!cached || (of_diff != job.folded_in_diff.end() && !have_same_values(cached->folded, of_diff->second)))
    return std::nullopt;
  log_step(compiling.name() + ": using the cached recording");
  return cached;
}

// Both sides of a comparison take the same way: all methods if the base has a whole recording, or else those needed.
Recorded compile_or_recall(const Compiling& compiling, TemporaryFolder& scratch) {
  const Job& job = compiling.job;
  const std::optional<CachedBase> base = find_cached_base(compiling);
  if (base) {
    if (std::optional<Recorded> patched = patch_cached_base(compiling, *base, scratch)) return std::move(*patched);
  }
  std::string selection;
  if (job.needed && !base && !(job.uses_cache && CachedRecording(compiling).read())) {
    selection = selection_of(job.outlines->of(compiling.built, job.source_root), *job.needed, job.is_for_verdict);
    if (selection.empty()) return {};
  }
  if (std::optional<Recorded> cached = recall(compiling, selection)) return std::move(*cached);
  log_step(fmt::format("compiling {} of {}", selection.empty() ? "every method" : "what the filter needs",
                       compiling.name()));
  Recorded recorded = compile_ahead(compiling, selection, scratch);
  if (job.uses_cache) CachedRecording(compiling, selection).write(recorded);
  return recorded;
}

void remove_old_listings(const fs::path& folder) {
  for (const std::string& name : is_folder(folder.string()) ? list_files(folder.string()) : Strings{}) {
    const std::string path = (folder / name).string();
    const std::string level = fs::path("run." + name).stem().extension().string();
    const bool is_of_level = name.ends_with(".asm") && !contains(name, '/') && is_level(after(level, "."));
    if (is_of_level && read_start(path, canonical_header.size()) == canonical_header) remove_file(path);
  }
}

}  // namespace

std::string Compiling::name() const {
  return fmt::format("{}{}{} ({})", built.assembly.filename().string(), built.other_framework.empty() ? "" : " for ",
                     built.other_framework, level.name);
}

Job make_job(const RecordingOptions& settings, const Strings& filter, const Variant& side, Parallel parallel) {
  const Variant variant = side.over(settings.both);
  Job job = {settings, filter, variant.runtime};
  job.environment = variant.variables();
  job.command = settings.command;
  job.parallel = std::move(parallel);
  return job;
}

Environment level_environment(const Job& job, const Level& level, const fs::path& scratch) {
  Environment environment = job.environment;
  for (const auto& [name, value] : level.settings) {
    // What the user sets holds for the second JIT too.
    if (!job.environment.contains(replace_all(name, "DOTNET_Cross", "DOTNET_"))) environment.insert({name, value});
  }
  for (const auto& [name, value] : job.environment) {
    if (starts_with_any(name, {"DOTNET_EnableAVX", "DOTNET_EnableHWIntrinsic"}) && value == "0")
      environment.erase("JITGATE_CROSS_AVX512");
  }
  environment.merge(dotnet_environment(scratch));
  return environment;
}

std::vector<Level> levels_for(const std::vector<Job>& jobs, TemporaryFolder& scratch, Strings& notices) {
  LevelRequest request = {jobs.at(0).settings};
  for (const Job& job : jobs) {
    if (!job.command.empty()) request.runtimes.push_back(find_runtime("", ""));
    for (const Built& built : job.assemblies) {
      request.assemblies.push_back(built);
      request.runtimes.push_back(find_runtime(job.runtime, built.framework));
    }
  }
  return choose_levels(request, scratch.make("levels"), notices);
}

RunFacts record_run(const Job& job, const fs::path& output, TemporaryFolder& scratch) {
  OutputFiles files(OutputFiles::Kind::unnamed);
  std::string runtime;
  RunFacts facts;
  const auto add = [&](const std::string& name, const Recorded& recorded) {
    if (recorded.text.empty()) return;
    files.write((output / (name + ".asm")).string(), [&](const Sink& sink) { sink(recorded.text); });
    runtime = recorded.runtime;
    facts.levels.insert(recorded.level);
  };
  for (const Level& level : job.levels) {
    if (!job.command.empty()) {
      log_step(fmt::format("running {} ({})", job.command[0], level.name));
      add(level.name, observe_command(job, level, scratch.make("level")));
    }
    std::map<std::string, int> uses;
    for (const Built& built : job.assemblies) {
      const std::string name = built.assembly.stem().string();
      const std::string prefix = ++uses[name] > 1 ? fmt::format("{}-{}.", name, uses[name]) : name + ".";
      Recorded recorded = compile_or_recall({job, built, level}, scratch);
      add((job.assemblies.size() > 1 ? prefix : "") + level.name, recorded);
      facts.folded[key_of_folded(built, level)] = std::move(recorded.folded);
    }
  }
  if (facts.levels.empty()) return facts;
  files.write((output / manifest_name).string(), [&](const Sink& sink) { sink(manifest(job, runtime)); });
  remove_old_listings(output);
  files.commit();
  return facts;
}

void fail_for_lack_of_code(const Job& job) {
  fail("{}: the JIT optimised none of its methods; check --filter, and that it is a Release build",
       job.assemblies.at(0).assembly.filename().string());
}

}  // namespace jitgate
