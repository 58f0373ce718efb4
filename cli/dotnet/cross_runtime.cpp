#include "cli/dotnet/cross_runtime.h"

#include "cli/dotnet/cache.h"
#include "cli/dotnet/nuget.h"
#include "cli/dotnet/tools.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string jit_package() {
  return fmt::format("Microsoft.NETCore.App.Crossgen2.{}-x64", this_system().runtime_system);
}
std::string arm64_jit() { return this_system().library_file("clrjit_universal_arm64_x64"); }
std::string adapter_name() { return this_system().library_file("jitgate-cross"); }

void fetch_arm64_jit(const Runtime& runtime, double timeout_seconds, const fs::path& cached) {
  const std::string package = jit_package();
  log_step(fmt::format("fetching {} {} into the cache, once", package, runtime.version));
  const TemporaryFolder scratch;
  try {
    const fs::path folder = download_package(package, runtime.version, scratch.path(), timeout_seconds);
    write_cached(cached, read_file((folder / "tools" / arm64_jit()).string()));
  } catch (const ProgramError& error) {
    throw ProgramError(
        fmt::format("{} {}: NuGet could not restore this package, which has the JIT for the level arm64; "
                    "add a source that has it to nuget.config, or choose other levels",
                    package, runtime.version),
        error.tail);
  }
}

}  // namespace

fs::path cross_jit(const Runtime& runtime, CrossJit target, double timeout_seconds) {
  if (runtime.version.empty())
    fail("{}: the levels arm64 and avx512 need an installed runtime, not a corerun; choose other levels", runtime.host);
  // The runtime's copy loads a JIT of its own, so this one is a second.
  if (target == CrossJit::avx512) return runtime.folder / this_system().library_file("clrjit");
  fs::path cached = cache_folder() / ("jits-" + runtime.version) / arm64_jit();
  if (!read_cached(cached)) fetch_arm64_jit(runtime, timeout_seconds, cached);
  return cached;
}

Runtime copy_with_adapter(const Runtime& runtime, const fs::path& folder) {
  const fs::path root = fs::path(runtime.host).parent_path();
  const fs::path own = fs::path("shared/Microsoft.NETCore.App") / runtime.version;
  for (const fs::path& part : {fs::path("host"), own, fs::path("shared/Microsoft.AspNetCore.App") / runtime.version}) {
    if (!is_folder((root / part).string())) continue;
    // MinGW cannot copy into a folder that exists.
    make_folder((folder / part).parent_path().string());
    fs::copy(root / part, folder / part, fs::copy_options::recursive);
  }
  const fs::path host = folder / fs::path(runtime.host).filename();
  copy_file_to(host.string(), runtime.host);
  write_file((folder / own / adapter_name()).string(), cross_adapter_library());
  return {host.string(), folder / own, runtime.version};
}

Environment cross_settings(const fs::path& jit) {
  return {{"DOTNET_AltJit", "*"},
          {"DOTNET_AltJitName", adapter_name()},
          {"JITGATE_CROSS_JIT", jit.string()},
          {"DOTNET_JitDisasm", ""},
          {"DOTNET_CrossJitDisasm", "*"}};
}

}  // namespace jitgate
