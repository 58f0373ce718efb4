#include "cli/dotnet/runtime_packs.h"

#include <algorithm>

#include "cli/dotnet/cache.h"
#include "cli/dotnet/installations.h"
#include "cli/dotnet/nuget.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// A pack has 40 MB.
constexpr double download_seconds = 1800;
constexpr Text list_of_files = "files.txt";

std::string runtime_identifier() { return fmt::format("{}-{}", this_system().runtime_system, machine_architecture()); }
std::string pack_of(Text framework) { return fmt::format("{}.Runtime.{}", framework, runtime_identifier()); }
fs::path runtimes_folder() { return cache_folder() / "runtimes" / runtime_identifier(); }

Runtime runtime_in_cache(const std::string& version) {
  const fs::path root = runtimes_folder() / version;
  return {(root / sdk_host().filename()).string(), root / "shared/Microsoft.NETCore.App" / version, version};
}

std::string names_and_sizes(const fs::path& root) {
  std::string list;
  for (const std::string& name : list_files(root.string())) {
    if (!name.starts_with(list_of_files)) list += fmt::format("{} {}\n", name, fs::file_size(root / name));
  }
  return list;
}

bool is_whole_runtime(const fs::path& root) {
  return is_folder(root.string()) && read_cached(root / list_of_files) == names_and_sizes(root);
}

// Each file appears whole or not at all, since another process may be making or using the same runtime.
void install_file(const fs::path& path, const fs::path& original) {
  if (is_file(path.string()) && fs::file_size(path) == fs::file_size(original)) return;
  write_file(path.string(), read_file(original.string()));
  fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
}

// An installed framework has the pack's managed and native files in one folder.
void install_framework(Text framework, const std::string& version, const fs::path& root) {
  const TemporaryFolder scratch;
  const fs::path files = download_package(pack_of(framework), version, scratch.path(), download_seconds) / "runtimes";
  for (const std::string& name : list_files(files.string())) {
    const fs::path file = fs::path(name).filename();
    const bool finds_frameworks = file == this_system().library_file("hostfxr");
    if (file.extension() == ".xml" || file.extension() == ".pdb") continue;
    install_file((finds_frameworks ? root / "host/fxr" : root / "shared" / framework) / version / file, files / name);
  }
}

std::string latest_published(const std::string& choice) {
  const std::string pack = pack_of("Microsoft.NETCore.App");
  const Strings published = published_versions(pack);
  Strings meant;
  std::ranges::copy_if(published, std::back_inserter(meant),
                       [&](Text version) { return is_version_meant(version, choice); });
  if (!meant.empty()) return meant.back();
  if (published.empty())
    fail("runtime {}: .NET {} is not installed, and no NuGet source answered with the package {}; install it", choice,
         choice, pack);
  fail("runtime {}: no such version of .NET is installed or in a NuGet source; {}", choice,
       nearest_versions(choice, published));
}

}  // namespace

bool is_version_meant(Text version, Text choice) {
  return consume(version, choice) && (version.empty() || version[0] == '.' || version[0] == '-');
}

Runtime runtime_from_pack(const std::string& choice) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  for (const fs::path& root : versions_in(runtimes_folder())) {
    if (is_version_meant(root.filename().string(), choice) && is_whole_runtime(root))
      return runtime_in_cache(root.filename().string());
  }
  const std::string version = latest_published(choice);
  log_step(fmt::format("fetching .NET {} from NuGet into the cache, once", version));
  const fs::path root = runtimes_folder() / version;
  try {
    install_framework("Microsoft.NETCore.App", version, root);
  } catch (const ProgramError& error) {
    throw ProgramError(fmt::format("runtime {}: NuGet could not restore .NET {}; install it", choice, version),
                       error.tail);
  }
  // A library may use ASP.NET Core, which an SDK's own runtime has too.
  if (std::ranges::count(published_versions(pack_of("Microsoft.AspNetCore.App")), version) > 0)
    install_framework("Microsoft.AspNetCore.App", version, root);
  install_file(root / sdk_host().filename(), sdk_host());
  write_cached(root / list_of_files, names_and_sizes(root));
  return runtime_in_cache(version);
}

}  // namespace jitgate
