// Reading files and folders.
#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

namespace fs = std::filesystem;

// Owns the bytes that listings point into. Large files are mapped. Small or unpacked ones are kept in memory up to a
// budget, and past it in a nameless temporary file, so that memory does not grow with the input.
class ByteStore {
 public:
  ByteStore() = default;
  ByteStore(const ByteStore&) = delete;
  ByteStore& operator=(const ByteStore&) = delete;
  ~ByteStore();

  // `-` is standard input.
  Text read(const std::string& path);
  Text keep(std::string bytes);

  // Fails if a mapped file has changed its size, since what was read from it cannot be trusted.
  void verify_unchanged() const;

 private:
  struct Mapping {
    std::string path;
    char* address = nullptr;
    size_t size = 0;
  };

  std::optional<Text> spool(Text bytes);

  std::mutex mutex_;
  std::deque<std::string> kept_;
  std::vector<Mapping> mappings_;
  size_t kept_bytes_ = 0;
  int spool_file_ = -1;
  size_t spool_end_ = 0;
  size_t segment_start_ = 0;
  Mapping segment_;
};

std::string read_file(const std::string& path);

// At most the first `bytes` of a regular file; empty if there is none.
std::string read_start(const std::string& path, size_t bytes);

// Relative paths, sorted, without hidden files. Follows links, and fails on a loop of them.
std::vector<std::string> list_files(const std::string& folder);

bool is_folder(const std::string& path);
bool is_file(const std::string& path);
bool same_file(const std::string& a, const std::string& b);

// The path relative to `folder`, with links resolved. Nothing if it is outside.
std::optional<fs::path> path_within(const fs::path& path, const fs::path& folder);

// A device, a pipe, or a name for an open descriptor: written in place, and never removed.
bool is_stream(const std::string& path);

// The file that writing to the path would make or replace, through any links. It need not exist.
fs::path place_of(const std::string& path);

// The path of an input, which for `-` is that of standard input.
inline std::string file_of(const std::string& input) { return input == "-" ? "/dev/stdin" : input; }

// What the last system call failed with.
std::string system_reason();

}  // namespace jitgate
