// Two sides of which at least one is an assembly or a package. Of a side with source, the matching libraries are built.
#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/workspace/binaries.h"
#include "cli/workspace/libraries.h"
#include "cli/workspace/workspace.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

void take_binaries(Side side, const std::string& framework, const WorkspaceRequest& request, SideTrees& sides,
                   TemporaryFolder& scratch) {
  const Revision& revision = request.revisions.sides[side];
  Binaries binaries = get_binaries(revision.binaries, framework, request.build.timeout_seconds, scratch);
  sides.trees[side] = {.label = with_settings(binaries.label, revision.variant),
                       .root = sides.user_root,
                       .assemblies = std::move(binaries.assemblies)};
}

Strings libraries_like(const SourceTree& binaries, const Strings& libraries, const SourceTree& source) {
  Strings alike;
  std::ranges::copy_if(libraries, std::back_inserter(alike), [&](const std::string& project) {
    return std::ranges::any_of(binaries.assemblies, [&](const Built& built) {
      return equals_ignoring_case(built.assembly.stem().string(),
                                  lower_case(source.projects->facts_of(project).assembly_name));
    });
  });
  if (!alike.empty()) return alike;
  // It may have been renamed.
  if (libraries.size() == 1) return libraries;
  fail("{}: has {}, and {} has only {}; name the project to compare it with, with --project", binaries.label,
       binaries.assemblies.at(0).assembly.filename().string(), source.label, names_of(libraries));
}

void build_against_binaries(Side of_source, const WorkspaceRequest& request, SideTrees& sides,
                            TemporaryFolder& scratch) {
  const Side of_binaries = of_source == Side::base ? Side::diff : Side::base;
  SourceTree& source = sides.trees[of_source] = check_out(request.revisions.sides[of_source], request, sides, scratch);
  const Strings libraries =
      choose_projects(request.build, Projects::OnlyProject::alone, sides.user_root, *source.projects);
  const FrameworkChoice choice = request.framework_choice(of_binaries);
  take_binaries(of_binaries, choice.for_new_project(), request, sides, scratch);
  for (const Target& target : targets_of(libraries_like(sides.trees[of_binaries], libraries, source), *source.projects,
                                         request.framework_choice(of_source)))
    source.assemblies.push_back(build_target(source, target, sides.user_root, ""));
}

bool is_same_assembly(const Built& base, const Built& diff) {
  return have_same_bytes(base.assembly.string(), diff.assembly.string());
}

}  // namespace

SideTrees build_sides_with_binaries(const WorkspaceRequest& request, TemporaryFolder& scratch) {
  SideTrees sides = sides_without_trees(request);
  const Both<Revision>& revisions = request.revisions.sides;
  if (revisions.base.binaries.empty() || revisions.diff.binaries.empty()) {
    build_against_binaries(revisions.base.binaries.empty() ? Side::base : Side::diff, request, sides, scratch);
  } else {
    request.options.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
      const Side side = both_sides[index];
      take_binaries(side, request.framework_choice(side).for_new_project(), request, sides, scratch);
    });
  }
  auto& [base, diff] = sides.trees;
  // The user may not know which version is the latest.
  if (revisions.base.binaries.starts_with(nuget_prefix) || revisions.diff.binaries.starts_with(nuget_prefix))
    sides.notices.push_back(fmt::format("Compared {} with {}.", base.label, diff.label));
  // Both run on one runtime, unless each has its own.
  Strings frameworks;
  for (const SourceTree* tree : {&base, &diff}) frameworks.push_back(tree->assemblies.at(0).framework);
  for (const Side side : both_sides) {
    for (Built& built : sides.trees[side].assemblies) {
      if (revisions[side].variant.runtime.empty()) built.framework = best_framework(frameworks, UINT64_MAX);
    }
  }
  // What a package and a build have beside their assemblies never quite agrees.
  for (Built& built : diff.assemblies) built.dependency_change = "its dependencies were not compared";
  sides.may_have_changed_unseen = !std::ranges::equal(base.assemblies, diff.assemblies, is_same_assembly);
  if (!sides.may_have_changed_unseen && revisions.base.variant == revisions.diff.variant)
    sides.notices.emplace_back("Both sides have the same assemblies, byte for byte.");
  return sides;
}

}  // namespace jitgate
