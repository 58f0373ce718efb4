#include "cli/workspace/build_options.h"

#include "normalize/support/error.h"

namespace jitgate {

Variant Variant::over(const Variant& shared) const {
  Variant combined = {runtime.empty() ? shared.runtime : runtime, shared.environment};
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
