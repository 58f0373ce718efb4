// How two builds of one library differ, by their output.
#pragma once

#include <set>

#include "cli/dotnet/msbuild.h"
#include "engine/model/both.h"

namespace jitgate {

struct BuildDifference {
  bool in_bytes = false;       // of any file that it runs with
  bool in_il_or_data = false;  // and not only in versions or source lines
  // One for each method, type or field of the assembly itself that changed. The same edit is the same for any
  // framework.
  std::set<std::string> edits;
  std::string changed_dependency;  // the name of another file than the assembly, if any has other IL or data
};

BuildDifference compare_builds(const Both<const Built*>& builds, const fs::path& scratch);

// It describes a build, and differs with the commit even where the code does not.
bool is_only_description(const fs::path& file);

}  // namespace jitgate
