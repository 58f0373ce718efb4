// What to build on each side.
#pragma once

#include "cli/workspace/projects.h"
#include "engine/model/comparison.h"

namespace jitgate {

struct Target {
  std::string project;
  std::string framework;  // empty for its only one

  bool operator==(const Target&) const = default;
};

struct FrameworkChoice {
  std::string named;
  uint64_t newest_major = 0;  // that every side's runtime can run

  // It may be newer than the SDK.
  std::string for_new_project() const;
};

// Each library with its newest framework.
std::vector<Target> targets_of(const Strings& libraries, Projects& projects, const FrameworkChoice& choice);

std::string notice_of_one_framework(const Target& target);
std::string notice_of_failure(const std::string& what, const ProgramError& error);

// Without their folders and extensions.
std::string names_of(const Strings& projects);

// The base's name for a project of the diff; nothing if it is new.
std::optional<std::string> counterpart_of(const std::string& project, const Both<Projects*>& projects);

// One library for one framework. A side that lacks it has no target.
struct TargetPair {
  Both<std::optional<Target>> targets;
  bool is_of_other_framework = false;  // than the library's newest
};

// The diff's targets with those of the base, and then the other frameworks that both sides have.
std::vector<TargetPair> pair_targets(const std::vector<Target>& targets, const Both<Projects*>& projects,
                                     const Strings& changed, const Both<FrameworkChoice>& choices);

}  // namespace jitgate
