// What `record` and `compare` share: settings from the policy file, and the project to build.
#pragma once

#include "cli/capture/git.h"
#include "cli/capture/recording.h"
#include "cli/commands/arguments.h"
#include "engine/compare.h"

namespace jitgate {

// The arguments, with what they leave open taken from [record] in the policy.
Arguments with_policy_defaults(Arguments arguments, const Policy& policy);

// Those that the command line and the policy name. Some may be empty.
Strings files_read(const Arguments& arguments, const Policy& policy);

// The absolute path of the project file.
fs::path resolve_project(const RecordArguments& settings, const std::optional<Repository>& repository);

// Builds `project`, unless the job has a command or an assembly.
void prepare_assembly(Job& job, const fs::path& project, TemporaryFolder& scratch);

// Ends the processes that a build or a program left running, such as a compiler server.
struct NoOrphans {
  NoOrphans() = default;
  NoOrphans(const NoOrphans&) = delete;
  NoOrphans& operator=(const NoOrphans&) = delete;
  ~NoOrphans() { end_orphans(); }
};

}  // namespace jitgate
