#include "cli/dotnet/dotnet.h"

#include <algorithm>

#include "cli/dotnet/cache.h"
#include "cli/dotnet/installations.h"
#include "cli/dotnet/runtime_packs.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/json_stream.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// What its project set for the runtime, such as server GC.
Json properties_of(const fs::path& program) {
  const std::string path = fs::path(program).replace_extension(".runtimeconfig.json").string();
  if (program.empty() || !is_file(path)) return Json::object();
  const Json config = Json::parse(read_file(path), nullptr, false, true);
  if (!config.is_object()) fail("{}: is not valid JSON", path);
  return config.value("runtimeOptions", Json::object()).value("configProperties", Json::object());
}

}  // namespace

std::vector<fs::path> versions_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> versions(fs::directory_iterator(folder, error), {});
  std::erase_if(versions, [](const fs::path& path) { return !is_digit(path.filename().string()[0]); });
  std::ranges::sort(versions, std::greater<>(),
                    [](const fs::path& path) { return version_numbers(path.filename().string()); });
  return versions;
}

std::vector<uint64_t> version_numbers(Text version) {
  std::vector<uint64_t> numbers;
  while (!version.empty() && !is_digit(version[0])) version.remove_prefix(1);
  for (version = before(version, "-"); !version.empty();)
    numbers.push_back(parse_decimal(take_until(version, '.')).value_or(0));
  numbers.resize(3);
  return numbers;
}

std::optional<uint64_t> major_version_of(Text framework) {
  const bool is_modern =
      consume(framework, "net") && !framework.empty() && is_digit(framework[0]) && contains(framework, '.');
  return is_modern ? std::optional(version_numbers(framework)[0]) : std::nullopt;
}

Environment dotnet_environment(const fs::path& scratch) {
  // NuGet keeps its locks there. Two restores that do not share them damage each other's packages.
  const std::string locks = environment_value("NUGET_SCRATCH");
  Environment environment = {{"NUGET_SCRATCH", locks.empty() ? (cache_folder() / "nuget").string() : locks},
                             {"DOTNET_NOLOGO", "1"},
                             {"DOTNET_CLI_TELEMETRY_OPTOUT", "1"},
                             {"MSBUILDDISABLENODEREUSE", "1"},
                             {"MSBUILDTERMINALLOGGER", "off"},
                             {"DOTNET_CLI_FORCE_UTF8_ENCODING", "true"},
                             {"DOTNET_JitDisasm", ""},
                             {"DOTNET_JitStdOutFile", ""}};
  for (const char* variable : this_system().temporary_folder_variables) environment[variable] = scratch.string();
  return environment;
}

Strings Runtime::command_for(const fs::path& assembly, const fs::path& scratch, const fs::path& model) const {
  const Json properties = properties_of(model);
  Strings words = {host};
  if (version.empty()) {
    for (const auto& [name, value] : properties.items())
      words.insert(words.end(),
                   {"-p", fmt::format("{}={}", name, value.is_string() ? value.get<std::string>() : json_text(value))});
  } else {
    const bool has_web = is_folder((folder / "../../Microsoft.AspNetCore.App" / version).string());
    const std::string config = (scratch / "host.runtimeconfig.json").string();
    const Json framework = {{"name", has_web ? "Microsoft.AspNetCore.App" : "Microsoft.NETCore.App"},
                            {"version", version}};
    write_file(config,
               json_text({{"runtimeOptions",
                           {{"rollForward", "Disable"}, {"framework", framework}, {"configProperties", properties}}}}));
    words.insert(words.end(), {"exec", "--runtimeconfig", config});
    if (const std::string dependencies = fs::path(model).replace_extension(".deps.json").string();
        !model.empty() && is_file(dependencies))
      words.insert(words.end(), {"--depsfile", dependencies});
  }
  words.push_back(assembly.string());
  return words;
}

Runtime find_runtime(const std::string& choice, const std::string& framework) {
  const bool is_path = !choice.empty() && !is_digit(choice[0]);
  if (is_path && !is_file(choice))
    fail("{}: no such runtime; give a version such as 9, or the path of a dotnet or corerun", choice);
  if (is_path && real_path(choice).stem() == "corerun")
    return {real_path(choice).string(), real_path(choice).parent_path(), ""};
  const std::vector<fs::path> hosts = is_path ? std::vector{host_behind(choice)} : installed_hosts();
  const bool is_modern = major_version_of(framework).has_value();
  const uint64_t least = std::max<uint64_t>(8, major_version_of(framework).value_or(0));
  std::optional<Runtime> best;
  for (const fs::path& host : hosts) {
    for (const fs::path& folder : versions_in(host.parent_path() / "shared/Microsoft.NETCore.App")) {
      const std::string version = folder.filename().string();
      const uint64_t major = version_numbers(version)[0];
      if (major < least || !(is_path || choice.empty() || is_version_meant(version, choice))) continue;
      const uint64_t best_major = best ? version_numbers(best->version)[0] : major;
      if (!best || (is_modern ? major < best_major : major > best_major)) best = {host.string(), folder, version};
    }
  }
  if (best) return *best;
  const bool is_version = !is_path && !choice.empty();
  if (is_version && version_numbers(choice)[0] < least)
    fail("runtime {}: {} needs .NET {} or later; choose another runtime{}", choice, is_modern ? framework : "jitgate",
         least, is_modern ? ", or another --framework" : "");
  if (is_version) return runtime_from_pack(choice);
  fail("{0}: has no runtime of .NET {1} or later; `--runtime {1}` fetches one, or choose another --framework",
       hosts[0].string(), least);
}

uint64_t newest_runtime_major(const std::string& choice) {
  const Runtime runtime = find_runtime(choice, "");
  if (!runtime.version.empty()) return version_numbers(runtime.version)[0];
  // A corerun has no version of its own, but its class library has a TargetFramework attribute.
  const std::string library = (runtime.folder / "System.Runtime.dll").string();
  const std::string bytes = is_file(library) ? read_file(library) : "";
  return parse_decimal(before(after(bytes, ".NETCoreApp,Version=v"), ".")).value_or(UINT64_MAX);
}

std::string Runtime::stamp() const {
  std::string stamp = folder.string();
  // A corerun is rebuilt in place.
  for (const std::string& file : {this_system().library_file("clrjit"), this_system().library_file("coreclr"),
                                  std::string("System.Private.CoreLib.dll")}) {
    std::error_code error;
    stamp += fmt::format(" {}", fs::last_write_time(folder / file, error).time_since_epoch().count());
  }
  return stamp;
}

fs::path newest_compiler() {
  const fs::path dotnet = sdk_host();
  const std::vector<fs::path> sdks = versions_in(dotnet.parent_path() / "sdk");
  if (sdks.empty()) fail("{}: has no SDK; install the .NET SDK, version 8 or later", dotnet.string());
  return sdks[0] / "Roslyn/bincore/csc.dll";
}

}  // namespace jitgate
