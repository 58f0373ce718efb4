#include "cli/capture/dotnet.h"

#include <algorithm>

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/json_stream.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::vector<Text> host_sources() {
  return {
#include "host_sources.inc"
  };
}

constexpr Text startup_hook_source =
#include "StartupHook.cs.inc"
    ;

fs::path dotnet_on_path() {
  const std::string found = find_program("dotnet");
  if (found.empty()) fail("dotnet: not on PATH; install the .NET SDK, version 8 or later");
  return fs::canonical(found);
}

std::vector<uint64_t> version_numbers(Text version) {
  std::vector<uint64_t> numbers;
  while (!version.empty() && !is_digit(version[0])) version.remove_prefix(1);
  for (version = before(version, "-"); !version.empty();)
    numbers.push_back(parse_decimal(take_until(version, '.')).value_or(0));
  numbers.resize(3);
  return numbers;
}

// Newest first.
std::vector<fs::path> versions_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> versions(fs::directory_iterator(folder, error), {});
  std::erase_if(versions, [](const fs::path& path) { return !is_digit(path.filename().string()[0]); });
  std::ranges::sort(versions, std::greater<>(),
                    [](const fs::path& path) { return version_numbers(path.filename().string()); });
  return versions;
}

// The compiler is called directly, against the runtime's own assemblies: no project, restore or package is needed.
fs::path compile_into_cache(const std::string& name, const std::vector<Text>& sources, const Runtime& runtime,
                            Text target, const std::vector<Text>& references) {
  uint64_t key = hash_text(runtime.folder.string());
  for (const Text source : sources) key = mix_hash(key, hash_text(source));
  fs::path assembly = cache_folder() / fmt::format("tools-{:016x}", key) / (name + ".dll");
  if (is_file(assembly.string())) return assembly;

  const fs::path dotnet = dotnet_on_path();
  const std::vector<fs::path> sdks = versions_in(dotnet.parent_path() / "sdk");
  if (sdks.empty()) fail("{}: has no SDK; install the .NET SDK, version 8 or later", dotnet.string());
  log_step(fmt::format("building {} into the cache, once", name));
  TemporaryFolder scratch;
  const fs::path output = scratch.path() / (name + ".dll");
  Command command = {
      {dotnet.string(), (sdks[0] / "Roslyn/bincore/csc.dll").string(), "-nologo", "-noconfig", "-nostdlib", "-optimize",
       "-nullable:enable", fmt::format("-target:{}", target), "-out:" + output.string()},
      "",
      dotnet_environment(scratch.path())};
  for (const Text reference : references)
    command.words.push_back("-r:" + (runtime.folder / fmt::format("System.{}.dll", reference)).string());
  for (const Text source : sources) {
    command.words.push_back((scratch.make("source") / "file.cs").string());
    write_file(command.words.back(), source);
  }
  run_checked(command, name + ": compiling it");
  write_file(assembly.string(), read_file(output.string()));
  return assembly;
}

// What a build prints for itself comes before MSBuild's answer.
std::string property_in(Text output, const char* name) {
  const size_t start = output.starts_with("{") ? 0 : std::min(output.rfind("\n{"), output.size());
  const Json answer = Json::parse(output.substr(start), nullptr, false);
  if (!answer.is_object()) fail("MSBuild did not report {}; jitgate needs the .NET 8 SDK or a later one", name);
  return answer.value("Properties", Json::object()).value(name, "");
}

std::string newest_framework(Text frameworks) {
  Text best;
  const auto rank = [](Text name) {
    return std::tuple(name.size() > 3 && is_digit(name[3]) && contains(name, '.'), !contains(name, '-'),
                      contains(name, '.'), version_numbers(name));
  };
  while (!frameworks.empty()) {
    if (const Text name = trim(take_until(frameworks, ';')); best.empty() || rank(name) > rank(best)) best = name;
  }
  return std::string(best);
}

}  // namespace

uint64_t host_stamp() {
  uint64_t stamp = 0;
  for (const Text source : host_sources()) stamp = mix_hash(stamp, hash_text(source));
  return stamp;
}

fs::path cache_folder() {
  if (const std::string own = environment_value("JITGATE_CACHE"); !own.empty()) return fs::absolute(own);
  const std::string shared = environment_value("XDG_CACHE_HOME");
  if (shared.empty() && environment_value("HOME").empty())
    fail("HOME is not set, so there is no cache folder; set JITGATE_CACHE");
  return (shared.empty() ? fs::path(environment_value("HOME")) / ".cache" : fs::path(shared)) / "jitgate";
}

Environment dotnet_environment(const fs::path& scratch) {
  return {{"DOTNET_NOLOGO", "1"},           {"DOTNET_CLI_TELEMETRY_OPTOUT", "1"}, {"MSBUILDDISABLENODEREUSE", "1"},
          {"MSBUILDTERMINALLOGGER", "off"}, {"TMPDIR", scratch.string()},         {"DOTNET_JitDisasm", ""},
          {"DOTNET_JitStdOutFile", ""}};
}

std::vector<std::string> Runtime::command_for(const fs::path& assembly, const fs::path& scratch) const {
  if (version.empty()) return {host, assembly.string()};
  const bool has_web = is_folder((folder / "../../Microsoft.AspNetCore.App" / version).string());
  const std::string config = (scratch / "host.runtimeconfig.json").string();
  const Json framework = {{"name", has_web ? "Microsoft.AspNetCore.App" : "Microsoft.NETCore.App"},
                          {"version", version}};
  write_file(config, json_text({{"runtimeOptions", {{"rollForward", "Disable"}, {"framework", framework}}}}));
  return {host, "exec", "--runtimeconfig", config, assembly.string()};
}

Runtime find_runtime(const std::string& choice, const std::string& framework) {
  const bool is_path = !choice.empty() && !is_digit(choice[0]);
  if (is_path && !is_file(choice))
    fail("{}: no such runtime; give a version such as 9, or the path of a dotnet or corerun", choice);
  const fs::path host = is_path ? fs::canonical(choice) : dotnet_on_path();
  if (host.stem() == "corerun") return {host.string(), host.parent_path(), ""};
  const bool is_modern = framework.size() > 3 && is_digit(framework[3]) && contains(framework, '.');
  const uint64_t least = std::max<uint64_t>(8, is_modern ? version_numbers(framework)[0] : 0);
  std::optional<Runtime> best;
  for (const fs::path& folder : versions_in(host.parent_path() / "shared/Microsoft.NETCore.App")) {
    const std::string version = folder.filename().string();
    const uint64_t major = version_numbers(version)[0];
    const bool asked_for = is_path || choice.empty() || (version + ".").starts_with(choice + ".");
    if (major >= least && asked_for && (!best || (is_modern && major < version_numbers(best->version)[0])))
      best = {host.string(), folder, version};
  }
  if (!best)
    fail("{}: has no runtime {}of version {} or later; install one, or choose another with --runtime or --framework",
         host.string(), is_path || choice.empty() ? "" : choice + " ", least);
  return *best;
}

std::string installation_stamp(const std::string& choice) {
  std::string stamp = choice;
  for (const fs::path& host : {dotnet_on_path(), is_file(choice) ? fs::canonical(choice) : fs::path()}) {
    for (const char* part : {"sdk", "shared/Microsoft.NETCore.App"}) {
      for (const fs::path& version : host.empty() ? std::vector<fs::path>{} : versions_in(host.parent_path() / part))
        stamp += version.string();
    }
    // A corerun is rebuilt in place.
    for (const char* file : {"libclrjit.so", "System.Private.CoreLib.dll"}) {
      std::error_code error;
      stamp += std::to_string(fs::last_write_time(host.parent_path() / file, error).time_since_epoch().count());
    }
  }
  return stamp;
}

Built build_project(const fs::path& project, const std::string& framework, const fs::path& scratch,
                    double timeout_seconds) {
  const std::string name = project.filename().string();
  Command command = {{dotnet_on_path().string(), "msbuild", project.string(), "-nologo", "-p:Configuration=Release",
                      "-getProperty:TargetPath,TargetFramework,TargetFrameworks"},
                     project.parent_path().string(),
                     dotnet_environment(scratch),
                     timeout_seconds};
  Built built = {.framework = framework};
  if (framework.empty() && !contains(read_file(project.string()), "<TargetFramework>")) {
    built.framework =
        newest_framework(property_in(run_checked(command, name + ": reading the project"), "TargetFrameworks"));
  }
  command.words.insert(command.words.end(), {"-restore", "-t:Build", "-p:UseArtifactsOutput=true",
                                             "-p:ArtifactsPath=" + (scratch / "artifacts").string(),
                                             "-p:CopyLocalLockFileAssemblies=true", "-p:GeneratePackageOnBuild=false",
                                             "-p:RunAnalyzers=false", "-p:NuGetAudit=false", "-p:DebugType=portable"});
  // Restore must see every framework, or it fails for referenced projects that target another.
  if (!built.framework.empty())
    command.words.insert(command.words.end(),
                         {"-p:TargetFramework=" + built.framework, "-restoreProperty:Configuration=Release",
                          "-restoreProperty:UseArtifactsOutput=true", "-restoreProperty:NuGetAudit=false",
                          "-restoreProperty:ArtifactsPath=" + (scratch / "artifacts").string()});
  const std::string properties = run_checked(command, name + ": the build");
  built = {property_in(properties, "TargetPath"), property_in(properties, "TargetFramework")};
  if (!is_file(built.assembly.string()))
    fail("{}: the build made no assembly; name one of its frameworks with --framework", name);
  return built;
}

std::string choose_project(const std::vector<std::string>& files, const std::string& where) {
  std::vector<std::string> projects;
  std::ranges::copy_if(files, std::back_inserter(projects), [](Text name) {
    return name.ends_with(".csproj") || name.ends_with(".fsproj") || name.ends_with(".vbproj");
  });
  std::vector<std::string> libraries = projects;
  std::erase_if(libraries, [](const std::string& name) {
    return contains_any(lower_case(name), {"test", "bench", "sample", "example"});
  });
  if (projects.size() == 1 || libraries.size() == 1) return projects.size() == 1 ? projects[0] : libraries[0];
  if (projects.empty()) fail("{}: holds no project; name one with --project, or an assembly with --assembly", where);
  fail(
      "{}: holds {} projects, such as {} and {}; choose one with --project, or with `project` under [record] in "
      "jitgate.toml",
      where, projects.size(), projects[0], projects[1]);
}

fs::path host_assembly(const Runtime& runtime) {
  return compile_into_cache("JitgateHost", host_sources(), runtime, "exe",
                            {"Private.CoreLib", "Runtime", "Console", "Reflection.Metadata", "Collections.Immutable"});
}

fs::path startup_hook_assembly() {
  return compile_into_cache("JitgateHook", {startup_hook_source}, find_runtime("", ""), "library", {"Private.CoreLib"});
}

}  // namespace jitgate
