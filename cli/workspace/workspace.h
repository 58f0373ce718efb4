// The two sides of a comparison, checked out and built.
#pragma once

#include "cli/workspace/revisions.h"
#include "cli/workspace/targets.h"

namespace jitgate {

struct SourceTree {
  std::string label;
  fs::path root;
  std::unique_ptr<Projects> projects;              // null where there is nothing to build
  std::vector<std::pair<Target, fs::path>> built;  // the libraries, each with its assembly
  std::vector<Built> assemblies;                   // of those, the ones to compare
};

struct SideTrees {
  fs::path user_root;
  bool has_own_base = false;  // otherwise the diff's tree stands for both
  Both<SourceTree> trees;
  bool has_affected_code = true;         // otherwise a notice says why not
  bool may_have_changed_unseen = false;  // in IL or data, which need not show in the machine code
  Strings notices;
  // The sides are packages, assemblies or builds for a named framework, which no build of the benchmarks would choose.
  bool lays_builds_over_benchmarks = false;
  SourceTree of_benchmarks;  // where the diff has no source

  Both<std::string> labels() const { return {trees.base.label, trees.diff.label}; }
  const SourceTree& benchmarks_tree() const { return of_benchmarks.projects ? of_benchmarks : trees.diff; }

  SourceTree& operator[](Side side) { return has_own_base ? trees[side] : trees.diff; }
  const SourceTree& operator[](Side side) const { return has_own_base ? trees[side] : trees.diff; }
};

struct WorkspaceRequest {
  const Revisions& revisions;
  const BuildOptions& build;
  const Variant& shared;
  const Options& options;
  bool has_baseline = false;
  bool uses_cache = true;

  // The newest framework that both sides' runtimes can run, unless one is named.
  FrameworkChoice framework_choice(Side side) const;
};

SideTrees sides_without_trees(const WorkspaceRequest& request);

// A copy of one side's source in `scratch`. Outside a repository it is the user's folder, which builds leave as it is.
SourceTree check_out(const Revision& revision, const WorkspaceRequest& request, SideTrees& sides,
                     TemporaryFolder& scratch);

// The same for both.
SideTrees check_out_sides(const WorkspaceRequest& request, TemporaryFolder& scratch);

// Gives `sides` what building more projects needs and they still lack: the diff's projects, and the base's tree.
void complete_sides(const WorkspaceRequest& request, SideTrees& sides, TemporaryFolder& scratch);

// `advice` is added to a build error.
Built build_target(const SourceTree& tree, const Target& target, const fs::path& user_root, Text advice);

// The same as `check_out_sides`, with the libraries built.
SideTrees build_sides(const WorkspaceRequest& request, TemporaryFolder& scratch);

// sides_with_binaries.cpp: the same where at least one side comes built.
SideTrees build_sides_with_binaries(const WorkspaceRequest& request, TemporaryFolder& scratch);

}  // namespace jitgate
