// Writing: files whole or not at all, and standard output.
#pragma once

#include <functional>
#include <vector>

#include "cli/io/paths.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {

using Writer = std::function<void(const Sink&)>;

// Files that appear together, on `commit`, or not at all. One that replaces another keeps its permissions.
class OutputFiles {
 public:
  // A link is written through only where the user named the file. Any other may have come with a pull request.
  enum class Kind : uint8_t { named, unnamed, private_to_user };

  explicit OutputFiles(Kind kind = Kind::named) : kind_(kind) {}
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  // `-` is standard output. A device or a pipe is written directly.
  void write(const std::string& path, const Writer& writer);
  void commit();

 private:
  struct Pending {
    std::string temporary;
    std::string path;
    int ticket = -1;
  };
  Kind kind_;
  std::vector<Pending> pending_;
};

void write_file(const std::string& path, Text bytes);
void append_to_file(const std::string& path, Text bytes);
void make_folder(const std::string& path);
void make_private_folder(const std::string& path);
void remove_file(const std::string& path);

// The files that this process later writes beside it, with names that start so, get its permissions.
void remove_to_write_again(const fs::path& path, const std::string& start_of_name);

void copy_file_to(const std::string& path, const std::string& original);
void copy_making_folders(const fs::path& path, const fs::path& original);

// Windows has one kind of link for folders and one for files. What `model` leads to decides, so `target` need not
// exist.
void make_link(const std::string& path, const std::string& target, const std::string& model);

// A reader that has gone away, such as `head`, is no error: the exit status still gives the verdict.
void write_stdout(const Writer& writer);

}  // namespace jitgate
