#include "cli/workspace/base_policy.h"

#include <algorithm>

namespace jitgate {

std::optional<PolicyText> replaced_policy(const Revisions& revisions, const std::string& named) {
  const std::string& commit = revisions.sides.base.commit;
  if (!revisions.repository || commit.empty()) return std::nullopt;
  const fs::path& root = revisions.repository->root();
  std::vector<fs::path> places = {named};
  if (named.empty()) {
    places.clear();
    for (fs::path folder = "."; path_within(folder, root); folder /= "..") {
      places.push_back((folder / "jitgate.toml").lexically_normal());
      if (same_file(folder.string(), root.string())) break;
    }
  }
  bool is_edited = false;
  for (const fs::path& place : places) {
    const std::string name = path_within(place, root).value_or("").generic_string();
    is_edited = is_edited || std::ranges::count(revisions.changed_files, name) > 0;
    if (const std::optional<std::string> text = revisions.repository->read_file_in(commit, name))
      return is_edited ? std::optional(PolicyText{place.generic_string(), *text}) : std::nullopt;
  }
  return is_edited ? std::optional(PolicyText{}) : std::nullopt;
}

}  // namespace jitgate
