#include "cli/capture/git.h"

#include "cli/io/output.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// Inside a git hook these variables point at the user's repository, wherever the command runs.
Command git(const fs::path& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"});
  return {std::move(words),
          folder.string(),
          {{"GIT_OPTIONAL_LOCKS", "0"},
           {"GIT_DIR", ""},
           {"GIT_WORK_TREE", ""},
           {"GIT_INDEX_FILE", ""},
           {"GIT_LFS_SKIP_SMUDGE", "1"}}};
}

}  // namespace

std::optional<std::string> Repository::ask(std::vector<std::string> words) const {
  const Finished finished = run_process(git(root_, std::move(words)));
  return finished.ok() ? std::optional(std::string(finished.output.ends_with("\n") ? trim_right(finished.output)
                                                                                   : finished.output))
                       : std::nullopt;
}

std::optional<Repository> Repository::find() {
  if (find_program("git").empty()) return std::nullopt;
  const auto root = Repository(fs::current_path()).ask({"rev-parse", "--show-toplevel"});
  return root ? std::optional(Repository(*root)) : std::nullopt;
}

std::string Repository::commit_of(const std::string& ref) const {
  // A CI checkout often has a branch only as origin's.
  for (const std::string& name : {ref, "origin/" + ref}) {
    if (auto commit = ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"})) return *commit;
  }
  fail("{0}: no such commit in this clone; check the name, or run `git fetch origin {0}:refs/remotes/origin/{0}`", ref);
}

std::string Repository::merge_base(const std::string& ref) const {
  if (auto base = ask({"merge-base", commit_of(ref), "HEAD"})) return *base;
  if (ask({"rev-parse", "--is-shallow-repository"}) == "true")
    fail("{}: this shallow clone does not reach where the branch left it; run `git fetch --unshallow`", ref);
  fail("{0}: has no history in common with HEAD; name both sides, as in `jitgate compare {0} HEAD`", ref);
}

std::string Repository::default_branch() const {
  for (const char* name : {"origin/HEAD", "main", "master", "origin/main", "origin/master"}) {
    if (ask({"rev-parse", "--verify", "--quiet", name})) return name;
  }
  return "";
}

std::vector<std::string> Repository::files() const {
  const std::string list =
      run_checked(git(root_, {"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"}),
                  root_.string() + ": git ls-files");
  std::vector<std::string> names;
  for (Text rest = list; !rest.empty();) names.emplace_back(take_until(rest, '\0'));
  return names;
}

std::string Repository::describe_head() const {
  const auto commit = ask({"rev-parse", "--verify", "--quiet", "HEAD"});
  return commit ? *commit + (ask({"status", "--porcelain", "--untracked-files=no"}) == "" ? "" : "+edits") : "";
}

bool Repository::file_differs(const fs::path& file, const std::string& base, const std::string& diff) const {
  const std::string name = fs::relative(file, root_).generic_string();
  if (name.starts_with("..")) return false;
  const auto in_commit = [&](const std::string& commit) {
    return ask({"rev-parse", "--verify", "--quiet", commit + ":" + name});
  };
  return in_commit(base) != (diff.empty() ? ask({"hash-object", "--", name}) : in_commit(diff));
}

// Builds that ask git for a version get a repository of their own, which borrows the user's objects.
void Repository::share_objects(const std::string& commit, const fs::path& folder) const {
  run_checked(git(folder, {"init", "--quiet", "--template=",
                           "--object-format=" + ask({"rev-parse", "--show-object-format"}).value_or("sha1")}),
              "git init");
  const fs::path common = root_ / ask({"rev-parse", "--git-common-dir"}).value_or(".git");
  write_file((folder / ".git/objects/info/alternates").string(), (common / "objects").string() + "\n");
  if (is_file((common / "shallow").string())) fs::copy_file(common / "shallow", folder / ".git/shallow");
  write_file((folder / ".git/HEAD").string(), commit + "\n");
}

void Repository::export_submodules(const std::string& commit, const fs::path& folder) const {
  if (!is_file((folder / ".gitmodules").string())) return;
  const std::string entries =
      (commit.empty() ? ask({"ls-files", "-z", "--stage"}) : ask({"ls-tree", "-r", "-z", commit})).value_or("");
  for (Text rest = entries; !rest.empty();) {
    const Text entry = take_until(rest, '\0');
    if (!entry.starts_with("160000 ")) continue;
    const std::string name(after(entry, "\t"));
    const Repository inner(root_ / name);
    const std::string wanted = commit.empty() ? "" : std::string(before(after(entry, "commit "), "\t"));
    if (!fs::exists(inner.root_ / ".git"))
      fail("{}: the submodule is not checked out; run `git submodule update --init --recursive`", name);
    if (!wanted.empty() && !inner.ask({"cat-file", "-e", wanted}))
      fail("{0}: the submodule lacks commit {1}; run `git -C {0} fetch origin {1}`", name, wanted);
    fs::create_directories(folder / name);
    inner.export_to(wanted, folder / name);
  }
}

void Repository::export_to(const std::string& commit, const fs::path& folder) const {
  share_objects(commit.empty() ? commit_of("HEAD") : commit, folder);
  if (!commit.empty()) {
    run_checked(git(folder, {"reset", "--quiet", "--hard"}),
                commit + ": the checkout (a partial clone needs `git fetch --refetch --no-filter`)");
  }
  for (const std::string& name : commit.empty() ? files() : std::vector<std::string>{}) {
    const fs::file_status status = fs::symlink_status(root_ / name);
    if (!fs::is_regular_file(status) && !fs::is_symlink(status)) continue;
    throw_if_signalled();
    fs::create_directories((folder / name).parent_path());
    fs::copy(root_ / name, folder / name, fs::copy_options::copy_symlinks);
  }
  export_submodules(commit, folder);
}

}  // namespace jitgate
