// One side by itself: built where it lies, and recorded.
#pragma once

#include "cli/record/recording.h"
#include "cli/workspace/workspace.h"

namespace jitgate {

// The user's own folder, which a build leaves as it is.
SourceTree tree_in_place(const BuildOptions& build, const Parallel& parallel, TemporaryFolder& scratch);

// The libraries that the options name, each for one framework. `notices` gets what that leaves out.
std::vector<Target> choose_targets(const RecordingOptions& settings, Projects::OnlyProject only_project,
                                   const fs::path& user_root, Projects& projects, Strings& notices);

std::vector<Built> build_targets(const std::vector<Target>& targets, Projects& projects);

struct SelectedRun {
  std::string folder;              // inside `scratch`
  std::vector<bool> has_selected;  // for each of the tree's assemblies
  std::vector<Level> levels;
};

// Records the methods that the filter selects in the tree's assemblies, with what they call.
SelectedRun record_selected(const SourceTree& tree, const RecordingOptions& settings, const Options& options,
                            TemporaryFolder& scratch, Strings& notices);

}  // namespace jitgate
