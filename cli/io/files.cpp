#include "cli/io/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/io/descriptor.h"
#include "cli/io/signals.h"
#include "normalize/support/error.h"
#include "normalize/support/limits.h"

namespace jitgate {
namespace {

constexpr size_t smallest_mapped = limits::mebibyte;

int open_input(const std::string& path) {
  const int file = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail("{}: cannot read it: {}; check the path and its permissions", path, system_reason());
  return file;
}

std::string read_all(int file, const std::string& path, size_t most = limits::unpacked_file_bytes) {
  std::string bytes;
  std::array<char, 65536> buffer;  // filled by read
  size_t last_break = 0;
  while (bytes.size() < most) {
    const ssize_t count = ::read(file, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("{}: cannot read it: {}", path, system_reason());
    if (count == 0) return bytes;
    const Text piece(buffer.data(), static_cast<size_t>(count));
    bytes += piece;
    if (contains(piece, '\n')) last_break = bytes.size();
    // An endless stream is refused at once, by whoever reads these bytes.
    if (bytes.size() - last_break > 2 * limits::line_bytes) return bytes;
  }
  if (most == limits::unpacked_file_bytes)
    fail("{}: a stream is limited to {} MiB; save it to a file first", path, most / limits::mebibyte);
  return bytes;
}

void list_into(const fs::path& folder, const std::string& prefix, std::vector<fs::path>& ancestors,
               std::vector<std::string>& files) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (std::ranges::count(ancestors, real) > 0) fail("{}: a loop of links; remove the link", folder.string());
  ancestors.push_back(real);
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const std::string name = it->path().filename().string();
    if (name.starts_with(".")) continue;
    const bool is_directory = it->is_directory(error);
    if (error) fail("{}: cannot read it: {}; repair or remove it", it->path().string(), error.message());
    if (is_directory) list_into(it->path(), prefix + name + "/", ancestors, files);
    if (it->is_regular_file(error)) files.push_back(prefix + name);
  }
  if (error) fail("{}: cannot list the folder: {}; check its permissions", folder.string(), error.message());
  ancestors.pop_back();
}

}  // namespace

std::string system_reason() { return std::generic_category().message(errno); }

ByteStore::~ByteStore() {
  for (const Mapping& mapping : mappings_) munmap(mapping.address, mapping.size);
  if (spool_file_ >= 0) close(spool_file_);
}

Text ByteStore::read(const std::string& path) {
  const Descriptor file(open_input(path));
  struct stat status{};
  if (fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) &&
      static_cast<size_t>(status.st_size) >= smallest_mapped && path != "-") {
    const auto size = static_cast<size_t>(status.st_size);
    if (void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0); address != MAP_FAILED) {
      const std::lock_guard lock(mutex_);
      mappings_.push_back({path, static_cast<char*>(address), size});
      name_mapping(address, size, path);
      return {mappings_.back().address, size};
    }
  }
  return keep(read_all(file.get(), path));
}

std::optional<Text> ByteStore::spool(Text bytes) {
  constexpr size_t segment_bytes = 256 * limits::mebibyte;
  std::error_code error;
  if (spool_file_ < 0) spool_file_ = open(fs::temp_directory_path(error).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (spool_file_ < 0) return std::nullopt;
  if (spool_end_ + bytes.size() > segment_start_ + segment_.size) {
    const size_t size = (bytes.size() / segment_bytes + 1) * segment_bytes;
    void* const address =
        mmap(nullptr, size, PROT_READ, MAP_SHARED, spool_file_, static_cast<off_t>(segment_start_ + segment_.size));
    if (address == MAP_FAILED) return std::nullopt;
    spool_end_ = segment_start_ += segment_.size;
    mappings_.push_back(segment_ = {"", static_cast<char*>(address), size});
  }
  if (lseek(spool_file_, static_cast<off_t>(spool_end_), SEEK_SET) < 0 || !write_all(spool_file_, bytes))
    return std::nullopt;
  return Text(segment_.address + (std::exchange(spool_end_, spool_end_ + bytes.size()) - segment_start_), bytes.size());
}

Text ByteStore::keep(std::string bytes) {
  constexpr size_t budget = 64 * limits::mebibyte;
  const std::lock_guard lock(mutex_);
  if (kept_bytes_ + bytes.size() > budget && !bytes.empty()) {
    if (const auto spooled = spool(bytes)) return *spooled;
  }
  kept_bytes_ += bytes.size();
  return kept_.emplace_back(std::move(bytes));
}

void ByteStore::verify_unchanged() const {
  for (const Mapping& mapping : mappings_) {
    std::error_code error;
    if (mapping.path.empty() || fs::file_size(mapping.path, error) == mapping.size) continue;
    fail("{}: the file changed while it was read; wait for the program that writes it", mapping.path);
  }
}

std::string read_file(const std::string& path) { return read_all(Descriptor(open_input(path)).get(), path); }

std::string read_start(const std::string& path, size_t bytes) {
  const Descriptor file(is_file(path) ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
  return file.get() < 0 ? "" : read_all(file.get(), path, bytes).substr(0, bytes);
}

std::vector<std::string> list_files(const std::string& folder) {
  std::vector<std::string> files;
  std::vector<fs::path> ancestors;
  list_into(folder, "", ancestors, files);
  std::ranges::sort(files);
  return files;
}

bool is_folder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool is_file(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

std::optional<fs::path> path_within(const fs::path& path, const fs::path& folder) {
  std::error_code error;
  const fs::path relative = fs::relative(path, folder, error);
  return relative.empty() || *relative.begin() == ".." ? std::nullopt : std::optional(relative);
}

bool is_stream(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error) &&
         (!is_file(path) || starts_with_any(path, {"/dev/std", "/dev/fd/", "/proc/self/fd/"}));
}

fs::path place_of(const std::string& path) {
  constexpr int most_links = 40;  // as the kernel has it
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  for (int links = 0; links < most_links && fs::is_symlink(place, error); ++links)
    place = place.parent_path() / fs::read_symlink(place, error);
  const fs::path real = fs::weakly_canonical(place, error);
  return error ? place : real;
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

}  // namespace jitgate
