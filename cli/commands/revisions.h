// Which two things `compare` compares.
#pragma once

#include "cli/commands/recording_setup.h"
#include "engine/model/both.h"

namespace jitgate {

struct Revision {
  std::string commit;  // empty for the working tree
  std::string label;
  Variant variant;

  bool has_settings() const { return !variant.runtime.empty() || !variant.environment.empty(); }
};

struct Revisions {
  Both<Revision> sides;
  bool from_baseline = false;  // the base is a file; its commit, if known, is only where the change starts
  Strings changed_files;       // relative to the repository's root

  // Whether only their source can make the sides differ.
  bool differ_in_source_alone() const {
    return !from_baseline && !sides.base.has_settings() && !sides.diff.has_settings();
  }
};

// `given` is the command line, and `arguments` the same with the policy's defaults.
Revisions choose_revisions(const Arguments& given, const Arguments& arguments,
                           const std::optional<Repository>& repository, const std::string& git_refusal);

// Says where the change edits what decides whether it passes.
Strings notices_of_silencing(const Revisions& revisions, const Repository& repository, const Strings& deciding_files);

}  // namespace jitgate
