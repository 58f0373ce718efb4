// Which projects the options stand for, and where their source is.
#pragma once

#include "cli/workspace/build_options.h"
#include "cli/workspace/git.h"
#include "cli/workspace/projects.h"
#include "engine/model/policy.h"

namespace jitgate {

// A path that the policy gives, as seen from the working directory. An empty one stays so.
std::string beside_policy(const std::string& path, const Policy& policy);

// The projects that the options name, or else the libraries in the working directory or, failing that, anywhere. The
// options' paths are in `user_root`, of which `projects` may be a copy.
Strings choose_projects(const BuildOptions& settings, Projects::OnlyProject only_project, const fs::path& user_root,
                        Projects& projects);

// The folder that holds all that the options name: the repository's, if they are in it.
fs::path source_root_of(const BuildOptions& settings, const std::optional<Repository>& repository);

// In the user's own tree, which a build must leave as it is.
std::unique_ptr<Projects> projects_in_place(const fs::path& root, const std::optional<Repository>& repository,
                                            const BuildOptions& settings, const Parallel& parallel,
                                            TemporaryFolder& scratch, const std::string& own_framework = "");

Built given_assembly(const BuildOptions& settings);

}  // namespace jitgate
