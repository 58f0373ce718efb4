// What to build, and the runtime and settings that it will run with.
#pragma once

#include "cli/dotnet/msbuild.h"

namespace jitgate {

struct BuildOptions {
  Strings projects;
  std::string assembly;  // already built, in place of the projects
  std::string framework;
  std::string configuration;
  Strings properties;  // for MSBuild
  double timeout_seconds = 1800;

  // A side's own framework may be one that its projects do not list.
  MsBuild msbuild_for(const fs::path& root, const fs::path& scratch, const std::string& own_framework = "") const;
};

// What can differ between two sides other than their source.
struct Variant {
  std::string runtime;  // a version, a `dotnet` or a `corerun`
  Strings environment;
  std::string framework;

  bool operator==(const Variant&) const = default;
  bool empty() const { return runtime.empty() && environment.empty() && framework.empty(); }

  // This side's settings on top of those that both sides have.
  Variant over(const Variant& shared) const;

  // Fails for an entry that is not NAME=VALUE.
  Environment variables() const;
};

}  // namespace jitgate
