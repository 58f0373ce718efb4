#include "cli/record/recording_cache.h"

#include <fmt/core.h>

#include "cli/dotnet/cache.h"
#include "cli/dotnet/tools.h"
#include "cli/io/output.h"

namespace jitgate {

CachedRecording::CachedRecording(const Compiling& compiling, Text selection)
    : runtime_version_(compiling.runtime.version) {
  const auto& [job, built, level, runtime] = compiling;
  const RecordingOptions& settings = job.settings;
  std::string key = fmt::format("{} {} {} {} {} {} {} {} {}", JITGATE_VERSION, host_stamp(), runtime.stamp(),
                                cpu_features(), built.assembly.filename().string(), settings.no_constructors,
                                settings.constructor_seconds, job.run, inherited_settings());
  for (const auto& [name, value] : level_environment(job, level, {})) key += fmt::format("\n{}={}", name, value);
  key += built.other_framework;
  for (const std::string& request : settings.instantiate) key.append("\n").append(request);
  Strings loaded = built.references;
  for (const std::string& name : list_files(built.assembly.parent_path().string()))
    loaded.push_back((built.assembly.parent_path() / name).string());
  for (const std::string& path : loaded)
    key += fmt::format("\n{} {}", fs::path(path).filename().string(), hash_text(read_file(path)));
  make_private_folder((cache_folder() / "runs").string());
  path_ = cache_folder() / "runs" / fmt::format("{:016x}", hash_text(key.append(selection))) / (level.name + ".asm");
}

// An entry is the reported level on a line, and then the folded values, the index and the listing with form feeds
// between.
std::optional<Recorded> CachedRecording::read() const {
  const std::optional<std::string> entry = read_cached(path_);
  if (!entry) return std::nullopt;
  Text rest = *entry;
  Recorded recorded = {.runtime = runtime_version_, .level = std::string(take_line(rest))};
  recorded.folded = take_until(rest, '\f');
  recorded.index = read_index(take_until(rest, '\f'));
  recorded.text = rest;
  return recorded;
}

void CachedRecording::write(const Recorded& recorded) const {
  write_cached(
      path_, fmt::format("{}\n{}\f{}\f{}", recorded.level, recorded.folded, index_text(recorded.index), recorded.text));
}

}  // namespace jitgate
