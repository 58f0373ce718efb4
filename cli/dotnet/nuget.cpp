#include "cli/dotnet/nuget.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/dotnet/installations.h"
#include "cli/dotnet/msbuild_answer.h"
#include "cli/io/archive.h"
#include "cli/io/output.h"
#include "engine/model/nearest.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr Text download_project = R"xml(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <DisableImplicitFrameworkReferences>true</DisableImplicitFrameworkReferences>
    <RestorePackagesPath>$(JitgatePackages)</RestorePackagesPath>
  </PropertyGroup>
  <ItemGroup Condition="'$(JitgateFile)' == ''"><PackageDownload Include="$(JitgateName)" Version="[$(JitgateVersion)]" /></ItemGroup>
  <!-- A feed knows a package only by the name and the version in its manifest. -->
  <Target Name="FeedTheFile" BeforeTargets="CollectPackageDownloads" Condition="'$(JitgateFile)' != ''">
    <Unzip SourceFiles="$(JitgateFile)" DestinationFolder="manifest" Include="*.nuspec" Exclude="*/*" />
    <ItemGroup><Manifest Include="manifest/*.nuspec" /></ItemGroup>
    <Error Condition="'@(Manifest)' == ''" Text="it has no .nuspec" />
    <XmlPeek XmlInputPath="@(Manifest)" Query="/*/*/*[local-name()='id']/text()"><Output TaskParameter="Result" PropertyName="Id" /></XmlPeek>
    <XmlPeek XmlInputPath="@(Manifest)" Query="/*/*/*[local-name()='version']/text()"><Output TaskParameter="Result" PropertyName="Number" /></XmlPeek>
    <Error Condition="!$([System.Text.RegularExpressions.Regex]::IsMatch('$(Id).$(Number)', '^[\w.+-]+$'))" Text="its .nuspec has no valid id and version" />
    <Copy SourceFiles="$(JitgateFile)" DestinationFiles="feed/$(Id).$(Number.Split('+')[0]).nupkg" />
    <ItemGroup><PackageDownload Include="$(Id)" Version="[$(Number)]" /></ItemGroup>
  </Target>
</Project>
)xml";

constexpr Text only_the_feed =
    R"(<configuration><packageSources><add key="feed" value="feed" /></packageSources></configuration>)";

// With a runtime identifier, restore chooses the assets for this system.
constexpr Text using_project = R"xml(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>$(JitgateFramework)</TargetFramework>
    <TargetFramework Condition="$([MSBuild]::VersionGreaterThan('$(JitgateMajor)', '$(BundledNETCoreAppTargetFrameworkVersion)'))">net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <RuntimeIdentifier>$(NETCoreSdkPortableRuntimeIdentifier)</RuntimeIdentifier>
    <SelfContained>false</SelfContained>
    <EnableTargetingPackDownload>false</EnableTargetingPackDownload>
    <CopyLocalLockFileAssemblies>true</CopyLocalLockFileAssemblies>
    <RestoreEnablePackagePruning>false</RestoreEnablePackagePruning>
    <CheckEolTargetFramework>false</CheckEolTargetFramework>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="$(JitgateName)" Version="$(JitgateVersion)" IncludeAssets="runtime;native" /></ItemGroup>
</Project>
)xml";

using Properties = std::vector<std::pair<Text, std::string>>;

Answer restore_with(Text project_text, Properties properties, Strings options, const fs::path& folder,
                    double timeout_seconds) {
  const fs::path project = folder / "Jitgate.Restore.csproj";
  write_lone_project(project, project_text);
  properties.insert(properties.end(),
                    {{"RestoreRootConfigDirectory", fs::current_path().string()}, {"NuGetAudit", "false"}});
  for (const auto& [name, value] : properties) options.push_back("-p:" + msbuild_property(name, value));
  options.emplace_back("-getProperty:TargetFramework,NuGetPackageRoot");
  try {
    return {{.root = folder, .scratch = folder, .timeout_seconds = timeout_seconds}, project, options, "the restore"};
  } catch (const ProgramError& error) {
    throw ProgramError(std::string(after(error.what(), ": ")),
                       replace_all(error.tail, "Jitgate.Restore.csproj : ", ""));
  }
}

Finished run_dotnet_here(Strings words) {
  const TemporaryFolder scratch;
  words.insert(words.begin(), sdk_host().string());
  return run_process({.words = std::move(words), .environment = dotnet_environment(scratch.path())});
}

// Only for advice and for choosing a patch, so a source that does not answer has nothing.
Strings search_sources(Strings words, const char* field) {
  words.insert(words.begin(), {"package", "search", "--prerelease", "--format", "json"});
  const Json answer = Json::parse(run_dotnet_here(std::move(words)).output, nullptr, false);
  Strings found;
  for (const Json& source : answer.is_object() ? answer.value("searchResult", Json::array()) : Json::array()) {
    for (const Json& package : source.value("packages", Json::array())) found.push_back(package.value(field, ""));
  }
  return found;
}

std::string global_packages_folder() {
  return std::string(trim(after(run_dotnet_here({"nuget", "locals", "global-packages", "--list"}).output, ": ")));
}

// A search finds no misspelled name, so the start of it is searched for, and the packages that the user has count too.
Strings known_package_names(const std::string& like) {
  constexpr size_t searched_letters = 4;
  Strings names = search_sources({"--take", "100", like.substr(0, std::max(searched_letters, like.size() / 2))}, "id");
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(global_packages_folder(), error)) {
    const std::string name = entry.path().filename().string();
    if (std::ranges::count(names, name, lower_case) == 0) names.push_back(name);
  }
  std::erase(names, lower_case(like));
  return names;
}

[[noreturn]] void fail_for_package(const PackageRequest& request, const ProgramError& error) {
  const std::string asked = request.file.empty() ? fmt::format("nuget:{}{}{}", request.name,
                                                               request.version.empty() ? "" : "@", request.version)
                                                 : request.file;
  const std::string missing = lower_case(error.tail);
  const bool is_missing =
      contains_any(error.tail, {"NU1101", "NU1102", "NU1103"}) &&
      contains_any(missing, {lower_case(" " + request.name + " "), lower_case(" " + request.name + ". ")});
  if (!is_missing) throw ProgramError(fmt::format("{}: {}", asked, error.what()), error.tail);
  const Strings versions = published_versions(request.name);
  if (!versions.empty())
    fail("{}: no source has {}; {}", asked, request.version.empty() ? "a release of it" : "that version",
         nearest_versions(request.version.empty() ? versions.back() : request.version, versions));
  if (!contains(error.tail, "NU1101"))
    throw ProgramError(fmt::format("{}: no source has that version", asked), error.tail);
  const std::string nearest = nearest_names(request.name, known_package_names(request.name));
  fail("{}: no source in the NuGet configuration has that package{}{}", asked, nearest.empty() ? "" : "; ", nearest);
}

// Into a folder of packages of its own. The user's may hold another build with the same version, and must not get this.
Properties install_package_file(PackageRequest& request, const fs::path& scratch) {
  const fs::path file = absolute_path(request.file);
  const fs::path folder = scratch / "file";
  const fs::path packages = scratch / "packages";
  if (!is_file(file.string())) fail("{}: no such package", request.file);
  make_folder((folder / "feed").string());
  write_file((folder / "only.config").string(), only_the_feed);
  try {
    restore_with(download_project,
                 {{"JitgateFile", file.string()},
                  {"JitgatePackages", packages.string()},
                  {"RestoreConfigFile", (folder / "only.config").string()}},
                 {"-t:Restore"}, folder, request.timeout_seconds);
  } catch (const ProgramError& error) {
    throw ProgramError(request.file + ": NuGet cannot read it as a package", error.tail);
  }
  const fs::path installed = fs::directory_iterator(fs::directory_iterator(packages)->path())->path();
  request.name = installed.parent_path().filename().string();
  request.version = installed.filename().string();
  // What was packed with it usually lies beside it.
  Properties properties = {{"RestorePackagesPath", packages.string()},
                           {"RestoreAdditionalProjectSources", file.parent_path().string()}};
  if (const std::string global = global_packages_folder(); is_folder(global))
    properties.emplace_back("RestoreAdditionalProjectFallbackFolders", global);
  return properties;
}

// Beside the package's file, or in the folder that it was restored from. Empty if there is none.
std::string find_symbols_package(const PackageRequest& request, const RestoredPackage& package, const fs::path& root) {
  fs::path symbols = fs::path(request.file).replace_extension(".snupkg");
  const std::string metadata =
      (root / lower_case(package.name) / lower_case(package.version) / ".nupkg.metadata").string();
  if (request.file.empty() && is_file(metadata)) {
    const Json origin = Json::parse(read_file(metadata), nullptr, false);
    if (origin.contains("source") && origin["source"].is_string())
      symbols =
          fs::path(origin["source"].get<std::string>()) / fmt::format("{}.{}.snupkg", package.name, package.version);
  }
  return is_file(symbols.string()) ? symbols.string() : "";
}

// By the path that each has in the package.
void unpack_symbols(const std::string& symbols_package, const std::map<std::string, fs::path, std::less<>>& wanted) {
  if (symbols_package.empty()) return;
  unpack(
      read_file(symbols_package), symbols_package,
      [&](Text name) { return wanted.contains(name) ? Interest::required : Interest::none; },
      [&](const std::string& name, const std::string& content) { write_file(wanted.at(name).string(), content); });
}

RestoredPackage lay_out_package(const PackageRequest& request, const Answer& answer, const fs::path& folder) {
  RestoredPackage package;
  std::map<std::string, fs::path, std::less<>> wanted_symbols;
  make_folder(folder.string());
  for (const Text kind : {"RuntimeCopyLocalItems", "NativeCopyLocalItems"}) {
    for (const Json& item : answer.items(std::string(kind).c_str())) {
      const fs::path original = item.value("FullPath", "");
      const fs::path copy = folder / original.filename();
      const auto symbols_of = [](fs::path path) { return path.replace_extension(".pdb"); };
      copy_file_to(copy.string(), original.string());
      if (is_file(symbols_of(original).string()))
        copy_file_to(symbols_of(copy).string(), symbols_of(original).string());
      if (kind.starts_with("Native") ||
          !equals_ignoring_case(item.value("NuGetPackageId", ""), lower_case(request.name)))
        continue;
      package.name = item.value("NuGetPackageId", "");
      package.version = item.value("NuGetPackageVersion", "");
      package.assemblies.push_back({.assembly = copy, .framework = answer["TargetFramework"]});
      wanted_symbols[symbols_of(item.value("PathInPackage", "")).generic_string()] = symbols_of(copy);
    }
  }
  if (package.assemblies.empty())
    fail("{}: has no assembly of its own for {}; name a package that it depends on, or another --framework",
         request.file.empty() ? "nuget:" + request.name : request.file, answer["TargetFramework"]);
  unpack_symbols(find_symbols_package(request, package, answer["NuGetPackageRoot"]), wanted_symbols);
  return package;
}

// A prerelease comes before its release.
auto version_order(Text version) { return std::tuple(version_numbers(version), !contains(version, '-'), version); }

}  // namespace

Strings published_versions(const std::string& name) {
  Strings versions = search_sources({"--exact-match", name}, "version");
  std::ranges::sort(versions, {}, version_order);
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  return versions;
}

std::string nearest_versions(Text version, Strings published) {
  constexpr ptrdiff_t on_each_side = 2;
  const ptrdiff_t place =
      std::ranges::lower_bound(published, version_order(version), {}, version_order) - published.begin();
  return nearest_phrase({published.begin() + std::max<ptrdiff_t>(0, place - on_each_side),
                         published.begin() + std::min(std::ssize(published), place + on_each_side)});
}

fs::path download_package(const std::string& name, const std::string& version, const fs::path& scratch,
                          double timeout_seconds) {
  const fs::path packages = scratch / "packages";
  restore_with(download_project,
               {{"JitgateName", name}, {"JitgateVersion", version}, {"JitgatePackages", packages.string()}},
               {"-t:Restore"}, scratch / "download", timeout_seconds);
  return packages / lower_case(name) / lower_case(version);
}

RestoredPackage restore_package(PackageRequest request, const fs::path& scratch) {
  Properties properties = request.file.empty() ? Properties{} : install_package_file(request, scratch);
  properties.insert(properties.end(),
                    {{"JitgateName", request.name},
                     {"JitgateVersion", request.version.empty() ? "*" : "[" + request.version + "]"},
                     {"JitgateFramework", request.framework},
                     {"JitgateMajor", std::to_string(major_version_of(request.framework).value_or(0))}});
  try {
    const Answer answer =
        restore_with(using_project, properties,
                     {"-restore", "-t:ResolvePackageAssets", "-getItem:RuntimeCopyLocalItems,NativeCopyLocalItems"},
                     scratch / "restore", request.timeout_seconds);
    return lay_out_package(request, answer, scratch / "assemblies");
  } catch (const ProgramError& error) {
    fail_for_package(request, error);
  }
}

}  // namespace jitgate
