#include "cli/workspace/targets.h"

#include <algorithm>

#include "engine/model/wording.h"

namespace jitgate {
namespace {

std::string short_name(const std::string& project) { return fs::path(project).stem().string(); }

std::string names_of(const Strings& projects) {
  std::string list;
  for (const std::string& project : projects) list.append(list.empty() ? "" : ", ").append(short_name(project));
  return list;
}

Target target_of(const std::string& project, Projects& projects, const FrameworkChoice& choice) {
  return {project,
          choice.named.empty() ? best_framework(projects.frameworks_of(project), choice.newest_major) : choice.named};
}

bool has(const Projects& projects, const std::string& project) {
  return is_file((projects.msbuild().root / project).string());
}

}  // namespace

// A project that moved keeps its file's name.
std::optional<std::string> counterpart_of(const std::string& project, const Both<Projects*>& projects) {
  if (has(*projects.base, project)) return project;
  for (const std::string& other : projects.base->all()) {
    if (fs::path(other).filename() == fs::path(project).filename() && !has(*projects.diff, other)) return other;
  }
  return std::nullopt;
}

Strings keep_affected(const Strings& libraries, Projects& projects, const Strings& changed, const Options& options,
                      Strings& notices) {
  // Nearly every change touches its tests.
  Strings passed_over = projects.touched_by(changed);
  std::erase_if(passed_over, [&](const std::string& project) {
    return std::ranges::count(libraries, project) > 0 || contains(lower_case(project), "tests") ||
           contains(project, "Test");
  });
  if (!passed_over.empty())
    notices.push_back(
        fmt::format("Changed, but not among the libraries, and so not compared: {}. --project can name more.",
                    names_of(passed_over)));

  std::vector<char> is_affected(libraries.size());
  options.parallel.parallel_for(libraries.size(), [&](size_t index, size_t /*worker*/) {
    is_affected[index] = static_cast<char>(projects.may_be_affected(libraries[index], changed));
  });
  Strings affected;
  for (size_t index = 0; index < libraries.size(); ++index) {
    if (is_affected[index] != 0) affected.push_back(libraries[index]);
  }
  if (affected.empty()) {
    notices.push_back(
        fmt::format("The change touches no input of any library's build, so nothing was built. It has {}, such as {}.",
                    counted(std::ssize(changed), "file"), changed[0]));
    return {};
  }
  if (options.policy.needs_every_method() || !options.filter.empty()) affected = libraries;
  if (libraries.size() > 1)
    notices.push_back(
        fmt::format("Built {} of the {} libraries: {}.", affected.size(), libraries.size(), names_of(affected)));
  return affected;
}

std::vector<Target> targets_of(const Strings& libraries, Projects& projects, const FrameworkChoice& choice,
                               Strings& notices) {
  std::vector<Target> targets;
  std::map<std::string, Strings> with_others;
  for (const std::string& project : libraries) {
    targets.push_back(target_of(project, projects, choice));
    if (choice.named.empty() && projects.frameworks_of(project).size() > 1)
      with_others[targets.back().framework].push_back(project);
  }
  for (const auto& [framework, names] : with_others)
    notices.push_back(fmt::format("Of several frameworks, only {} was built for {}; --framework chooses another.",
                                  framework, names_of(names)));
  return targets;
}

std::vector<Target> counterparts_of(const std::vector<Target>& targets, const Both<Projects*>& projects,
                                    const Strings& changed, const FrameworkChoice& choice) {
  const bool has_same_frameworks = std::ranges::none_of(
      changed, [](const std::string& file) { return is_project_file(file) || is_import_file(file); });
  std::vector<Target> earlier;
  for (const Target& target : targets) {
    if (const std::optional<std::string> project = counterpart_of(target.project, projects))
      earlier.push_back(has_same_frameworks ? Target{*project, target.framework}
                                            : target_of(*project, *projects.base, choice));
  }
  if (earlier.size() == targets.size()) return earlier;
  // A new project may be an old one under another name, or hold its code.
  for (const std::string& project : projects.base->libraries_at(".")) {
    if (!has(*projects.diff, project) && std::ranges::count(earlier, project, &Target::project) == 0)
      earlier.push_back(target_of(project, *projects.base, choice));
  }
  return earlier;
}

}  // namespace jitgate
