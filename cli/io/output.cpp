#include "cli/io/output.h"

#include <fcntl.h>

#include "cli/io/descriptor.h"
#include "cli/io/files.h"
#include "cli/io/signals.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

struct ReaderGone : std::exception {};

[[noreturn]] void cannot_write(const std::string& path) {
  fail("{}: cannot write it: {}; check the folder and the free space", path, system_reason());
}

void stream(int file, const std::string& path, const Writer& writer) {
  constexpr size_t block = size_t{64} * 1024;
  std::string buffer;
  const auto flush = [&] {
    if (write_all(file, buffer)) return buffer.clear();
    if (errno == EPIPE) throw ReaderGone();
    cannot_write(path);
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

}  // namespace

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) {
    unlink(file.temporary.c_str());
    keep_on_signal(file.ticket);
  }
}

void OutputFiles::write(const std::string& path, const Writer& writer) {
  if (path == "-") return write_stdout(writer);
  const bool is_special = is_stream(path);
  std::string target = path;
  if (!is_special) {
    // A link is written through, not replaced.
    const fs::path real = place_of(path);
    make_folder(real.parent_path().string());
    target = (real.parent_path() / fmt::format(".jitgate-{}-{}.part", getpid(), hash_text(path))).string();
    pending_.push_back({target, real.string(), remove_on_signal(target)});
  }
  Descriptor file(open(target.c_str(), O_WRONLY | O_CLOEXEC | (is_special ? O_APPEND : O_CREAT | O_EXCL), 0666));
  if (file.get() < 0) cannot_write(path);
  stream(file.get(), path, writer);
  if (!file.close()) cannot_write(path);
}

void OutputFiles::commit() {
  const DeferredSignals until_all_are_in_place;
  for (const Pending& file : pending_) {
    if (rename(file.temporary.c_str(), file.path.c_str()) != 0) cannot_write(file.path);
  }
}

void write_file(const std::string& path, Text bytes) {
  OutputFiles files;
  files.write(path, [&](const Sink& sink) { sink(bytes); });
  files.commit();
}

void append_to_file(const std::string& path, Text bytes) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_APPEND | O_CREAT, 0666));
  if (file.get() < 0 || !write_all(file.get(), bytes) || !file.close()) cannot_write(path);
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("{}: cannot create the folder: {}; choose another", path, error.message());
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

void write_stdout(const Writer& writer) { stream(STDOUT_FILENO, "standard output", writer); }

}  // namespace jitgate
