// Builds the libraries on both sides, and keeps those that came out differently. A build can read any file, so nothing
// less can show that a change leaves a library as it was.
#pragma once

#include "cli/workspace/workspace.h"

namespace jitgate {

// Fills in the sides' assemblies, and adds notices of all that is not compared.
void build_changed_libraries(const Strings& libraries, const WorkspaceRequest& request, SideTrees& sides,
                             TemporaryFolder& scratch);

}  // namespace jitgate
