#include "cli/measure/lone_files.h"

#include "cli/dotnet/dotnet.h"
#include "cli/dotnet/msbuild_answer.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/escape.h"
#include "normalize/read/encoding.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr Text benchmarkdotnet_version = "0.15.8";

// For the older of the runtime and the SDK, from the package sources of the working directory.
constexpr Text lone_project = R"xml(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>{framework}</TargetFramework>
    <TargetFramework Condition="$([MSBuild]::VersionGreaterThan('{major}', '$(BundledNETCoreAppTargetFrameworkVersion)'))">net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <OutputType>{output}</OutputType>
    <UseAppHost>false</UseAppHost>
    <EnableDynamicLoading>true</EnableDynamicLoading>
    <ProduceReferenceAssembly>false</ProduceReferenceAssembly>
    <SatelliteResourceLanguages>en</SatelliteResourceLanguages>
    <LangVersion>preview</LangVersion>
    <ImplicitUsings>enable</ImplicitUsings>
    <Nullable>annotations</Nullable>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <RestoreRootConfigDirectory>{configuration}</RestoreRootConfigDirectory>
{properties}  </PropertyGroup>
  <ItemGroup>
    <Using Include="BenchmarkDotNet.Attributes" />
    <Using Include="BenchmarkDotNet.Running" />
{packages}  </ItemGroup>
</Project>
)xml";

constexpr Text empty_main = "internal static class JitgateEntry { private static void Main() { } }";
constexpr Text statements_need_a_program = "CS8805";

struct LoneSource {
  std::string text;  // with the same numbers for its lines
  std::map<std::string, std::string> packages = {{"BenchmarkDotNet", std::string(benchmarkdotnet_version)}};
  std::string properties;
};

// Takes out the fences of a post, and the `#:package NAME@VERSION` and `#:property NAME=VALUE` of a file-based program.
LoneSource read_lone_source(const std::string& path) {
  if (!is_file(path)) fail("{}: no such file", path);
  const std::string bytes = read_file(path);
  const std::string text = from_utf16(bytes, path).value_or(bytes);
  LoneSource source;
  Text rest = text;
  consume(rest, "\xEF\xBB\xBF");
  while (!rest.empty()) {
    const Text line = take_until(rest, '\n');
    Text directive = trim(line);
    if (!starts_with_any(directive, {"```", "#:", "#!"})) source.text += line;
    source.text += '\n';
    const Text kind = take_token(directive);
    if (kind == "#:package")
      source.packages[std::string(before(directive, "@"))] = contains(directive, '@') ? after(directive, "@") : "*";
    if (kind == "#:property")
      source.properties += fmt::format("    <{0}>{1}</{0}>\n", markup_text(trim(before(directive, "="))),
                                       markup_text(trim(after(directive, "="))));
    if (kind.starts_with("#:") && !is_one_of(kind, {"#:package", "#:property"}))
      fail("{}: has `{}`, and only #:package and #:property are read; make it a project", path, kind);
  }
  return source;
}

// Statements outside any method need a program, and a program needs exactly one Main or such statements.
Built build_as(Text output_type, const LoneSource& source, const MsBuild& msbuild, FrameworkChoice choice) {
  const fs::path& root = msbuild.root;
  if (!major_version_of(choice.named)) choice.named.clear();
  const uint64_t major = version_numbers(choice.for_new_project())[0];
  std::string packages;
  for (const auto& [name, version] : source.packages)
    packages += fmt::format("    <PackageReference Include=\"{}\" Version=\"{}\" />\n", markup_text(name),
                            markup_text(version));
  write_lone_project(
      root / "Benchmarks.csproj",
      fmt::format(lone_project, fmt::arg("framework", fmt::format("net{}.0", major)), fmt::arg("major", major),
                  fmt::arg("output", output_type), fmt::arg("configuration", markup_text(fs::current_path().string())),
                  fmt::arg("properties", source.properties), fmt::arg("packages", packages)));
  write_file((root / "JitgateEntry.cs").string(), output_type == "Exe" ? empty_main : "");
  return msbuild.build(root / "Benchmarks.csproj", "", true);
}

Built build_lone_file(const std::string& path, const MsBuild& msbuild, const FrameworkChoice& choice) {
  const LoneSource source = read_lone_source(path);
  log_step(fmt::format("building {}", path));
  write_file((msbuild.root / fs::path(path).filename()).string(), source.text);
  try {
    try {
      return build_as(contains(source.text, "Main") ? "Library" : "Exe", source, msbuild, choice);
    } catch (const ProgramError& error) {
      if (!contains(error.tail, statements_need_a_program)) throw;
      return build_as("Exe", source, msbuild, choice);
    }
  } catch (const ProgramError& error) {
    throw ProgramError(path + ": it does not build", replace_all(error.tail, " [Benchmarks.csproj]", ""));
  }
}

}  // namespace

bool is_source_file(Text argument) { return argument.ends_with(".cs"); }

BuiltSuites build_lone_files(const Strings& files, const WorkspaceRequest& request, TemporaryFolder& scratch) {
  const size_t count = request.revisions.differ_in_framework() ? 2 : files.size();
  std::vector<fs::path> roots(count);
  std::vector<Built> builds(count);
  request.options.parallel.parallel_for(count, [&](size_t index, size_t /*worker*/) {
    roots[index] = scratch.make("file");
    MsBuild msbuild = request.build.msbuild_for(roots[index], scratch.make("build"));
    msbuild.may_write_in_tree = true;
    builds[index] = build_lone_file(index == 0 ? files.front() : files.back(), msbuild,
                                    request.framework_choice(both_sides[index]));
  });
  Suite suite = {
      fs::path(files.back()).filename().string(),
      best_framework({builds.front().framework, builds.back().framework}, UINT64_MAX),
      count == 1 ? copy_for_each_side(builds[0].assembly) : Both<fs::path>{builds[0].assembly, builds[1].assembly},
      {roots.front(), roots.back()}};
  if (count > 1) suite.changed_files = {builds[1].assembly.filename().string()};
  return {{std::move(suite)}, {}, count > 1 || !request.revisions.differ_in_source_alone()};
}

}  // namespace jitgate
