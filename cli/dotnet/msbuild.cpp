#include "cli/dotnet/msbuild.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/dotnet/installations.h"
#include "engine/report/json_stream.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// MSBuild splits a property at commas and semicolons.
std::string property(Text name, Text value) {
  return fmt::format("{}={}", name, replace_all(replace_all(replace_all(value, "%", "%25"), ",", "%2C"), ";", "%3B"));
}

// The compiler splits this one again, and takes a doubled separator for the character itself.
std::string mapped(const fs::path& folder, Text to) {
  return fmt::format("{}={}", replace_all(replace_all((folder / "").string(), ",", ",,"), "=", "=="), to);
}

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

Strings solution_properties(const MsBuild& msbuild, const fs::path& project) {
  const auto found = msbuild.solutions.find(project);
  if (found == msbuild.solutions.end()) return {};
  const fs::path& solution = found->second;
  return {property("SolutionDir", (solution.parent_path() / "").string()), property("SolutionPath", solution.string()),
          property("SolutionName", solution.stem().string())};
}

class Answer {
 public:
  Answer(const MsBuild& msbuild, const fs::path& project, const Strings& options, Text step) {
    Command command = {
        {sdk_host().string(), "msbuild", ("." / project.filename()).string(), "-nologo", "-p:Configuration=Release"},
        project.parent_path().string(),
        dotnet_environment(msbuild.scratch),
        msbuild.timeout_seconds};
    command.words.insert(command.words.end(), options.begin(), options.end());
    for (const std::string& setting : solution_properties(msbuild, project)) command.words.push_back("-p:" + setting);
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

  std::string operator[](const char* name) const { return json_.at("Properties").value(name, ""); }
  bool is(const char* name, Text value) const { return equals_ignoring_case((*this)[name], value); }
  const Json& items(const char* kind) const { return json_.at("Items").at(kind); }

  std::vector<fs::path> paths(std::initializer_list<const char*> kinds) const {
    std::vector<fs::path> paths;
    for (const char* kind : kinds) {
      for (const Json& item : items(kind)) paths.emplace_back(item.value("FullPath", ""));
    }
    return paths;
  }

 private:
  Json json_;
};

// Its diagnosers and its test adapter bring it with them.
bool is_benchmarkdotnet_package(const Json& package) {
  return lower_case(package.value("Identity", "")).starts_with("benchmarkdotnet");
}

bool is_test_or_benchmark_package(const Json& package) {
  const std::string name = lower_case(package.value("Identity", ""));
  return is_one_of(name, {"microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest", "mstest.testframework",
                          "tunit", "expecto", "benchmarkdotnet"});
}

bool is_build_task_package(const Json& package) {
  return equals_ignoring_case(package.value("Identity", ""), "microsoft.build.utilities.core");
}

}  // namespace

ProjectFacts MsBuild::evaluate(const fs::path& project, const std::string& framework) const {
  Strings options = {
      "-getProperty:TargetFramework,TargetFrameworks,AssemblyName,OutputType,IsPackable,IsTestProject,"
      "IsRoslynComponent,EnforceExtendedAnalyzerRules,ProduceOnlyReferenceAssembly",
      "-getItem:ProjectReference,PackageReference,Compile,EmbeddedResource,AdditionalFiles"};
  if (!framework.empty()) options.push_back(property("-p:TargetFramework", framework));
  const Answer answer(*this, project, options, "reading the project");
  const bool is_test_or_benchmark = answer.is("IsTestProject", "true") ||
                                    std::ranges::any_of(answer.items("PackageReference"), is_test_or_benchmark_package);
  ProjectFacts facts = {
      .assembly_name = answer["AssemblyName"].empty() ? project.stem().string() : answer["AssemblyName"],
      .is_library = answer["OutputType"].empty() || answer.is("OutputType", "library"),
      .is_packable = !answer.is("IsPackable", "false"),
      .is_tooling = is_test_or_benchmark || answer.is("IsRoslynComponent", "true") ||
                    answer.is("EnforceExtendedAnalyzerRules", "true") ||
                    answer.is("ProduceOnlyReferenceAssembly", "true") ||
                    std::ranges::any_of(answer.items("PackageReference"), is_build_task_package),
      .is_test_or_benchmark = is_test_or_benchmark,
      .uses_benchmarkdotnet = std::ranges::any_of(answer.items("PackageReference"), is_benchmarkdotnet_package),
      .sources = answer.paths({"Compile", "EmbeddedResource", "AdditionalFiles"})};
  const std::string frameworks = answer[answer["TargetFramework"].empty() ? "TargetFrameworks" : "TargetFramework"];
  for (Text rest = frameworks; !rest.empty();) {
    if (const Text name = trim(take_until(rest, ';')); !name.empty()) facts.frameworks.emplace_back(name);
  }
  for (const Json& reference : answer.items("ProjectReference")) {
    const bool only_helps_to_build = equals_ignoring_case(reference.value("OutputItemType", ""), "analyzer") ||
                                     equals_ignoring_case(reference.value("ReferenceOutputAssembly", ""), "false");
    (only_helps_to_build ? facts.analyzers : facts.references).emplace_back(reference.value("FullPath", ""));
  }
  return facts;
}

Built MsBuild::build(const fs::path& project, const std::string& framework, bool needs_restore) const {
  // With its paths mapped and no SourceLink, one commit gives the same bytes in any folder.
  Strings properties = {"Configuration=Release",
                        "CopyLocalLockFileAssemblies=true",
                        "GeneratePackageOnBuild=false",
                        "RunAnalyzers=false",
                        "NuGetAudit=false",
                        "DebugType=portable",
                        "EnableSourceLink=false",
                        "EnablePackageValidation=false",
                        property("PathMap", mapped(scratch, "/_build/") + "," + mapped(root, "/_/"))};
  if (!may_write_in_tree)
    properties.insert(properties.end(),
                      {"UseArtifactsOutput=true", property("ArtifactsPath", (scratch / "artifacts").string())});
  Strings options = {"-t:Build", "-getProperty:TargetPath,TargetFramework",
                     "-getItem:ReferencePath,Compile,ProjectReference"};
  if (needs_restore) options.emplace_back("-restore");
  for (const std::string& setting : properties)
    options.insert(options.end(), {"-p:" + setting, "-restoreProperty:" + setting});
  for (const std::string& setting : solution_properties(*this, project))
    options.push_back("-restoreProperty:" + setting);
  // Restore must see every framework, or it fails for referenced projects that target another.
  if (!framework.empty()) options.push_back(property("-p:TargetFramework", framework));
  const Answer answer(*this, project, options, "the build");
  Built built = {.assembly = answer["TargetPath"],
                 .framework = answer["TargetFramework"],
                 .inputs = answer.paths({"Compile", "ProjectReference"})};
  if (!is_file(built.assembly.string()))
    fail("{}: the build made no assembly; name one of its frameworks with --framework", project.filename().string());
  for (const Json& reference : answer.items("ReferencePath")) {
    const fs::path path = reference.value("FullPath", "");
    const bool is_of_framework =
        reference.contains("FrameworkReferenceName") || reference.value("NuGetPackageId", "") == "NETStandard.Library";
    if (!is_of_framework && !fs::exists(built.assembly.parent_path() / path.filename()))
      built.references.push_back(path.string());
    if (reference.value("ReferenceSourceTarget", "") == "ProjectReference")
      built.referenced_builds.push_back(
          {reference.value("MSBuildSourceProjectFile", ""), reference.value("NearestTargetFramework", ""), path});
  }
  return built;
}

std::string best_framework(const Strings& frameworks, uint64_t newest_major) {
  const auto rank = [&](const std::string& name) {
    const std::optional<uint64_t> major = major_version_of(name);
    const bool is_old_framework = !contains(name, '.');
    return std::tuple(major.value_or(0) <= newest_major, !contains(name, '-'), major.has_value(), !is_old_framework,
                      version_numbers(name));
  };
  return frameworks.empty() ? "" : std::ranges::max(frameworks, {}, rank);
}

}  // namespace jitgate
