// A private copy of one side, in which a build finds what it would in the user's clone. It borrows the user's objects.
#include <algorithm>
#include <set>

#include "cli/dotnet/installations.h"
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
  Command add_refs = copy.git({"update-ref", "--stdin"});
  add_refs.input = run_checked(
      git({"for-each-ref", "--format=create %(refname) %(objectname)", "refs/heads", "refs/tags", "refs/remotes"}),
      root_.string() + ": git for-each-ref");
  run_checked(add_refs, "git update-ref");
  const std::optional<std::string> branch = is_working_tree ? ask({"symbolic-ref", "--quiet", "HEAD"}) : std::nullopt;
  run_checked(
      branch ? copy.git({"symbolic-ref", "HEAD", *branch}) : copy.git({"update-ref", "--no-deref", "HEAD", commit}),
      "git: setting HEAD");
}

// For the git commands of a build, which read the remotes and ask whether the tree is clean.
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

// Runs as this repository, with its credentials, filters and attributes, but writes the copy's files, index and
// objects.
Command Repository::git_on(const Repository& copy, Strings words) const {
  for (const char* setting : {"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
                              "core.safecrlf=false", "submodule.recurse=false", "gc.auto=0", "maintenance.auto=false"})
    words.insert(words.begin(), {"-c", setting});
  Command command = copy.git(std::move(words));
  command.environment["GIT_DIR"] = ask({"rev-parse", "--absolute-git-dir"}).value_or("");
  command.environment["GIT_WORK_TREE"] = copy.root_.string();
  command.environment["GIT_INDEX_FILE"] = (copy.root_ / ".git/index").string();
  command.environment["GIT_OBJECT_DIRECTORY"] = (copy.root_ / ".git/objects").string();
  // A clone that has only pointers gets only pointers.
  if (!is_folder((git_folder() / "lfs/objects").string())) command.environment.emplace("GIT_LFS_SKIP_SMUDGE", "1");
  return command;
}

void Repository::check_out(const std::string& commit, const Repository& copy) const {
  run_checked(git_on(copy, {"read-tree", "--reset", "-u", commit}), fmt::format("{}: the checkout", commit));
}

// What a sparse checkout leaves out was not deleted.
void Repository::check_out_sparse_files(const Repository& copy) const {
  std::set<std::string> left_out;
  for (const std::string& entry : ask_for_paths({"ls-files", "-z", "-t"})) {
    const Text name = after(entry, " ");
    if (entry.starts_with("S ") && !fs::exists(root_ / name) && !link_target(root_ / name)) left_out.emplace(name);
  }
  if (left_out.empty()) return;
  // All at once, or a partial clone would fetch each file by itself.
  check_out(commit_of("HEAD"), copy);
  for (const std::string& name : copy.files()) {
    if (!left_out.contains(name)) remove_file((copy.root_ / name).string());
  }
}

// A string literal of several lines holds its file's line ends. The base has those that git gives it, and an editor may
// have saved others, so the files make the round trip through git that a commit and a checkout would.
void Repository::convert_line_ends(const Repository& copy) const {
  const std::string automatic = ask({"config", "--type=bool-or-str", "core.autocrlf"}).value_or("false");
  const bool may_get_crlf = automatic == "true" || ask({"config", "core.eol"}) == "crlf" || !this_system().is_linux();
  Strings names;
  // An entry is `i/lf    w/crlf  attr/text eol=lf`, a tab and the name.
  for (const std::string& entry : copy.ask_for_paths({"ls-files", "-z", "--eol", "--cached", "--others"})) {
    const Text in_tree = first_token(after(entry, " w/"));
    const Text attributes = trim(before(after(entry, " attr/"), "\t"));
    const bool is_converted = attributes.empty() ? automatic != "false" : attributes != "-text";
    const bool may_differ =
        in_tree == "lf" ? may_get_crlf || contains(attributes, "crlf") : is_one_of(in_tree, {"crlf", "mixed"});
    if (is_converted && may_differ) names.emplace_back(after(entry, "\t"));
  }
  if (names.empty()) return;
  const auto run_on_names = [&](Strings words) {
    Command command = git_on(copy, std::move(words));
    for (const std::string& name : names) command.input.append(name) += '\0';
    run_checked(command, root_.string() + ": converting line ends");
  };
  run_on_names({"update-index", "--add", "--replace", "-z", "--stdin"});
  for (const std::string& name : names) remove_file((copy.root_ / name).string());
  run_on_names({"checkout-index", "-z", "--stdin"});
  run_checked(copy.git({"read-tree", "HEAD"}), "git read-tree");
}

void Repository::copy_working_tree(const Repository& copy) const {
  check_out_sparse_files(copy);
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
  convert_line_ends(copy);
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
    check_out(commit, copy);
  }
  redirect_links(copy);
  for (const std::string& name : copy.files()) {
    if (fs::path(name).filename() != "global.json" || !is_file((folder / name).string())) continue;
    keep_sdk_paths(folder / name, root_ / name);
    if (const std::string missing = replace_missing_sdk(folder / name, root_ / name); !missing.empty()) {
      notices.push_back(
          fmt::format("{} of {} asks for the SDK {}, which is not installed, so the working tree's was used.", name,
                      commit.substr(0, 8), missing));
    }
  }
  export_submodules(commit, folder, notices);
  return copy;
}

}  // namespace jitgate
