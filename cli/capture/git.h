// Reads the user's repository, and never writes to it: no checkout, stash, worktree or index update.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

class Repository {
 public:
  // The one that holds the working directory.
  static std::optional<Repository> find();

  const fs::path& root() const { return root_; }
  std::string commit_of(const std::string& ref) const;
  std::string merge_base(const std::string& ref) const;

  // origin's default branch, else main or master; empty if there is none.
  std::string default_branch() const;

  // Tracked files, and untracked ones that are not ignored, relative to the root.
  std::vector<std::string> files() const;

  // The commit, with `+edits` if the working tree differs; empty before the first commit.
  std::string describe_head() const;

  // An empty commit stands for the working tree.
  bool file_differs(const fs::path& file, const std::string& base, const std::string& diff) const;

  // Fills an empty folder, submodules included. An empty commit stands for the working tree.
  void export_to(const std::string& commit, const fs::path& folder) const;

 private:
  explicit Repository(fs::path root) : root_(std::move(root)) {}

  std::optional<std::string> ask(std::vector<std::string> words) const;
  void share_objects(const std::string& commit, const fs::path& folder) const;
  void export_submodules(const std::string& commit, const fs::path& folder) const;

  fs::path root_;
};

}  // namespace jitgate
