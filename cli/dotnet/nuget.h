// Packages, from the sources that a restore in the working directory would use.
#pragma once

#include "cli/dotnet/msbuild.h"

namespace jitgate {

// The oldest first, with prereleases. Empty if no source has the package.
Strings published_versions(const std::string& name);

// "the nearest are 1.5.2 and 1.5.7", of those.
std::string nearest_versions(Text version, Strings published);

// Unpacks one package, without its dependencies, below `scratch`. Returns its folder.
fs::path download_package(const std::string& name, const std::string& version, const fs::path& scratch,
                          double timeout_seconds);

struct PackageRequest {
  std::string name;
  std::string version;    // empty for the latest release
  std::string file;       // a .nupkg, in place of those
  std::string framework;  // of the program that would use it; one that the SDK does not know becomes its newest
  double timeout_seconds = 0;
};

struct RestoredPackage {
  std::string name;
  std::string version;
  std::vector<Built> assemblies;  // its own, in one folder with their symbols and all that they depend on
};

// Runs none of the package's build logic. Fails with the nearest names if there is no such package or version.
RestoredPackage restore_package(PackageRequest request, const fs::path& scratch);

}  // namespace jitgate
