// A private copy of one side, in which a build finds what it would in the user's clone. It borrows the user's objects.
#include <algorithm>

#include "cli/io/output.h"
#include "cli/workspace/git.h"
#include "normalize/support/error.h"

namespace jitgate {

fs::path Repository::git_folder() const { return root_ / ask({"rev-parse", "--git-common-dir"}).value_or(".git"); }

// Version numbers are made from tags, branches and the height of a commit.
void Repository::share_history(const std::string& commit, bool is_working_tree, const Repository& copy) const {
  run_checked(copy.git({"init", "--quiet", "--template=", "--object-format",
                        ask({"rev-parse", "--show-object-format"}).value_or("sha1")}),
              "git init");
  const fs::path own = git_folder();
  const fs::path other = copy.root_ / ".git";
  write_file((other / "objects/info/alternates").string(), with_slashes((own / "objects").string()) + "\n");
  if (const std::string cut = (own / "shallow").string(); is_file(cut)) copy_file_to((other / "shallow").string(), cut);
  const std::string refs =
      run_checked(git({"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"}),
                  root_.string() + ": git for-each-ref");
  write_file((other / "packed-refs").string(), fmt::format("# pack-refs with: \n{}", refs));
  const std::optional<std::string> branch = is_working_tree ? ask({"symbolic-ref", "--quiet", "HEAD"}) : std::nullopt;
  write_file((other / "HEAD").string(), fmt::format("{}{}\n", branch ? "ref: " : "", branch.value_or(commit)));
}

// SourceLink reads the remotes, a partial clone fetches from them, and filters decide what a checked-out file holds.
void Repository::share_settings(const Repository& copy) const {
  const std::string settings = ask({"config", "--local", "--null", "--get-regexp",
                                    R"(^(remote|filter|lfs|url)\.|^core\.(autocrlf|eol|symlinks)$)"})
                                   .value_or("");
  for (Text rest = settings; !rest.empty();) {
    const Text entry = take_until(rest, '\0');
    const Text value = contains(entry, '\n') ? after(entry, "\n") : "true";
    run_checked(copy.git({"config", "--add", std::string(before(entry, "\n")), std::string(value)}), "git config");
  }
}

void Repository::copy_working_tree(const Repository& copy) const {
  for (const std::string& name : files()) {
    const std::string original = (root_ / name).string();
    const std::optional<fs::path> target = link_target(original);
    const fs::path copied = copy.root_ / name;
    // Where case is ignored, two of git's names can be one file.
    if ((!target && !is_file(original)) || is_file(copied.string())) continue;
    throw_if_signalled();
    make_folder(copied.parent_path().string());
    if (target) {
      make_link(copied.string(), target->string(), original);
    } else {
      copy_file_to(copied.string(), original);
    }
  }
  run_checked(copy.git({"read-tree", "HEAD"}), "git read-tree");
  // What a sparse checkout leaves out was not deleted.
  const Strings tagged = ask_for_paths({"ls-files", "-z", "-t"});
  if (std::ranges::none_of(tagged, [](const std::string& entry) { return entry.starts_with("S "); })) return;
  run_process(copy.git({"checkout-index", "--all", "--quiet"}));
  for (const std::string& entry : tagged) {
    const Text name = after(entry, " ");
    if (!entry.starts_with("S ") && !fs::exists(root_ / name) && !link_target(root_ / name))
      remove_file((copy.root_ / name).string());
  }
}

// A link into the user's tree would give both sides the same file, and a relative one out of it would lead nowhere.
void Repository::redirect_links(const Repository& copy) const {
  for (const std::string& name : copy.files()) {
    const fs::path link = copy.root_ / name;
    const fs::path written = link_target(link).value_or("");
    if (written.empty()) continue;
    const fs::path target = ((root_ / name).parent_path() / written).lexically_normal();
    if (written.is_relative() && *(fs::path(name).parent_path() / written).lexically_normal().begin() != "..") continue;
    const std::optional<fs::path> inside = path_within(target, root_);
    remove_file(link.string());
    make_link(link.string(), (inside ? copy.root_ / *inside : target).string(), target.string());
  }
}

void Repository::export_submodules(const std::string& commit, const fs::path& folder, Strings& notices) const {
  if (!is_file((folder / ".gitmodules").string())) return;
  for (const std::string& entry :
       commit.empty() ? ask_for_paths({"ls-files", "-z", "--stage"}) : ask_for_paths({"ls-tree", "-r", "-z", commit})) {
    if (!entry.starts_with("160000 ")) continue;
    const std::string name(after(entry, "\t"));
    const Repository inner(root_ / name);
    const std::string wanted = commit.empty() ? "" : std::string(before(after(entry, "commit "), "\t"));
    make_folder((folder / name).string());
    if (!fs::exists(inner.root_ / ".git")) {
      notices.push_back(fmt::format("The submodule {} is not checked out, so both sides were built without it.", name));
      continue;
    }
    if (!wanted.empty() && !inner.ask({"cat-file", "-e", wanted}))
      fail("{0}: the submodule lacks commit {1}; run `git -C {0} fetch origin {1}`", name, wanted);
    inner.export_to(wanted, folder / name, notices);
  }
}

Repository Repository::export_to(const std::string& commit, const fs::path& folder, Strings& notices) const {
  Repository copy(folder);
  share_history(commit.empty() ? commit_of("HEAD") : commit, commit.empty(), copy);
  share_settings(copy);
  if (commit.empty()) {
    copy_working_tree(copy);
  } else {
    const fs::path large_files = git_folder() / "lfs";
    Command checkout =
        copy.git({"-c", fmt::format("lfs.storage={}", large_files.string()), "reset", "--quiet", "--hard"});
    // A clone that has only pointers gets only pointers.
    if (!is_folder((large_files / "objects").string())) checkout.environment.emplace("GIT_LFS_SKIP_SMUDGE", "1");
    run_checked(checkout, fmt::format("{}: the checkout", commit));
  }
  redirect_links(copy);
  export_submodules(commit, folder, notices);
  return copy;
}

}  // namespace jitgate
