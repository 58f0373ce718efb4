// What to build, and the runtime and settings that it will run with.
#pragma once

#include "cli/io/process.h"

namespace jitgate {

struct BuildOptions {
  Strings projects;
  std::string assembly;  // already built, in place of the projects
  std::string framework;
  double timeout_seconds = 1800;
};

// What can differ between two sides other than their source.
struct Variant {
  std::string runtime;  // a version, a `dotnet` or a `corerun`
  Strings environment;

  bool operator==(const Variant&) const = default;
  bool empty() const { return runtime.empty() && environment.empty(); }

  // This side's settings on top of those that both sides have.
  Variant over(const Variant& shared) const;

  // Fails for an entry that is not NAME=VALUE.
  Environment variables() const;
};

}  // namespace jitgate
