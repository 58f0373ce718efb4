#include "cli/io/output.h"

#include <map>

#include "cli/io/open_file.h"
#include "cli/io/paths.h"
#include "cli/io/signals.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

struct ReaderGone : std::exception {};

void require_written(const std::string& path, int result) {
  if (result < 0) fail("{}: cannot write it: {}; check the folder and the free space", path, uv_strerror(result));
}

void stream(int file, const std::string& path, const Writer& writer) {
  constexpr size_t block = size_t{64} * 1024;
  std::string buffer;
  const auto flush = [&] {
    const int result = write_all(file, buffer);
    if (result == UV_EPIPE) throw ReaderGone();
    require_written(path, result);
    buffer.clear();
  };
  try {
    writer([&](Text text) {
      buffer += text;
      if (buffer.size() >= block) flush();
    });
    flush();
  } catch (const ReaderGone&) {
    return;
  }
}

// Returns libuv's error, or 0. Another thread may be making the same folder.
int make_folder_and_parents(const fs::path& folder) {
  const std::string name = folder.string();
  if (is_folder(name)) return 0;
  const auto make = [&] { return FileCall(uv_fs_mkdir, name, 0777).result; };
  int error = make();
  if (error == UV_ENOENT && folder.has_relative_path()) {
    error = make_folder_and_parents(folder.parent_path());
    if (error == 0) error = make();
  }
  return is_folder(name) ? 0 : error;
}

struct Permissions {
  int mode = 0;
  uv_gid_t group = 0;
};

constexpr int private_file_mode = 0600;
constexpr int private_folder_mode = 0700;

// By the start of their paths. It is filled before any other thread runs.
std::map<std::string, Permissions> permissions_of_removed;

std::optional<Permissions> permissions_of(const fs::path& path) {
  const FileCall status(uv_fs_lstat, path.string());
  const uv_stat_t& file = status.request.statbuf;
  if (status.is(S_IFREG)) return Permissions{static_cast<int>(file.st_mode & 0777), static_cast<uv_gid_t>(file.st_gid)};
  for (const auto& [start, permissions] : permissions_of_removed) {
    if (path.string().starts_with(start)) return permissions;
  }
  return std::nullopt;
}

void give_permissions(const OpenFile& file, const Permissions& permissions) {
  constexpr int bits_of_group = 0070;
  const bool has_group = FileCall(uv_fs_fchown, file.number(), static_cast<uv_uid_t>(-1), permissions.group).ok();
  FileCall(uv_fs_fchmod, file.number(), has_group ? permissions.mode : permissions.mode & ~bits_of_group).ok();
}

}  // namespace

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) {
    remove_file(file.temporary);
    keep_on_signal(file.ticket);
  }
}

void OutputFiles::write(const std::string& path, const Writer& writer) {
  if (path == "-") return write_stdout(writer);
  const bool is_special = kind_ == Kind::named && is_stream(path);
  std::string target = path;
  std::optional<Permissions> permissions;
  if (!is_special) {
    const fs::path whole = absolute_path(path);
    const fs::path real = kind_ == Kind::named ? place_of(path) : real_path(whole.parent_path()) / whole.filename();
    make_folder(real.parent_path().string());
    target = (real.parent_path() / fmt::format(".jitgate-{}-{}.part", uv_os_getpid(), hash_text(path))).string();
    pending_.push_back({target, real.string(), remove_on_signal(long_form(target))});
    if (kind_ != Kind::private_to_user) permissions = permissions_of(real);
  }
  OpenFile file(target, UV_FS_O_WRONLY | (is_special ? UV_FS_O_APPEND : UV_FS_O_CREAT | UV_FS_O_EXCL),
                permissions || kind_ == Kind::private_to_user ? private_file_mode : 0666);
  require_written(path, file.number());
  if (permissions) give_permissions(file, *permissions);
  stream(file.number(), path, writer);
  require_written(path, file.close());
}

void OutputFiles::commit() {
  const DeferredSignals until_all_are_in_place;
  for (const Pending& file : pending_) {
    int error = 0;
    try_for_a_second([&] {
      error = FileCall(uv_fs_rename, file.temporary, file.path).result;
      return error != UV_EPERM && error != UV_EACCES && error != UV_EBUSY;
    });
    if (error < 0) fail("{}: cannot replace it: {}; close any program that has it open", file.path, uv_strerror(error));
  }
}

void write_file(const std::string& path, Text bytes) {
  OutputFiles files;
  files.write(path, [&](const Sink& sink) { sink(bytes); });
  files.commit();
}

void append_to_file(const std::string& path, Text bytes) {
  OpenFile file(path, UV_FS_O_WRONLY | UV_FS_O_APPEND | UV_FS_O_CREAT);
  require_written(path, file.number());
  require_written(path, write_all(file.number(), bytes));
  require_written(path, file.close());
}

void make_folder(const std::string& path) {
  if (const int error = make_folder_and_parents(absolute_path(path)); error < 0)
    fail("{}: cannot create the folder: {}; choose another", path, uv_strerror(error));
}

void make_private_folder(const std::string& path) {
  make_folder(path);
  FileCall(uv_fs_chmod, path, private_folder_mode).ok();
}

void remove_to_write_again(const fs::path& path, const std::string& start_of_name) {
  if (const std::optional<Permissions> permissions = permissions_of(path))
    permissions_of_removed.emplace((path.parent_path() / start_of_name).string(), *permissions);
  remove_file(path.string());
}

void copy_file_to(const std::string& path, const std::string& original) {
  const FileCall copied(uv_fs_copyfile, original, path, 0);
  if (!copied.ok()) fail("{}: cannot copy it to {}: {}", original, path, uv_strerror(copied.result));
}

void copy_making_folders(const fs::path& path, const fs::path& original) {
  make_folder(path.parent_path().string());
  copy_file_to(path.string(), original.string());
}

void remove_file(const std::string& path) { FileCall(uv_fs_unlink, path).ok(); }

void make_link(const std::string& path, const std::string& target, const std::string& model) {
  const int flags = is_folder(model) ? UV_FS_SYMLINK_DIR : 0;
  require_written(path, FileCall(uv_fs_symlink, target.c_str(), path, flags).result);
}

void write_stdout(const Writer& writer) { stream(standard_output, "standard output", writer); }

}  // namespace jitgate
