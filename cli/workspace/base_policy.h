#pragma once

#include "cli/workspace/revisions.h"

namespace jitgate {

struct PolicyText {
  std::string path;  // empty where there is no policy
  std::string text;
};

// The policy that applied before the change, if the change adds, edits or deletes one that would apply.
// `named` is the path of --config, or empty for the nearest jitgate.toml.
std::optional<PolicyText> replaced_policy(const Revisions& revisions, const std::string& named);

}  // namespace jitgate
