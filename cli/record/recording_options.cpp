#include "cli/record/recording_options.h"

#include <algorithm>

#include "cli/record/levels.h"
#include "cli/workspace/libraries.h"
#include "normalize/support/error.h"

namespace jitgate {

RecordingOptions with_policy_defaults(RecordingOptions settings, const Policy& policy) {
  BuildOptions& build = settings.build;
  std::erase(build.projects, "");
  if (build.projects.empty()) {
    for (const std::string& project : policy.record.projects) build.projects.push_back(beside_policy(project, policy));
  }
  if (build.framework.empty()) build.framework = policy.record.framework;
  if (build.configuration.empty()) build.configuration = policy.record.configuration;
  // MSBuild takes the last value of a property.
  build.properties.insert(build.properties.begin(), policy.record.properties.begin(), policy.record.properties.end());
  for (const std::string& property : build.properties) {
    if (before(property, "=").empty() || !contains(property, '=')) fail("{}: write a property as NAME=VALUE", property);
    if (equals_ignoring_case(before(property, "="), "targetframework"))
      fail("{}: choose it with --framework", property);
  }
  settings.instantiate = policy.record.instantiate;
  if (settings.baseline.empty()) settings.baseline = beside_policy(policy.record.baseline, policy);
  if (settings.isa.empty()) settings.isa = policy.record.isa;
  if (settings.isa.empty()) settings.isa = settings.default_isa;
  require_known_levels(settings.isa);
  return settings;
}

void require_recordable(const RecordingOptions& settings, const Variant& side) {
  if (settings.profile && settings.command.empty())
    fail("--profile: needs a command to run, as in `--profile -- dotnet bench.dll`");
  const Variant variant = side.over(settings.both);
  if (!variant.runtime.empty() && !settings.command.empty())
    fail("--runtime: a command chooses its own runtime; name the dotnet or corerun in the command");
  variant.variables();
}

void add_required_levels(RecordingOptions& settings, const Policy& policy) {
  if (std::ranges::count(settings.isa, "auto") == 0) return;
  for (const Requirement& required : policy.requirements) {
    if (required.levels.empty()) settings.isa.emplace_back("native");
    std::ranges::copy(required.levels, std::back_inserter(settings.isa));
  }
}

Strings files_read(const RecordingOptions& settings, const Policy& policy) {
  const std::string& assembly = settings.build.assembly;
  Strings files = settings.build.projects;
  files.insert(files.end(), {policy.path, settings.baseline, assembly});
  if (!assembly.empty()) files.push_back(fs::path(assembly).replace_extension(".pdb").string());
  std::ranges::copy_if(settings.command, std::back_inserter(files), is_file);
  return files;
}

}  // namespace jitgate
