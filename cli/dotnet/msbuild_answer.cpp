#include "cli/dotnet/msbuild_answer.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/dotnet/installations.h"
#include "cli/io/output.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// MSBuild prints each error twice, among warnings, and still gives its answer.
std::string errors_in(const Finished& finished) {
  Strings errors;
  for (Text rest : {Text(finished.errors), Text(finished.output)}) {
    while (!rest.empty()) {
      const std::string line(trim(take_line(rest)));
      if (contains(line, ": error ") && std::ranges::count(errors, line) == 0) errors.push_back(line);
    }
  }
  constexpr size_t most_shown = 15;
  std::string text;
  for (const std::string& line : std::span(errors).first(std::min(errors.size(), most_shown)))
    text.append(line).append("\n");
  return text.empty() ? finished.errors + (finished.output.starts_with("{") ? "" : finished.output) : text;
}

}  // namespace

// MSBuild splits a property at commas and semicolons.
std::string msbuild_property(Text name, Text value) {
  return fmt::format("{}={}", name, replace_all(replace_all(replace_all(value, "%", "%25"), ",", "%2C"), ";", "%3B"));
}

void write_lone_project(const fs::path& project, Text xml) {
  write_file(project.string(), xml);
  for (const char* name : {"Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props"})
    write_file((project.parent_path() / name).string(), "<Project />");
}

Answer::Answer(const MsBuild& msbuild, const fs::path& project, const Strings& options, Text step) {
  Command command = {{sdk_host().string(), "msbuild", ("." / project.filename()).string(), "-nologo"},
                     project.parent_path().string(),
                     dotnet_environment(msbuild.scratch),
                     msbuild.timeout_seconds};
  command.words.insert(command.words.end(), options.begin(), options.end());
  if (msbuild.keeps_server) {
    command.environment.erase("MSBUILDDISABLENODEREUSE");
    command.environment["DOTNET_CLI_USE_MSBUILD_SERVER"] = command.environment["MSBUILDUSESERVER"] = "1";
  }
  Finished finished = run_process(command);
  if (!finished.ok()) {
    finished.errors = replace_all(errors_in(finished), (msbuild.root / "").string(), "");
    finished.output.clear();
  }
  require_success(command, finished, fmt::format("{}: {}", project.filename().string(), step));
  // What a build prints for itself comes before the answer.
  const Text output = finished.output;
  json_ = Json::parse(output.substr(output.starts_with("{") ? 0 : std::min(output.rfind("\n{"), output.size())),
                      nullptr, false);
  if (!json_.is_object())
    fail("{}: MSBuild did not describe it; jitgate needs the .NET 8 SDK or a later one", project.filename().string());
}

std::vector<fs::path> Answer::paths(std::initializer_list<const char*> kinds) const {
  std::vector<fs::path> paths;
  for (const char* kind : kinds) {
    for (const Json& item : items(kind)) paths.emplace_back(item.value("FullPath", ""));
  }
  return paths;
}

}  // namespace jitgate
