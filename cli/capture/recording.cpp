#include "cli/capture/recording.h"

#include <algorithm>

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/json_stream.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string manifest(const Job& job, const std::string& runtime) {
  Strings settings;
  for (const auto& [name, value] : job.environment) settings.push_back(fmt::format("{}={}", name, value));
  Strings levels;
  for (const Level& level : job.levels) levels.push_back(level.name);
  Text mode = job.settings.profile ? "profile" : "command";
  if (job.settings.command.empty()) mode = "compiled-ahead";
  const Json json = {{"run_format", 1},
                     {"jitgate", JITGATE_VERSION},
                     {"mode", mode},
                     {"runtime", runtime},
                     {"framework", job.built.framework},
                     {"commit", job.commit},
                     {"levels", levels},
                     {"settings", settings},
                     {"static_constructors", !job.settings.no_constructors},
                     {"command", job.settings.command},
                     {"filter", job.filter},
                     {"cpu_features", cpu_features()}};
  return json_text(json, 2) + "\n";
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
  job.parallel = std::move(parallel);
  return job;
}

Environment level_environment(const Job& job, const Level& level, const fs::path& scratch) {
  Environment environment = job.environment;
  environment.insert(level.settings.begin(), level.settings.end());
  environment.merge(dotnet_environment(scratch));
  return environment;
}

void record_run(const Job& job, const fs::path& output, TemporaryFolder& scratch) {
  OutputFiles files;
  std::string runtime;
  for (const Level& level : job.levels) {
    log_step(fmt::format("{} ({})",
                         job.settings.command.empty()
                             ? "compiling every method of " + job.built.assembly.filename().string()
                             : "running " + job.settings.command[0],
                         level.name));
    const Recorded recorded =
        (job.settings.command.empty() ? compile_ahead : observe_command)(job, level, scratch.make("level"));
    files.write((output / (level.name + ".asm")).string(), [&](const Sink& sink) { sink(recorded.text); });
    runtime = recorded.runtime;
  }
  files.write((output / manifest_name).string(), [&](const Sink& sink) { sink(manifest(job, runtime)); });
  for (const std::string level : {"native", "avx2", "v128"}) {
    if (std::ranges::count(job.levels, level, &Level::name) == 0) remove_file((output / (level + ".asm")).string());
  }
  files.commit();
}

}  // namespace jitgate
