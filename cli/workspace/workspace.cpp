#include "cli/workspace/workspace.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/io/terminal.h"
#include "cli/workspace/libraries.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

SourceTree check_out(Side side, const WorkspaceRequest& request, SideTrees& sides, TemporaryFolder& scratch) {
  const std::optional<Repository>& repository = request.revisions.repository;
  const Parallel& parallel = request.options.parallel;
  if (!repository || !request.build.assembly.empty()) return {sides.user_root};
  const Revision& revision = request.revisions.sides[side];
  log_step(fmt::format("{}: checking out", revision.label));
  const fs::path root = scratch.make("tree");
  const Repository copy = repository->export_to(revision.commit, root, sides.notices);
  const MsBuild msbuild = {.root = root,
                           .scratch = scratch.make("build"),
                           .timeout_seconds = request.build.timeout_seconds,
                           .may_write_in_tree = true};
  return {root, std::make_unique<Projects>(msbuild, copy.files(), parallel)};
}

SideTrees with_diff_checked_out(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  const Revisions& revisions = request.revisions;
  SideTrees sides = {
      .user_root = revisions.repository ? revisions.repository->root() : source_root_of(request.build, std::nullopt),
      .has_own_base = !revisions.from_baseline && revisions.sides.base.commit != revisions.sides.diff.commit};
  sides.trees.diff = check_out(Side::diff, request, sides, scratch);
  return sides;
}

void require_no_path_into_working_tree(const SideTrees& sides) {
  if (const auto project =
          sides.has_own_base ? sides.trees.diff.projects->find_mention_of(sides.user_root) : std::nullopt)
    fail("{}: has a path into the working tree, so both sides would be built from one file; use a relative path",
         *project);
}

bool choose_targets(const WorkspaceRequest& request, SideTrees& sides, TemporaryFolder& scratch) {
  const Revisions& revisions = request.revisions;
  auto& [base, diff] = sides.trees;
  Projects& projects = *diff.projects;
  require_no_path_into_working_tree(sides);
  // A baseline that was stored of one project alone must not see the others as growth.
  const auto only_project =
      request.has_baseline ? Projects::OnlyProject::alone : Projects::OnlyProject::with_references;
  Strings chosen = choose_projects(request.build, only_project, sides.user_root, projects);
  if (revisions.differ_in_source_alone() && !revisions.changed_files.empty())
    chosen = keep_affected(chosen, projects, revisions.changed_files, request.options, sides.notices);
  if (chosen.empty()) return false;
  if (sides.has_own_base) base = check_out(Side::base, request, sides, scratch);
  const FrameworkChoice choice = request.framework_choice();
  diff.targets = targets_of(chosen, projects, choice, sides.notices);
  if (!sides.has_own_base) return true;
  base.targets = counterparts_of(diff.targets, {base.projects.get(), &projects}, revisions.changed_files, choice);
  if (base.targets.empty())
    sides.notices.push_back(fmt::format("{} is new, so there is nothing to compare it with.", chosen[0]));
  return !base.targets.empty();
}

// A change of framework must not bring a change of runtime with it.
void agree_on_runtimes(Both<SourceTree>& trees) {
  for (Built& base : trees.base.assemblies) {
    for (Built& diff : trees.diff.assemblies) {
      if (base.assembly.filename() != diff.assembly.filename()) continue;
      base.framework = diff.framework = best_framework({base.framework, diff.framework}, UINT64_MAX);
    }
  }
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

FrameworkChoice WorkspaceRequest::framework_choice() const {
  const auto newest = [&](Side side) {
    return newest_runtime_major(revisions.sides[side].variant.over(shared).runtime);
  };
  return {build.framework, std::min(newest(Side::base), newest(Side::diff))};
}

Built build_target(const SideTrees& sides, Side side, const Target& target, const Revisions& revisions, Text advice) {
  const SourceTree& tree = sides.trees[side];
  const std::string& label = revisions.sides[side].label;
  log_step(fmt::format("{}: building {}", label, target.project));
  Built built;
  try {
    built = tree.projects->msbuild().build(tree.root / target.project, target.framework);
  } catch (const ProgramError& error) {
    throw ProgramError(fmt::format("{}, in {}{}", error.what(), label, advice), error.tail);
  }
  require_own_inputs(target.project, built, tree.root, sides.user_root);
  return built;
}

SideTrees check_out_sides(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  SideTrees sides = with_diff_checked_out(request, scratch);
  if (sides.has_own_base) sides.trees.base = check_out(Side::base, request, sides, scratch);
  return sides;
}

void complete_sides(const WorkspaceRequest& request, SideTrees& sides, TemporaryFolder& scratch) {
  auto& [base, diff] = sides.trees;
  if (!diff.projects)
    diff.projects = projects_in_place(sides.user_root, std::nullopt, request.build, request.options.parallel, scratch);
  // A baseline cannot be run, so the commit at which the change starts stands in for it.
  const Revisions& revisions = request.revisions;
  if (revisions.from_baseline && revisions.sides.base.commit.empty())
    fail(
        "--measure: a baseline cannot be run, and the base branch is not in this clone; fetch it, or use --no-measure");
  sides.has_own_base = revisions.sides.base.commit != revisions.sides.diff.commit;
  require_no_path_into_working_tree(sides);
  if (sides.has_own_base && !base.projects) base = check_out(Side::base, request, sides, scratch);
}

SideTrees build_sides(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  SideTrees sides = with_diff_checked_out(request, scratch);
  SourceTree& diff = sides.trees.diff;
  if (!request.build.assembly.empty()) {
    diff.assemblies = {given_assembly(request.build)};
    return sides;
  }
  if (!diff.projects)
    diff.projects = projects_in_place(sides.user_root, std::nullopt, request.build, request.options.parallel, scratch);
  sides.has_affected_code = choose_targets(request, sides, scratch);
  if (!sides.has_affected_code) return sides;
  // The diff is first, so that its errors are the ones shown.
  request.options.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    const Side side = index == 0 ? Side::diff : Side::base;
    SourceTree& tree = sides.trees[side];
    const Text advice = tree.targets.size() > 1 ? "; --project chooses what to build" : "";
    for (const Target& target : tree.targets)
      tree.assemblies.push_back(build_target(sides, side, target, request.revisions, advice));
  });
  agree_on_runtimes(sides.trees);
  return sides;
}

}  // namespace jitgate
