// A side that comes built: an assembly, a .nupkg, or nuget:NAME[@VERSION].
#pragma once

#include "cli/dotnet/msbuild.h"

namespace jitgate {

constexpr Text nuget_prefix = "nuget:";

bool is_assembly_file(Text argument);
bool names_binaries(Text argument);

struct Binaries {
  std::string label;  // with the version that was restored
  std::vector<Built> assemblies;
};

// A package is restored for a program of that framework.
Binaries get_binaries(const std::string& argument, const std::string& framework, double timeout_seconds,
                      TemporaryFolder& scratch);

}  // namespace jitgate
