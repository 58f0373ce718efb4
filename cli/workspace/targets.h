// What to build on each side, and notices of what that leaves out.
#pragma once

#include "cli/workspace/projects.h"
#include "engine/model/comparison.h"

namespace jitgate {

struct Target {
  std::string project;
  std::string framework;  // empty for its only one
};

struct FrameworkChoice {
  std::string named;
  uint64_t newest_major = 0;  // that every side's runtime can run
};

// Empty if the change can affect none of the libraries.
Strings keep_affected(const Strings& libraries, Projects& projects, const Strings& changed, const Options& options,
                      Strings& notices);

std::vector<Target> targets_of(const Strings& libraries, Projects& projects, const FrameworkChoice& choice,
                               Strings& notices);

// The base's name for a project of the diff; nothing if it is new.
std::optional<std::string> counterpart_of(const std::string& project, const Both<Projects*>& projects);

// The base's targets for those of the diff.
std::vector<Target> counterparts_of(const std::vector<Target>& targets, const Both<Projects*>& projects,
                                    const Strings& changed, const FrameworkChoice& choice);

}  // namespace jitgate
