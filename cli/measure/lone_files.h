// Benchmarks that come as one C# file, as people post them, with no project around them.
#pragma once

#include "cli/measure/suites.h"

namespace jitgate {

bool is_source_file(Text argument);

// `files` is one for both sides, or the base's and the diff's.
BuiltSuites build_lone_files(const Strings& files, const WorkspaceRequest& request, TemporaryFolder& scratch);

}  // namespace jitgate
