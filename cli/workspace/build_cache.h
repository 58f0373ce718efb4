// The output of the base's builds, by its commit, the build's settings and the environment.
#pragma once

#include "cli/workspace/workspace.h"

namespace jitgate {

struct CachedBuild {
  Built built;
  uint64_t circumstances_of_diff = 0;  // that was built beside it

  // A build also depends on the SDK, on floating versions and on files outside the tree. The diff's shows what they are
  // now.
  bool holds_beside(const Built& diff) const {
    return diff.circumstances == built.circumstances || diff.circumstances == circumstances_of_diff;
  }
};

class BuildCache {
 public:
  BuildCache(const Repository& repository, const std::string& commit, const SourceTree& tree);

  // Puts the output into the tree, where a build would have.
  std::optional<CachedBuild> recall(const Target& target) const;
  void store(const Target& target, const CachedBuild& build) const;

 private:
  fs::path entry_of(const Target& target) const;

  fs::path root_;
  std::string key_;
};

}  // namespace jitgate
