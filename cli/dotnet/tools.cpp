#include "cli/dotnet/tools.h"

#include "cli/dotnet/cache.h"
#include "cli/dotnet/installations.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::vector<Text> host_sources() {
  return {
#include "host_sources.inc"
  };
}

std::vector<Text> bench_host_sources() {
  return {
#include "bench_host_sources.inc"
  };
}

constexpr Text startup_hook_source =
#include "StartupHook.cs.inc"
    ;

// These two are empty, but for the zero, on a system that has no such library.
constexpr unsigned char whole_methods_bytes[] = {
#include "whole_methods.inc"
    0};

constexpr unsigned char sampler_bytes[] = {
#include "sampler.inc"
    0};

constexpr unsigned char cross_adapter_bytes[] = {
#include "cross_adapter.inc"
};

fs::path place_in_cache(uint64_t key, const std::string& name) {
  return cache_folder() / fmt::format("tools-{:016x}", key) / name;
}

// The compiler is called directly, against the runtime's own assemblies: no project, restore or package is needed.
fs::path compile_into_cache(const std::string& name, const std::vector<Text>& sources, const Runtime& runtime,
                            Text target, const std::vector<Text>& references) {
  uint64_t key = hash_text(runtime.stamp());
  for (const Text source : sources) key = mix_hash(key, hash_text(source));
  fs::path assembly = place_in_cache(key, name + ".dll");
  if (read_cached(assembly)) return assembly;

  log_step(fmt::format("building {} into the cache, once", name));
  const TemporaryFolder scratch;
  // The compiler splits its arguments at commas, so it is given no path that the user chose, or that in quotes.
  // With -shared it uses the server of the builds, which has already started and warmed up.
  Command command = {
      {sdk_host().string(), newest_compiler().string(), "-shared", "-nologo", "-noconfig", "-nostdlib", "-optimize",
       "-deterministic", "-nullable:enable", "-unsafe", fmt::format("-target:{}", target), "-out:" + name + ".dll"},
      scratch.path().string(),
      dotnet_environment(scratch.path())};
  for (const Text reference : references)
    command.words.push_back(fmt::format("-r:\"{}/System.{}.dll\"", runtime.folder.string(), reference));
  for (size_t i = 0; i < sources.size(); ++i) {
    command.words.push_back(fmt::format("source{}.cs", i));
    write_file((scratch.path() / command.words.back()).string(), sources[i]);
  }
  run_checked(command, name + ": compiling it");
  write_cached(assembly, read_file((scratch.path() / (name + ".dll")).string()));
  return assembly;
}

fs::path library_in_cache(Text name, std::span<const unsigned char> bytes_and_zero) {
  const Text bytes(reinterpret_cast<const char*>(bytes_and_zero.data()), bytes_and_zero.size() - 1);
  fs::path library = place_in_cache(hash_text(bytes), this_system().library_file(name));
  if (!read_cached(library)) write_cached(library, bytes);
  return library;
}

}  // namespace

uint64_t host_stamp() {
  uint64_t stamp = hash_text(cross_adapter_library());
  for (const Text source : host_sources()) stamp = mix_hash(stamp, hash_text(source));
  return stamp;
}

fs::path host_assembly(const Runtime& runtime) {
  return compile_into_cache("JitgateHost", host_sources(), runtime, "exe",
                            {"Private.CoreLib", "Runtime", "Console", "Reflection.Metadata", "Collections.Immutable",
                             "IO.Compression", "Security.Cryptography"});
}

std::string ask_host(const Strings& question, const fs::path& scratch, const std::string& what) {
  const Runtime runtime = find_runtime("", "");
  Command command = {runtime.command_for(host_assembly(runtime), scratch), scratch.string(),
                     dotnet_environment(scratch)};
  command.words.insert(command.words.end(), question.begin(), question.end());
  return run_checked(command, what);
}

fs::path bench_host_assembly(const Runtime& runtime) {
  return compile_into_cache("JitgateBench", bench_host_sources(), runtime, "exe",
                            {"Private.CoreLib", "Runtime", "Console"});
}

fs::path startup_hook_assembly() {
  return compile_into_cache("JitgateHook", {startup_hook_source}, find_runtime("", ""), "library", {"Private.CoreLib"});
}

Text cross_adapter_library() {
  return {reinterpret_cast<const char*>(cross_adapter_bytes), sizeof cross_adapter_bytes};
}

fs::path whole_methods_library() { return library_in_cache("whole-methods", whole_methods_bytes); }
fs::path sampler_library() { return library_in_cache("sampler", sampler_bytes); }

}  // namespace jitgate
