#include "cli/workspace/git.h"

#include <algorithm>

#include "engine/model/nearest.h"
#include "normalize/support/error.h"

namespace jitgate {

// Inside a git hook these variables point at the user's repository, wherever the command runs.
Command Repository::git(Strings words) const {
  // Below a file, where no folder can be made. On Windows, Git LFS would install hooks in the working tree's dev/null.
  const std::string no_hooks = fmt::format("core.hooksPath={}/hooks", find_program("git"));
  words.insert(words.begin(), {"git", "-c", no_hooks, "-c", "core.fsmonitor=false", "-c", "core.longpaths=true"});
  return {std::move(words),
          root_.string(),
          {{"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_DIR", ""}, {"GIT_WORK_TREE", ""}, {"GIT_INDEX_FILE", ""}}};
}

std::optional<std::string> Repository::ask(Strings words) const {
  const Finished finished = run_process(git(std::move(words)));
  return finished.ok() ? std::optional(std::string(finished.output.ends_with("\n") ? trim_right(finished.output)
                                                                                   : finished.output))
                       : std::nullopt;
}

Strings Repository::ask_for_paths(Strings words) const {
  const std::string what = fmt::format("{}: git {}", root_.string(), words[0]);
  const std::string list = run_checked(git(std::move(words)), what);
  Strings names;
  for (Text rest = list; !rest.empty();) names.emplace_back(take_until(rest, '\0'));
  return names;
}

std::optional<Repository> Repository::find(std::string* refusal) {
  Finished finished = {.status = 1, .errors = "git is not on PATH\n"};
  if (!find_program("git").empty())
    finished = run_process(Repository(fs::current_path()).git({"rev-parse", "--show-toplevel"}));
  if (finished.ok()) return Repository(real_path(before(finished.output, "\n")));
  if (refusal != nullptr) *refusal = finished.errors;
  return std::nullopt;
}

Repository Repository::require(Text command) {
  std::string refusal;
  if (const std::optional<Repository> repository = find(&refusal)) return *repository;
  throw ProgramError(fmt::format("{}: git cannot use this folder; run {} inside the project's clone",
                                 fs::current_path().string(), command),
                     refusal);
}

std::optional<std::string> Repository::find_commit(const std::string& ref) const {
  // A CI checkout often has a branch only as origin's.
  for (const std::string& name : {ref, "origin/" + ref}) {
    if (auto commit = ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"})) return commit;
  }
  return std::nullopt;
}

std::string Repository::commit_of(const std::string& ref) const {
  if (auto commit = find_commit(ref)) return *commit;
  if (contains(ref, "..")) fail("{}: no such commit; give two sides as two arguments", ref);
  if (const Text version = after(ref, "@"); !version.empty() && is_digit(version[0]))
    fail("{0}: no such commit in this clone; for a package, write nuget:{0}", ref);
  const std::string list =
      ask({"for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/remotes"}).value_or("");
  Strings names;
  for (Text rest = list; !rest.empty();) names.emplace_back(take_line(rest));
  fail("{0}: no such commit in this clone{1}{2}; check the name, or run `git fetch origin {0}:refs/remotes/origin/{0}`",
       ref, names.empty() ? "" : ", and ", nearest_names(ref, names));
}

bool Repository::is_shallow() const { return ask({"rev-parse", "--is-shallow-repository"}) == "true"; }

std::string Repository::merge_base(const std::string& ref) const {
  if (auto base = common_ancestor(commit_of(ref), "HEAD")) return *base;
  if (is_shallow())
    fail("{}: this shallow clone does not reach where the branch left it; run `git fetch --unshallow`", ref);
  fail("{0}: has no history in common with HEAD; name both sides, as in `jitgate compare {0} HEAD`", ref);
}

std::string Repository::default_branch() const {
  for (const char* name : {"origin/HEAD", "main", "master", "origin/main", "origin/master"}) {
    if (ask({"rev-parse", "--verify", "--quiet", name})) return name;
  }
  return "";
}

Strings Repository::files() const {
  return ask_for_paths({"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"});
}

// `git diff` would refresh the index, so the working tree is held against HEAD by `git status`, which need not.
Strings Repository::changed_files(const std::string& base, const std::string& diff) const {
  Strings names =
      ask_for_paths({"diff-tree", "-r", "-z", "--name-only", "--no-renames", base, diff.empty() ? "HEAD" : diff});
  if (!diff.empty()) return names;
  constexpr size_t status_columns = 3;
  for (const std::string& entry : ask_for_paths(
           {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"}))
    names.push_back(entry.substr(status_columns));
  return names;
}

bool Repository::has_file(const std::string& commit, const std::string& name) const {
  return commit.empty() ? fs::exists(root_ / name)
                        : ask({"cat-file", "-e", fmt::format("{}:{}", commit, name)}).has_value();
}

std::optional<std::string> Repository::read_file_in(const std::string& commit, const std::string& name) const {
  return ask({"cat-file", "blob", fmt::format("{}:{}", commit, name)});
}

std::string Repository::describe_surroundings() const {
  return ask({"for-each-ref", "refs/tags"}).value_or("") + ask({"submodule", "status", "--recursive"}).value_or("") +
         ask({"config", "--get-regexp", R"(^(filter\.|core\.(autocrlf|eol|symlinks)$))"}).value_or("") +
         (is_shallow() ? "shallow" : "");
}

std::optional<std::string> Repository::common_ancestor(const std::string& commit, const std::string& other) const {
  return ask({"merge-base", commit, other});
}

std::vector<Repository::Step> Repository::path_between(const std::string& good, const std::string& bad) const {
  const std::string list =
      run_checked(git({"rev-list", "--parents", "--ancestry-path", bad, "^" + good}), "git rev-list");
  std::map<std::string, Strings> parents = {{good, {}}};
  for (Text rest = list; !rest.empty();) {
    Text line = take_line(rest);
    Strings& own = parents[std::string(take_token(line))];
    while (!line.empty()) own.emplace_back(take_token(line));
  }
  std::vector<Step> path = {{bad}};
  while (path.back().commit != good) {
    Strings others = parents.at(path.back().commit);
    const auto next = std::ranges::find_if(others, [&](const std::string& parent) { return parents.contains(parent); });
    Step earlier = {*next};
    others.erase(next);
    path.back().other_parents = std::move(others);
    path.push_back(std::move(earlier));
  }
  std::ranges::reverse(path);
  return path;
}

std::string Repository::describe_commit(const std::string& commit) const {
  return ask({"log", "-1", "--no-show-signature", "--abbrev=8", "--format=%h %s (%an, %as)", commit}).value_or(commit);
}

std::string Repository::describe_head() const {
  const auto commit = ask({"rev-parse", "--verify", "--quiet", "HEAD"});
  return commit ? *commit + (ask({"status", "--porcelain", "--untracked-files=no"}) == "" ? "" : "+edits") : "";
}

}  // namespace jitgate
