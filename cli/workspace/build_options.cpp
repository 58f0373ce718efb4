#include "cli/workspace/build_options.h"

#include "normalize/support/error.h"

namespace jitgate {

MsBuild BuildOptions::msbuild_for(const fs::path& root, const fs::path& scratch,
                                  const std::string& own_framework) const {
  Restores restores = framework.empty() ? Restores::all_frameworks : Restores::named;
  if (!own_framework.empty()) restores = Restores::named_even_if_not_listed;
  return {.root = root,
          .scratch = scratch,
          .timeout_seconds = timeout_seconds,
          .settings = {configuration, properties, restores}};
}

Variant Variant::over(const Variant& shared) const {
  Variant combined = {runtime.empty() ? shared.runtime : runtime, shared.environment, framework};
  combined.environment.insert(combined.environment.end(), environment.begin(), environment.end());
  return combined;
}

Environment Variant::variables() const {
  Environment values;
  for (const std::string& entry : environment) {
    if (!contains(entry, '=') || entry[0] == '=') fail("{}: write a setting as NAME=VALUE", entry);
    values[std::string(before(entry, "="))] = after(entry, "=");
  }
  return values;
}

}  // namespace jitgate
