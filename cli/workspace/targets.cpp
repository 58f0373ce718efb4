#include "cli/workspace/targets.h"

#include <algorithm>

#include "normalize/support/error.h"

namespace jitgate {
namespace {

Target target_of(const std::string& project, Projects& projects, const FrameworkChoice& choice) {
  return {project,
          choice.named.empty() ? best_framework(projects.frameworks_of(project), choice.newest_major) : choice.named};
}

bool has(const Projects& projects, const std::string& project) {
  return is_file((projects.msbuild().root / project).string());
}

}  // namespace

std::string FrameworkChoice::for_new_project() const {
  // For a corerun whose version is not known.
  constexpr uint64_t beyond_any_sdk = 999;
  return named.empty() ? fmt::format("net{}.0", std::min(newest_major, beyond_any_sdk)) : named;
}

// A project that moved keeps its file's name.
std::optional<std::string> counterpart_of(const std::string& project, const Both<Projects*>& projects) {
  if (has(*projects.base, project)) return project;
  for (const std::string& other : projects.base->all()) {
    if (fs::path(other).filename() == fs::path(project).filename() && !has(*projects.diff, other)) return other;
  }
  return std::nullopt;
}

std::string names_of(const Strings& projects) {
  Strings names;
  std::ranges::transform(projects, std::back_inserter(names),
                         [](const std::string& project) { return fs::path(project).stem().string(); });
  return joined(names, ", ");
}

std::string notice_of_one_framework(const Target& target) {
  return fmt::format("Of several frameworks, only {} was built for {}; --framework chooses another.", target.framework,
                     names_of({target.project}));
}

// The message itself may hold paths of this machine, which a published report must not.
std::string notice_of_failure(const std::string& what, const ProgramError& error) {
  const Text code = before(first_token(after(error.tail, ": error ")), ":");
  return fmt::format("{} was left out, since it does not build here{}. --project and --framework show why.", what,
                     code.empty() ? "" : fmt::format(" ({})", code));
}

std::vector<Target> targets_of(const Strings& libraries, Projects& projects, const FrameworkChoice& choice) {
  std::vector<Target> targets;
  std::ranges::transform(libraries, std::back_inserter(targets),
                         [&](const std::string& project) { return target_of(project, projects, choice); });
  return targets;
}

std::vector<TargetPair> pair_targets(const std::vector<Target>& targets, const Both<Projects*>& projects,
                                     const Strings& changed, const Both<FrameworkChoice>& choices) {
  const FrameworkChoice& choice = choices.base;
  const bool has_same_frameworks =
      choice.named == choices.diff.named && std::ranges::none_of(changed, [](const std::string& file) {
        return is_project_file(file) || is_import_file(file);
      });
  std::vector<TargetPair> pairs;
  std::vector<TargetPair> of_others;
  for (const Target& target : targets) {
    Both<std::optional<Target>>& pair = pairs.emplace_back(TargetPair{{std::nullopt, target}}).targets;
    const std::optional<std::string> earlier = counterpart_of(target.project, projects);
    if (!earlier) continue;
    pair.base = has_same_frameworks ? Target{*earlier, target.framework} : target_of(*earlier, *projects.base, choice);
    for (const std::string& framework : choice.named.empty() && choices.diff.named.empty()
                                            ? projects.diff->frameworks_of(target.project)
                                            : Strings{}) {
      if (framework != target.framework &&
          (has_same_frameworks || std::ranges::count(projects.base->facts_of(*earlier).frameworks, framework) > 0))
        of_others.push_back({{Target{*earlier, framework}, Target{target.project, framework}}, true});
    }
  }
  // A new project may be an old one under another name, or hold its code.
  const bool has_new = std::ranges::any_of(pairs, [](const TargetPair& pair) { return !pair.targets.base; });
  for (const std::string& project : has_new ? projects.base->libraries_at(".") : Strings{}) {
    const auto has_it = [&](const TargetPair& pair) {
      return pair.targets.base && pair.targets.base->project == project;
    };
    if (!has(*projects.diff, project) && std::ranges::none_of(pairs, has_it))
      pairs.push_back({{target_of(project, *projects.base, choice), std::nullopt}});
  }
  pairs.insert(pairs.end(), of_others.begin(), of_others.end());
  return pairs;
}

}  // namespace jitgate
