#include "cli/dotnet/msbuild.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/dotnet/msbuild_answer.h"
#include "cli/io/output.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// The compiler splits this one again, and takes a doubled separator for the character itself.
std::string mapped(const fs::path& folder, Text to) {
  return fmt::format("{}={}", replace_all(replace_all((folder / "").string(), ",", ",,"), "=", "=="), to);
}

// Imported by every project of a restore. A lock file holds all frameworks, and would be rewritten or refused.
constexpr Text narrowing_targets = R"xml(<Project>
  <PropertyGroup Condition="'$(RestorePackagesWithLockFile)' != 'true' and !Exists('$(MSBuildProjectDirectory)/packages.lock.json') and !Exists('$(MSBuildProjectDirectory)/packages.$(MSBuildProjectName).lock.json')">
    <JitgateListed>;$([System.Text.RegularExpressions.Regex]::Replace('$(TargetFrameworks)', '\s', ''));</JitgateListed>
    <TargetFrameworks Condition="$(JitgateListed.Contains(';$(JitgateFramework);')) and ('$(JitgateNarrowsAll)' == 'true' or '$(MSBuildProjectFullPath)' == '$(JitgateProject)')">$(JitgateFramework)</TargetFrameworks>
  </PropertyGroup>
  <PropertyGroup Condition="'$(JitgateRetargets)' == 'true' and '$(MSBuildProjectFullPath)' == '$(JitgateProject)' and '$(TargetFramework)' != '$(JitgateFramework)' and !$([System.String]::Copy(';$(TargetFrameworks);').Contains(';$(JitgateFramework);'))">
    <TargetFrameworks>$(JitgateFramework)</TargetFrameworks>
  </PropertyGroup>
</Project>
)xml";

enum class Narrowed : uint8_t { all_that_have_it, only_this };

Strings narrowing_properties(const MsBuild& msbuild, const fs::path& project, const std::string& framework,
                             Narrowed narrowed) {
  if (msbuild.settings.restores == Restores::all_frameworks || framework.empty()) return {};
  const std::string targets = (msbuild.scratch / "one-framework.targets").string();
  write_file(targets, narrowing_targets);
  return {msbuild_property("CustomAfterMicrosoftCommonCrossTargetingTargets", targets),
          msbuild_property("CustomAfterDirectoryBuildTargets", targets),
          msbuild_property("JitgateFramework", framework),
          msbuild_property("JitgateProject", project.string()),
          fmt::format("JitgateNarrowsAll={}", narrowed == Narrowed::all_that_have_it),
          fmt::format("JitgateRetargets={}", msbuild.settings.restores == Restores::named_even_if_not_listed)};
}

// Of jitgate's own, and then the user's, which replace them.
Strings build_properties(const MsBuild& msbuild, const fs::path& project) {
  // With its paths mapped and no SourceLink, one commit gives the same bytes in any folder.
  Strings properties = {
      "CopyLocalLockFileAssemblies=true",
      "GeneratePackageOnBuild=false",
      "RunAnalyzers=false",
      "NuGetAudit=false",
      "DebugType=portable",
      "EnableSourceLink=false",
      "EnablePackageValidation=false",
      msbuild_property("PathMap", mapped(msbuild.scratch, "/_build/") + "," + mapped(msbuild.root, "/_/"))};
  if (!msbuild.may_write_in_tree)
    properties.insert(properties.end(), {"UseArtifactsOutput=true",
                                         msbuild_property("ArtifactsPath", (msbuild.scratch / "artifacts").string())});
  std::ranges::move(msbuild.properties_of(project), std::back_inserter(properties));
  return properties;
}

Answer run_build(const MsBuild& msbuild, const fs::path& project, const std::string& framework, bool needs_restore,
                 Narrowed narrowed) {
  Strings options = {"-t:Build",
                     "-getProperty:TargetPath,TargetFramework,NETCoreSdkVersion,DefineConstants,Optimize,"
                     "CheckForOverflowUnderflow,LangVersion",
                     "-getItem:ReferencePath,Compile,ProjectReference,Analyzer,EmbeddedResource,AdditionalFiles"};
  if (needs_restore) options.emplace_back("-restore");
  // Once restore has properties of its own, it gets no others. The framework would reach every referenced project.
  for (const std::string& setting : build_properties(msbuild, project))
    options.insert(options.end(), {"-p:" + setting, "-restoreProperty:" + setting});
  for (const std::string& setting : narrowing_properties(msbuild, project, framework, narrowed))
    options.push_back("-restoreProperty:" + setting);
  if (!framework.empty()) options.push_back(msbuild_property("-p:TargetFramework", framework));
  return {msbuild, project, options, "the build"};
}

// A referenced project can be wanted for a second framework too, as by a source generator.
Answer build_with_least_restore(const MsBuild& msbuild, const fs::path& project, const std::string& framework,
                                bool needs_restore) {
  try {
    return run_build(msbuild, project, framework, needs_restore, Narrowed::all_that_have_it);
  } catch (const ProgramError& error) {
    const bool lacks_framework = contains_any(error.tail, {"error NU1201", "error NETSDK1005"});
    if (msbuild.settings.restores == Restores::all_frameworks || !lacks_framework) throw;
    return run_build(msbuild, project, framework, true, Narrowed::only_this);
  }
}

uint64_t circumstances_of(const MsBuild& msbuild, const Answer& answer) {
  std::string text;
  for (const char* name :
       {"NETCoreSdkVersion", "DefineConstants", "Optimize", "CheckForOverflowUnderflow", "LangVersion"})
    text.append(answer[name]) += '\n';
  for (const char* kind : {"ReferencePath", "Analyzer", "Compile", "EmbeddedResource", "AdditionalFiles"}) {
    for (const Json& item : answer.items(kind)) {
      const std::string path = item.value("FullPath", "");
      if (path.starts_with(msbuild.root.string()) || path.starts_with(msbuild.scratch.string())) continue;
      // The path of a file in a package or a framework has its version.
      const bool is_versioned = item.contains("NuGetPackageId") || item.contains("FrameworkReferenceName");
      text += fmt::format("{} {}\n", path, is_versioned || !is_file(path) ? 0 : hash_text(read_file(path)));
    }
  }
  return hash_text(text);
}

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

Strings MsBuild::properties_of(const fs::path& project) const {
  Strings properties = {
      msbuild_property("Configuration", settings.configuration.empty() ? "Release" : settings.configuration)};
  if (const auto found = solutions.find(project); found != solutions.end()) {
    const fs::path& solution = found->second;
    properties.insert(properties.end(), {msbuild_property("SolutionDir", (solution.parent_path() / "").string()),
                                         msbuild_property("SolutionPath", solution.string()),
                                         msbuild_property("SolutionName", solution.stem().string())});
  }
  properties.insert(properties.end(), settings.properties.begin(), settings.properties.end());
  return properties;
}

ProjectFacts MsBuild::evaluate(const fs::path& project, const std::string& framework) const {
  Strings options = {
      "-getProperty:TargetFramework,TargetFrameworks,AssemblyName,OutputType,IsPackable,IsTestProject,"
      "IsRoslynComponent,EnforceExtendedAnalyzerRules,ProduceOnlyReferenceAssembly",
      "-getItem:ProjectReference,PackageReference,Compile,EmbeddedResource,AdditionalFiles"};
  if (!framework.empty()) options.push_back(msbuild_property("-p:TargetFramework", framework));
  for (const std::string& setting : properties_of(project)) options.push_back("-p:" + setting);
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
  const Answer answer = build_with_least_restore(*this, project, framework, needs_restore);
  Built built = {.assembly = answer["TargetPath"],
                 .framework = answer["TargetFramework"],
                 .inputs = answer.paths({"Compile", "ProjectReference"}),
                 .circumstances = circumstances_of(*this, answer)};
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
