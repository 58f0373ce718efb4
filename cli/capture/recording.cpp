#include "cli/capture/recording.h"

#include <algorithm>

#include "cli/capture/cache.h"
#include "cli/capture/tools.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/json_stream.h"
#include "normalize/model/canonical.h"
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

// By all that the host will load and how it will run, and nothing of how that came to be built.
fs::path cache_entry(const Job& job, const Built& built, const Level& level) {
  const RecordArguments& settings = job.settings;
  std::string key = fmt::format("{} {} {} {} {} {} {} {} {}", JITGATE_VERSION, host_stamp(),
                                find_runtime(job.runtime, built.framework).stamp(), cpu_features(),
                                built.assembly.filename().string(), settings.no_constructors,
                                settings.constructor_seconds, job.run, inherited_settings());
  for (const auto& [name, value] : job.environment) key += fmt::format("\n{}={}", name, value);
  for (const std::string& request : settings.instantiate) key.append("\n").append(request);
  Strings loaded = built.references;
  for (const std::string& name : list_files(built.assembly.parent_path().string())) {
    if (is_one_of(fs::path(name).extension().string(), {".dll", ".exe", ".pdb", ".so"}) || name.ends_with(".deps.json"))
      loaded.push_back((built.assembly.parent_path() / name).string());
  }
  for (const std::string& path : loaded)
    key += fmt::format("\n{} {}", fs::path(path).filename().string(), hash_text(read_file(path)));
  return cache_folder() / "runs" / fmt::format("{:016x}", hash_text(key)) / (level.name + ".asm");
}

Recorded compile_or_recall(const Job& job, const Built& built, const Level& level, TemporaryFolder& scratch) {
  const std::string name = built.assembly.filename().string();
  const fs::path entry = job.reads_cache ? cache_entry(job, built, level) : fs::path();
  if (std::optional<std::string> text = job.reads_cache ? read_cached(entry) : std::nullopt) {
    log_step(fmt::format("{} ({}): using the cached recording", name, level.name));
    return {std::move(*text), find_runtime(job.runtime, built.framework).version};
  }
  log_step(fmt::format("compiling every method of {} ({})", name, level.name));
  const fs::path folder = scratch.make("level");
  Recorded recorded = compile_ahead(job, built, level, folder);
  // A raw listing can take a gigabyte.
  fs::remove_all(folder);
  if (job.reads_cache && job.writes_cache && recorded.is_repeatable) write_cached(entry, recorded.text);
  return recorded;
}

void remove_old_listings(const fs::path& folder) {
  for (const std::string& name : is_folder(folder.string()) ? list_files(folder.string()) : Strings{}) {
    const std::string path = (folder / name).string();
    const std::string level = fs::path("run." + name).stem().extension().string();
    const bool is_of_level =
        name.ends_with(".asm") && !contains(name, '/') && is_one_of(level, {".native", ".avx2", ".v128"});
    if (is_of_level && read_start(path, canonical_header.size()) == canonical_header) remove_file(path);
  }
}

}  // namespace

std::vector<Level> reachable_levels(const Strings& names, Strings& notices) {
  const std::string features = " " + cpu_features() + " ";
  const bool is_arm = contains(features, " asimd ");
  const bool has_avx2 = contains(features, " avx2 ");
  const bool has_avx512 = contains(features, " avx512f ");
  // .NET 10 renamed the switch for AVX-512, and each runtime ignores the name it does not know.
  const Environment no_avx512 = {
      {"DOTNET_EnableAVX512F", "0"}, {"DOTNET_EnableAVX512", "0"}, {"DOTNET_EnableAVX10v1", "0"}};
  const bool has_native = names.empty() || std::ranges::count(names, "native") > 0;
  std::vector<Level> levels;
  if (has_native) levels.push_back({"native", {}});
  for (const std::string& name : names) {
    if (!is_one_of(name, {"native", "avx2", "v128"})) fail("--isa {}: no such level; use native, avx2 or v128", name);
    if (std::ranges::count(levels, name, &Level::name) > 0) continue;
    if (name == "avx2" && !has_avx2) continue;
    if (has_native && (name == "avx2" ? !has_avx512 : !has_avx2)) {
      notices.push_back(fmt::format("On this CPU the level {} is the native one, so it was compiled once.", name));
      continue;
    }
    levels.push_back({name, no_avx512});
    if (name == "v128") levels.back().settings["DOTNET_EnableAVX2"] = "0";
  }
  if (levels.empty()) fail("--isa: this CPU cannot reach the level avx2; use native or v128");
  const auto has = [&](Text name) { return std::ranges::count(levels, name, &Level::name) > 0; };
  std::string missing = has_avx512 && has_native ? "" : "AVX-512, ";
  if (!has("avx2") && !(has_native && has_avx2 && !has_avx512)) missing += "AVX2, ";
  if (is_arm || (!has("v128") && has_avx2)) missing += is_arm ? "SSE, " : "128-bit x64 (see --isa), ";
  if (!is_arm) missing += "NEON, ";
  notices.push_back(fmt::format("Not checked here: the paths for {}.", missing.substr(0, missing.size() - 2)));
  return levels;
}

Job make_job(const RecordArguments& settings, const Strings& filter, const Variant& side, std::vector<Level> levels,
             Parallel parallel) {
  if (settings.profile && settings.command.empty())
    fail("--profile: needs a command to run, as in `--profile -- dotnet bench.dll`");
  Job job = {settings, filter, side.runtime.empty() ? settings.both.runtime : side.runtime, {}, std::move(levels)};
  if (!job.runtime.empty() && !settings.command.empty())
    fail("--runtime: a command chooses its own runtime; name the dotnet or corerun in the command");
  for (const Strings* entries : {&settings.both.environment, &side.environment}) {
    for (const std::string& entry : *entries) {
      if (!contains(entry, '=') || entry[0] == '=') fail("{}: write a setting as NAME=VALUE", entry);
      job.environment[std::string(before(entry, "="))] = after(entry, "=");
    }
  }
  job.command = settings.command;
  job.parallel = std::move(parallel);
  return job;
}

Environment level_environment(const Job& job, const Level& level, const fs::path& scratch) {
  Environment environment = job.environment;
  environment.insert(level.settings.begin(), level.settings.end());
  environment.merge(dotnet_environment(scratch));
  return environment;
}

bool record_run(const Job& job, const fs::path& output, TemporaryFolder& scratch) {
  OutputFiles files;
  std::optional<std::string> runtime;
  const auto add = [&](const std::string& name, const Recorded& recorded) {
    if (recorded.text.empty()) return;
    files.write((output / (name + ".asm")).string(), [&](const Sink& sink) { sink(recorded.text); });
    runtime = recorded.runtime;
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
      add((job.assemblies.size() > 1 ? prefix : "") + level.name, compile_or_recall(job, built, level, scratch));
    }
  }
  if (!runtime) return false;
  files.write((output / manifest_name).string(), [&](const Sink& sink) { sink(manifest(job, *runtime)); });
  remove_old_listings(output);
  files.commit();
  return true;
}

void fail_for_lack_of_code(const Job& job) {
  fail("{}: the JIT optimised none of its methods; check --filter, and that it is a Release build",
       job.assemblies.at(0).assembly.filename().string());
}

}  // namespace jitgate
