// Reads the user's repository, and never writes to it: no checkout, stash, worktree or index update.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

// Throughout, an empty commit stands for the working tree.
class Repository {
 public:
  // The one that holds the working directory. Without one, `refusal` gets git's reason.
  static std::optional<Repository> find(std::string* refusal = nullptr);

  // The same for a command that cannot do without one.
  static Repository require(Text command);

  const fs::path& root() const { return root_; }
  std::optional<std::string> find_commit(const std::string& ref) const;
  std::string commit_of(const std::string& ref) const;
  bool is_shallow() const;
  std::string merge_base(const std::string& ref) const;

  // origin's default branch, else main or master; empty if there is none.
  std::string default_branch() const;

  // Tracked files, and untracked ones that are not ignored, relative to the root.
  Strings files() const;

  // Those that were added, edited or deleted, relative to the root.
  Strings changed_files(const std::string& base, const std::string& diff) const;

  bool has_file(const std::string& commit, const std::string& name) const;
  std::optional<std::string> read_file_in(const std::string& commit, const std::string& name) const;

  // The commit, with `+edits` if the working tree differs; empty before the first commit.
  std::string describe_head() const;

  // What a build of one commit can learn from the clone besides: its tags, submodules and line ends.
  std::string describe_surroundings() const;

  // From a good commit to a bad one, both included, by first parents wherever those descend from the good one.
  struct Step {
    std::string commit;
    Strings other_parents;
  };
  std::vector<Step> path_between(const std::string& good, const std::string& bad) const;
  std::optional<std::string> common_ancestor(const std::string& commit, const std::string& other) const;

  // "1a2b3c4d Narrow the loop (A. Author, 2024-05-01)"
  std::string describe_commit(const std::string& commit) const;

  // checkout.cpp: fills an empty folder with a repository of its own, submodules included.
  Repository export_to(const std::string& commit, const fs::path& folder, Strings& notices) const;

 private:
  explicit Repository(fs::path root) : root_(std::move(root)) {}

  Command git(Strings words) const;
  std::optional<std::string> ask(Strings words) const;
  Strings ask_for_paths(Strings words) const;

  fs::path git_folder() const;
  void share_history(const std::string& commit, bool is_working_tree, const Repository& copy) const;
  void share_settings(const Repository& copy) const;
  Command git_on(const Repository& copy, Strings words) const;
  void check_out(const std::string& commit, const Repository& copy) const;
  void check_out_sparse_files(const Repository& copy) const;
  void copy_working_tree(const Repository& copy) const;
  void convert_line_ends(const Repository& copy) const;
  void redirect_links(const Repository& copy) const;
  void export_submodules(const std::string& commit, const fs::path& folder, Strings& notices) const;

  fs::path root_;
};

}  // namespace jitgate
