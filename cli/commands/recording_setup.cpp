#include "cli/commands/recording_setup.h"

#include <algorithm>

#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {

Arguments with_policy_defaults(Arguments arguments, const Policy& policy) {
  RecordArguments& settings = arguments.record;
  const auto beside_policy = [&](const std::string& path) {
    return path.empty() ? "" : (fs::path(policy.path).parent_path() / path).string();
  };
  if (settings.project.empty()) settings.project = beside_policy(policy.record.project);
  if (settings.baseline.empty()) settings.baseline = beside_policy(policy.record.baseline);
  if (settings.framework.empty()) settings.framework = policy.record.framework;
  if (settings.isa.empty()) settings.isa = policy.record.isa;
  return arguments;
}

Strings files_read(const Arguments& arguments, const Policy& policy) {
  const RecordArguments& settings = arguments.record;
  Strings files = {policy.path, settings.baseline, settings.assembly, settings.project};
  if (!settings.assembly.empty()) files.push_back(fs::path(settings.assembly).replace_extension(".pdb").string());
  std::ranges::copy_if(settings.command, std::back_inserter(files), is_file);
  return files;
}

fs::path resolve_project(const RecordArguments& settings, const std::optional<Repository>& repository) {
  if (!settings.command.empty() || !settings.assembly.empty()) return {};
  if (is_file(settings.project)) return fs::canonical(settings.project);
  if (!settings.project.empty() && !is_folder(settings.project))
    fail("{}: no such project; check --project, or `project` in jitgate.toml", settings.project);
  const fs::path folder = fs::canonical(settings.project.empty() ? "." : settings.project);
  if (!repository) return folder / choose_project(list_files(folder.string()), folder.string());
  // The working directory narrows the choice, if it holds a project at all.
  const std::string prefix = fs::relative(folder, repository->root()).generic_string() + "/";
  Strings files = repository->files();
  const auto is_below = [&](const std::string& name) { return name.starts_with(prefix) && name.ends_with("proj"); };
  if (std::ranges::any_of(files, is_below)) {
    std::erase_if(files, std::not_fn(is_below));
  } else if (!settings.project.empty() && prefix != "./") {
    return folder / choose_project(list_files(folder.string()), folder.string());
  }
  return repository->root() / choose_project(files, folder.string());
}

void prepare_assembly(Job& job, const fs::path& project, TemporaryFolder& scratch) {
  const RecordArguments& settings = job.settings;
  if (!settings.command.empty()) return;
  if (!settings.assembly.empty()) {
    if (!is_file(settings.assembly)) fail("{}: no such assembly; build it first", settings.assembly);
    job.built = {fs::absolute(settings.assembly), settings.framework};
    return;
  }
  log_step("building " + project.filename().string());
  job.built = build_project(project, settings.framework, scratch.make("build"), settings.timeout_seconds);
}

}  // namespace jitgate
