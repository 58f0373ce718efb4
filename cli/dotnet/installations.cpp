#include "cli/dotnet/installations.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/json_stream.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr Text path_of_running_host = "$host$";

fs::path host_in(const fs::path& root) { return root / ("dotnet" + std::string(this_system().program_suffix)); }

// The SDK itself reports one that is not valid.
Json read_global_json(const fs::path& path) { return Json::parse(read_file(path.string()), nullptr, false, true); }

void replace_global_json(const fs::path& copy, const Json& settings) {
  // It may be a link to a file of the user's.
  remove_file(copy.string());
  write_file(copy.string(), json_text(settings));
}

std::vector<Json*> sdk_paths_in(Json& settings) {
  const Json::json_pointer place("/sdk/paths");
  std::vector<Json*> paths;
  if (!settings.contains(place)) return paths;
  for (Json& path : settings[place]) {
    if (path.is_string() && path.get<std::string>() != path_of_running_host) paths.push_back(&path);
  }
  return paths;
}

std::vector<fs::path> roots_in_global_json() {
  fs::path folder = fs::current_path();
  for (; !is_file((folder / "global.json").string()); folder = folder.parent_path()) {
    if (!folder.has_relative_path()) return {};
  }
  Json settings = read_global_json(folder / "global.json");
  std::vector<fs::path> roots;
  std::ranges::transform(sdk_paths_in(settings), std::back_inserter(roots),
                         [&](const Json* path) { return folder / path->get<std::string>(); });
  return roots;
}

std::vector<fs::path> find_hosts() {
  std::vector<fs::path> hosts;
  if (const std::string on_path = find_program("dotnet"); !on_path.empty()) hosts.push_back(host_behind(on_path));
  std::vector<fs::path> roots = roots_in_global_json();
  if (const std::string root = environment_value("DOTNET_ROOT"); !root.empty()) roots.insert(roots.begin(), root);
  for (const fs::path& root : roots) {
    if (is_file(host_in(root).string())) hosts.push_back(real_path(host_in(root)));
  }
  if (hosts.empty()) fail("dotnet: not on PATH, nor in DOTNET_ROOT; install the .NET SDK, version 8 or later");
  return hosts;
}

}  // namespace

// A shim chooses by the working directory, and might choose otherwise in a temporary one. So it is asked only once.
fs::path host_behind(const fs::path& program) {
  fs::path real = real_path(program);
  if (is_folder((real.parent_path() / "host/fxr").string())) return real;
  // A line is `Microsoft.NETCore.App 8.0.11 [/usr/lib/dotnet/shared/Microsoft.NETCore.App]`.
  const std::string runtimes =
      run_checked({{absolute_path(program).string(), "--list-runtimes"}}, program.string() + ": listing its runtimes");
  Text rest = after(after(runtimes, "Microsoft.NETCore.App "), "[");
  Text folder = take_line(rest);
  const bool has_runtime = consume_suffix(folder, "]");
  const fs::path host = host_in(fs::path(folder).parent_path().parent_path());
  if (!has_runtime || !is_file(host.string()))
    fail("{}: starts no installation of .NET that has a runtime; install the .NET SDK, version 8 or later",
         program.string());
  return real_path(host);
}

const std::vector<fs::path>& installed_hosts() {
  static const std::vector<fs::path> hosts = find_hosts();
  return hosts;
}

fs::path sdk_host() {
  for (const fs::path& host : installed_hosts()) {
    if (is_folder((host.parent_path() / "sdk").string())) return host;
  }
  fail("{}: has no SDK; install the .NET SDK, version 8 or later", installed_hosts()[0].string());
}

void keep_sdk_paths(const fs::path& copy, const fs::path& original) {
  Json settings = read_global_json(copy);
  const std::vector<Json*> paths = sdk_paths_in(settings);
  for (Json* path : paths) *path = (original.parent_path() / path->get<std::string>()).string();
  if (!paths.empty()) replace_global_json(copy, settings);
}

std::string replace_missing_sdk(const fs::path& copy, const fs::path& original) {
  const Json::json_pointer version("/sdk/version");
  Json settings = read_global_json(copy);
  const Json current = is_file(original.string()) ? read_global_json(original) : Json();
  if (!settings.contains(version) || !settings[version].is_string() ||
      (current.contains(version) && current[version] == settings[version]))
    return "";
  const TemporaryFolder scratch;
  const Command ask = {
      {sdk_host().string(), "--version"}, copy.parent_path().string(), dotnet_environment(scratch.path())};
  if (run_process(ask).ok()) return "";
  std::string missing = settings[version];
  settings.erase("sdk");
  if (current.contains("sdk")) settings["sdk"] = current["sdk"];
  replace_global_json(copy, settings);
  keep_sdk_paths(copy, original);
  return missing;
}

}  // namespace jitgate
