#include "cli/input/baseline.h"

#include <set>

#include "cli/input/inputs.h"
#include "normalize/model/levels.h"
#include "normalize/support/error.h"

namespace jitgate {

Strings with_levels_of_baseline(Strings levels, const std::string& baseline, const Parallel& parallel) {
  if (std::erase(levels, "auto") == 0) return levels;
  Inputs inputs(nullptr, parallel);
  for (const Origin& origin : inputs.load(baseline).origins) levels.emplace_back(level_of(origin.scope));
  return levels;
}

void require_same_target(const std::string& baseline, const std::string& run, const Parallel& parallel) {
  Inputs inputs(nullptr, parallel);
  const auto targets = [&](const std::string& path) {
    std::set<std::string> found;
    for (const Origin& origin : inputs.load(path).origins)
      found.insert(fmt::format("{} on {} {} ({}{})", origin.runtime, origin.system, arch_name(origin.arch),
                               origin.scope.empty() ? "" : origin.scope + ": ", origin.isa));
    return joined(found, " and ");
  };
  const std::string stored = targets(baseline);
  const std::string current = targets(run);
  if (stored != current)
    fail(
        "{}: the baseline was recorded with {}, but this run with {}; use the same runtime and --isa, or run `jitgate "
        "record "
        "--update-baseline`",
        baseline, stored, current);
}

}  // namespace jitgate
