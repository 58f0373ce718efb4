#include "cli/dotnet/cache.h"

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string checksum_path(const fs::path& path) { return path.string() + ".sum"; }
std::string checksum_of(Text bytes) { return fmt::format("{:016x}\n", hash_text(bytes)); }

}  // namespace

fs::path cache_folder() {
  if (const std::string own = environment_value("JITGATE_CACHE"); !own.empty()) return absolute_path(own);
  return user_cache_folder() / "jitgate";
}

std::optional<std::string> read_cached(const fs::path& path) {
  if (!is_file(path.string()) || !is_file(checksum_path(path))) return std::nullopt;
  std::string bytes = read_file(path.string());
  if (read_file(checksum_path(path)) == checksum_of(bytes)) return bytes;
  log_step(fmt::format("{} in the cache is damaged, and is made again", path.filename().string()));
  return std::nullopt;
}

void write_cached(const fs::path& path, Text bytes) {
  OutputFiles files(OutputFiles::Kind::private_to_user);
  files.write(path.string(), [&](const Sink& sink) { sink(bytes); });
  files.write(checksum_path(path), [&](const Sink& sink) { sink(checksum_of(bytes)); });
  try {
    files.commit();
  } catch (const Error&) {
    // Another run has made the same file meanwhile and is running it, and Windows does not replace such a file.
    if (read_cached(path) != bytes) throw;
  }
}

}  // namespace jitgate
