#include "cli/io/files.h"

#include <algorithm>
#include <array>

#include "cli/io/open_file.h"
#include "cli/io/signals.h"
#include "normalize/support/error.h"
#include "normalize/support/limits.h"

namespace jitgate {
namespace {

constexpr size_t smallest_mapped = limits::mebibyte;

OpenFile open_input(const std::string& path) {
  OpenFile file(path, UV_FS_O_RDONLY);
  if (!file.is_open())
    fail("{}: cannot read it: {}; check the path and its permissions", path, uv_strerror(file.number()));
  return file;
}

std::string read_all(int file, const std::string& path, size_t most = limits::unpacked_file_bytes) {
  std::string bytes;
  std::array<char, 65536> buffer;  // filled by read_some
  size_t last_break = 0;
  while (bytes.size() < most) {
    const int count = read_some(file, buffer.data(), buffer.size());
    if (count < 0) fail("{}: cannot read it: {}", path, is_folder(path) ? "it is a folder" : uv_strerror(count));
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

struct FolderEntry {
  std::string name;
  uv_dirent_type_t type;
};

// All at once, since libuv 1.44 leaks an entry of a scan that is left unfinished.
std::vector<FolderEntry> visible_entries(const std::string& folder) {
  FileCall scan(uv_fs_scandir, folder, 0);
  if (!scan.ok()) fail("{}: cannot list the folder: {}; check its permissions", folder, uv_strerror(scan.result));
  std::vector<FolderEntry> entries;
  for (uv_dirent_t entry; uv_fs_scandir_next(&scan.request, &entry) == 0;) {
    if (entry.name[0] != '.') entries.push_back({entry.name, entry.type});
  }
  return entries;
}

// Only for a link, and on some file systems, does a folder's entry not tell.
uv_dirent_type_t type_behind(const FolderEntry& entry, const std::string& folder) {
  if (entry.type == UV_DIRENT_FILE || entry.type == UV_DIRENT_DIR) return entry.type;
  const std::string path = path_in(folder, entry.name);
  const FileCall status(uv_fs_stat, path);
  if (!status.ok()) fail("{}: cannot read it: {}; repair or remove it", path, uv_strerror(status.result));
  if (status.is(S_IFDIR)) return UV_DIRENT_DIR;
  return status.is(S_IFREG) ? UV_DIRENT_FILE : UV_DIRENT_UNKNOWN;
}

void list_into(const std::string& folder, const std::string& prefix, std::vector<fs::path>& ancestors,
               std::vector<std::string>& files) {
  const fs::path real = real_path(folder);
  if (std::ranges::count(ancestors, real) > 0) fail("{}: a loop of links; remove the link", folder);
  ancestors.push_back(real);
  for (const FolderEntry& entry : visible_entries(folder)) {
    const uv_dirent_type_t type = type_behind(entry, folder);
    if (type == UV_DIRENT_DIR) list_into(path_in(folder, entry.name), prefix + entry.name + "/", ancestors, files);
    if (type == UV_DIRENT_FILE) files.push_back(prefix + entry.name);
  }
  ancestors.pop_back();
}

}  // namespace

ByteStore::ByteStore() = default;

ByteStore::~ByteStore() {
  for (const Mapping& mapping : mappings_) unmap_file(mapping.address, mapping.size);
}

Text ByteStore::read_if_there(const std::string& path) { return is_file(path) ? read(path) : Text{}; }

Text ByteStore::read(const std::string& path) {
  if (path == "-") return keep(read_file(path));
  const OpenFile file = open_input(path);
  const FileCall status(uv_fs_fstat, file.number());
  const size_t size = status.is(S_IFREG) ? status.request.statbuf.st_size : 0;
  const char* const address = size >= smallest_mapped ? map_file(file.number(), 0, size) : nullptr;
  if (address == nullptr) return keep(read_all(file.number(), path));
  const std::lock_guard lock(mutex_);
  mappings_.push_back({path, address, size});
  name_mapping(address, size, path);
  return {address, size};
}

std::optional<Text> ByteStore::spool(Text bytes) {
  constexpr size_t segment_bytes = 256 * limits::mebibyte;
  if (spool_file_ == nullptr) spool_file_ = std::make_unique<OpenFile>(OpenFile::nameless());
  if (!spool_file_->is_open()) return std::nullopt;
  const int file = spool_file_->number();
  if (const size_t segment_end = segment_start_ + segment_.size; spool_end_ + bytes.size() > segment_end) {
    const size_t size = (bytes.size() / segment_bytes + 1) * segment_bytes;
    // Windows maps nothing past a file's end.
    const bool has_grown = FileCall(uv_fs_ftruncate, file, static_cast<int64_t>(segment_end + size)).ok();
    const char* const address = has_grown ? map_file(file, segment_end, size) : nullptr;
    if (address == nullptr) return std::nullopt;
    spool_end_ = segment_start_ = segment_end;
    mappings_.push_back(segment_ = {"", address, size});
  }
  if (write_all(file, bytes, static_cast<int64_t>(spool_end_)) < 0) return std::nullopt;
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
    if (mapping.path.empty()) continue;
    const FileCall status(uv_fs_stat, mapping.path);
    if (!status.ok() || status.request.statbuf.st_size != mapping.size)
      fail("{}: the file changed while it was read; wait for the program that writes it", mapping.path);
  }
}

std::string read_file(const std::string& path) {
  return path == "-" ? read_all(standard_input, path) : read_all(open_input(path).number(), path);
}

bool have_same_bytes(const std::string& path, const std::string& other) {
  return is_file(path) && is_file(other) && (path == other || read_file(path) == read_file(other));
}

std::string read_start(const std::string& path, size_t bytes) {
  if (!is_file(path)) return "";
  const OpenFile file(path, UV_FS_O_RDONLY);
  return file.is_open() ? read_all(file.number(), path, bytes).substr(0, bytes) : "";
}

std::vector<std::string> list_files(const std::string& folder) {
  std::vector<std::string> files;
  std::vector<fs::path> ancestors;
  list_into(folder, "", ancestors, files);
  std::ranges::sort(files);
  return files;
}

}  // namespace jitgate
