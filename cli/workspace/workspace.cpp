#include "cli/workspace/workspace.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/workspace/changed_libraries.h"
#include "cli/workspace/libraries.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

SideTrees with_diff_checked_out(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  const Revisions& revisions = request.revisions;
  SideTrees sides = sides_without_trees(request);
  sides.trees.diff = check_out(revisions.sides.diff, request, sides, scratch);
  return sides;
}

void require_no_path_into_working_tree(const SideTrees& sides) {
  if (const auto project = sides.has_own_base && sides.trees.diff.root != sides.user_root
                               ? sides.trees.diff.projects->find_mention_of(sides.user_root)
                               : std::nullopt)
    fail("{}: has a path into the working tree, so both sides would be built from one file; use a relative path",
         *project);
}

// Both sides have one source, or the base is a baseline, which is of one framework.
void build_one_tree(const Strings& libraries, const WorkspaceRequest& request, SideTrees& sides) {
  SourceTree& tree = sides.trees.diff;
  const Strings& changed = request.revisions.changed_files;
  Strings left_out;
  for (const auto& [project, error] : tree.projects->unreadable()) {
    if (std::ranges::count(tree.projects->touched_by(changed), project) > 0) throw ProgramError(error);
    left_out.push_back(notice_of_failure(project, error));
  }
  for (const Target& target : targets_of(libraries, *tree.projects, request.framework_choice(Side::diff))) {
    const Text advice = libraries.size() > 1 ? "; --project chooses what to build" : "";
    tree.assemblies.push_back(build_target(tree, target, sides.user_root, advice));
    tree.built.emplace_back(target, tree.assemblies.back().assembly);
    if (request.framework_choice(Side::diff).named.empty() && tree.projects->frameworks_of(target.project).size() > 1)
      left_out.push_back(notice_of_one_framework(target));
  }
  sides.notices.insert(sides.notices.end(), left_out.begin(), left_out.end());
  // A baseline holds no IL.
  sides.may_have_changed_unseen = request.revisions.from_baseline && (!changed.empty() || !left_out.empty());
}

void require_own_inputs(const std::string& project, const Built& built, const fs::path& root,
                        const fs::path& user_root) {
  for (const fs::path& input : built.inputs) {
    const std::optional<fs::path> inside = path_within(input, root) ? std::nullopt : path_within(input, user_root);
    // What the copy lacks is ignored by git, such as a folder of packages.
    if (inside && fs::exists(root / *inside))
      fail(
          "{}: names {} by its place in the working tree, so both sides would be built from one file; use a relative "
          "path",
          project, input.string());
  }
}

}  // namespace

FrameworkChoice WorkspaceRequest::framework_choice(Side side) const {
  const auto newest = [&](Side each) {
    return newest_runtime_major(revisions.sides[each].variant.over(shared).runtime);
  };
  const std::string& own = revisions.sides[side].variant.framework;
  return {own.empty() ? build.framework : own, std::min(newest(Side::base), newest(Side::diff))};
}

SideTrees sides_without_trees(const WorkspaceRequest& request) {
  const Revisions& revisions = request.revisions;
  const auto& [base, diff] = revisions.sides;
  SideTrees sides = {
      .user_root = revisions.repository ? revisions.repository->root() : source_root_of(request.build, std::nullopt),
      .has_own_base = !revisions.from_baseline &&
                      (base.commit != diff.commit || revisions.has_binaries() || revisions.differ_in_framework())};
  for (const Side side : both_sides) sides.trees[side] = {revisions.sides[side].label, sides.user_root};
  sides.lays_builds_over_benchmarks =
      sides.has_own_base && (revisions.has_binaries() || revisions.differ_in_framework());
  return sides;
}

SourceTree check_out(const Revision& revision, const WorkspaceRequest& request, SideTrees& sides,
                     TemporaryFolder& scratch) {
  const std::optional<Repository>& repository = request.revisions.repository;
  const Parallel& parallel = request.options.parallel;
  const std::string& framework = revision.variant.framework;
  if (!request.build.assembly.empty()) return {revision.label, sides.user_root};
  if (!repository)
    return {revision.label, sides.user_root,
            projects_in_place(sides.user_root, std::nullopt, request.build, parallel, scratch, framework)};
  log_step(fmt::format("{}: checking out", revision.label));
  const fs::path root = scratch.make("tree");
  const Repository copy = repository->export_to(revision.commit, root, sides.notices);
  for (const std::string& folder : revision.borrowed.folders) remove_tree(root / folder);
  for (const std::string& file : revision.borrowed.files)
    copy_making_folders(root / file, revision.borrowed.root / file);
  MsBuild msbuild = request.build.msbuild_for(root, scratch.make("build"), framework);
  msbuild.may_write_in_tree = true;
  return {revision.label, root, std::make_unique<Projects>(msbuild, copy.files(), parallel)};
}

Built build_target(const SourceTree& tree, const Target& target, const fs::path& user_root, Text advice) {
  const std::string& label = tree.label;
  log_step(fmt::format("{}: building {}{}", label, target.project,
                       target.framework.empty() ? "" : " for " + target.framework));
  Built built;
  try {
    built = tree.projects->build(target.project, target.framework);
  } catch (const ProgramError& error) {
    throw ProgramError(fmt::format("{}, in {}{}", error.what(), label, advice), error.tail);
  }
  require_own_inputs(target.project, built, tree.root, user_root);
  return built;
}

SideTrees check_out_sides(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  // A command may run in any folder, which is then not searched for projects.
  if (!request.revisions.repository) return sides_without_trees(request);
  SideTrees sides = with_diff_checked_out(request, scratch);
  if (sides.has_own_base) sides.trees.base = check_out(request.revisions.sides.base, request, sides, scratch);
  return sides;
}

void complete_sides(const WorkspaceRequest& request, SideTrees& sides, TemporaryFolder& scratch) {
  auto& [base, diff] = sides.trees;
  if (sides.lays_builds_over_benchmarks) {
    if (!sides.of_benchmarks.projects && !diff.projects)
      sides.of_benchmarks = check_out({.label = "the working tree"}, request, sides, scratch);
    return;
  }
  if (!diff.projects) diff = check_out(request.revisions.sides.diff, request, sides, scratch);
  // A baseline cannot be run, so the commit at which the change starts stands in for it.
  const Revisions& revisions = request.revisions;
  if (revisions.from_baseline && revisions.sides.base.commit.empty())
    fail(
        "--measure: a baseline cannot be run, and the base branch is not in this clone; fetch it, or use --no-measure");
  sides.has_own_base = revisions.sides.base.commit != revisions.sides.diff.commit;
  require_no_path_into_working_tree(sides);
  if (sides.has_own_base && !base.projects) base = check_out(request.revisions.sides.base, request, sides, scratch);
}

SideTrees build_sides(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  if (request.revisions.has_binaries()) return build_sides_with_binaries(request, scratch);
  SideTrees sides = with_diff_checked_out(request, scratch);
  SourceTree& diff = sides.trees.diff;
  if (!request.build.assembly.empty()) {
    diff.assemblies = {given_assembly(request.build)};
    return sides;
  }
  require_no_path_into_working_tree(sides);
  // A baseline that was stored of one project alone must not see the others as growth.
  const auto only_project =
      request.has_baseline ? Projects::OnlyProject::alone : Projects::OnlyProject::with_references;
  const Strings libraries = choose_projects(request.build, only_project, sides.user_root, *diff.projects);
  if (sides.has_own_base) {
    sides.trees.base = check_out(request.revisions.sides.base, request, sides, scratch);
    build_changed_libraries(libraries, request, sides, scratch);
  } else {
    build_one_tree(libraries, request, sides);
  }
  return sides;
}

}  // namespace jitgate
