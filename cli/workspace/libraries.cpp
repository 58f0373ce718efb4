#include "cli/workspace/libraries.h"

#include <algorithm>

#include "normalize/support/error.h"

namespace jitgate {

std::string beside_policy(const std::string& path, const Policy& policy) {
  return path.empty() ? "" : path_in(fs::path(policy.path).parent_path().string(), path);
}

Strings choose_projects(const BuildOptions& settings, Projects::OnlyProject only_project, const fs::path& user_root,
                        Projects& projects) {
  Strings chosen;
  for (const std::string& path : settings.projects) {
    const std::optional<fs::path> inside = path_within(path, user_root);
    if (!inside) fail("{}: is outside the repository, so both sides would be the same; use a project in it", path);
    if (!fs::exists(projects.msbuild().root / *inside))
      fail("{}: no such project; check --project, or `project` in jitgate.toml", path);
    const Strings found = projects.libraries_at(inside->generic_string(), only_project);
    if (found.empty()) fail("{}: holds no library; name a project file with --project", path);
    std::ranges::copy_if(found, std::back_inserter(chosen),
                         [&](const std::string& name) { return std::ranges::count(chosen, name) == 0; });
  }
  if (!settings.projects.empty()) return chosen;
  const std::string here = path_within(fs::current_path(), user_root).value_or(".").generic_string();
  chosen = projects.libraries_at(here, only_project);
  if (chosen.empty() && here != ".") chosen = projects.libraries_at(".", only_project);
  if (chosen.empty())
    fail("{}: holds no library; name a project with --project, or an assembly with --assembly", user_root.string());
  return chosen;
}

fs::path source_root_of(const BuildOptions& settings, const std::optional<Repository>& repository) {
  fs::path root = repository ? repository->root() : real_path(".");
  for (const std::string& path : settings.projects) {
    const fs::path place = real_path(path);
    if (settings.projects.size() == 1 && !path_within(place, root))
      root = is_folder(place.string()) ? place : place.parent_path();
    for (; !path_within(place, root); root = root.parent_path()) {
      if (!root.has_relative_path()) fail("{}: is on another drive than {}; record it by itself", path, root.string());
    }
  }
  return root;
}

std::unique_ptr<Projects> projects_in_place(const fs::path& root, const std::optional<Repository>& repository,
                                            const BuildOptions& settings, const Parallel& parallel,
                                            TemporaryFolder& scratch, const std::string& own_framework) {
  const Strings& named = settings.projects;
  Strings files;
  if (repository && repository->root() == root) {
    files = repository->files();
  } else if (named.empty() || !std::ranges::all_of(named, is_project_file)) {
    files = list_files(root.string());
  }
  return std::make_unique<Projects>(settings.msbuild_for(root, scratch.make("build"), own_framework), std::move(files),
                                    parallel);
}

Built given_assembly(const BuildOptions& settings) {
  if (!is_file(settings.assembly)) fail("{}: no such assembly; build it first", settings.assembly);
  return {.assembly = absolute_path(settings.assembly), .framework = settings.framework};
}

}  // namespace jitgate
