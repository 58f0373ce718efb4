// Reading files and folders.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "cli/io/paths.h"

namespace jitgate {

class OpenFile;

// Owns the bytes that listings point into. Large files are mapped. Small or unpacked ones are kept in memory up to a
// budget, and past it in a nameless temporary file, so that memory does not grow with the input.
class ByteStore {
 public:
  ByteStore();
  ByteStore(const ByteStore&) = delete;
  ByteStore& operator=(const ByteStore&) = delete;
  ~ByteStore();

  // `-` is standard input.
  Text read(const std::string& path);
  // Empty if there is no such file.
  Text read_if_there(const std::string& path);
  Text keep(std::string bytes);

  // Fails if a mapped file has changed its size, since what was read from it cannot be trusted.
  void verify_unchanged() const;

 private:
  struct Mapping {
    std::string path;
    const char* address = nullptr;
    size_t size = 0;
  };

  std::optional<Text> spool(Text bytes);

  std::mutex mutex_;
  std::deque<std::string> kept_;
  std::vector<Mapping> mappings_;
  size_t kept_bytes_ = 0;
  std::unique_ptr<OpenFile> spool_file_;
  size_t spool_end_ = 0;
  size_t segment_start_ = 0;
  Mapping segment_;
};

std::string read_file(const std::string& path);

// False unless both are there.
bool have_same_bytes(const std::string& path, const std::string& other);

// At most the first `bytes` of a regular file; empty if there is none.
std::string read_start(const std::string& path, size_t bytes);

// Relative paths, sorted, without hidden files. Follows links, and fails on a loop of them.
std::vector<std::string> list_files(const std::string& folder);

}  // namespace jitgate
