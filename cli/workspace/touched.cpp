// Which projects a file belongs to.
#include <algorithm>

#include "cli/workspace/projects.h"

namespace jitgate {
namespace {

std::string folder_of(const std::string& name) { return fs::path(name).parent_path().generic_string(); }

bool is_under(const std::string& file, const std::string& folder) {
  return folder.empty() || file.starts_with(folder + "/");
}

}  // namespace

// The nearest folder above the file that holds a project.
std::optional<std::string> Projects::project_folder_of(const std::string& file) const {
  std::optional<std::string> nearest;
  for (const std::string& project : projects_) {
    const std::string folder = folder_of(project);
    if (is_under(file, folder) && (!nearest || folder.size() > nearest->size())) nearest = folder;
  }
  return nearest;
}

Strings Projects::files_of(const std::string& project) const {
  Strings files;
  std::ranges::copy_if(files_, std::back_inserter(files), [&](const std::string& file) {
    return is_under(file, folder_of(project)) && project_folder_of(file) == folder_of(project) &&
           is_file((msbuild_.root / file).string());
  });
  return files;
}

Strings Projects::touched_by(const Strings& changed) const {
  std::set<std::optional<std::string>> folders;
  std::set<fs::path> paths;
  for (const std::string& file : changed) {
    folders.insert(project_folder_of(file));
    paths.insert((msbuild_.root / file).make_preferred());
  }
  std::set<std::string> by_source;
  for (const auto& [key, facts] : facts_) {
    if (std::ranges::any_of(facts.sources, [&](const fs::path& source) { return paths.contains(source); }))
      by_source.insert(key.first);
  }
  Strings touched;
  std::ranges::copy_if(projects_, std::back_inserter(touched), [&](const std::string& name) {
    return folders.contains(folder_of(name)) || by_source.contains(name);
  });
  return touched;
}

bool Projects::is_touched_with_references(const std::string& project, const Strings& changed) {
  Strings reached = {project};
  for (size_t next = 0; next < reached.size(); ++next) {
    const ProjectFacts& facts = facts_of(reached[next]);
    for (const auto* paths : {&facts.references, &facts.analyzers}) {
      for (const fs::path& path : *paths) {
        if (is_file(path.string()) && std::ranges::count(reached, name_of(path)) == 0) reached.push_back(name_of(path));
      }
    }
  }
  const Strings touched = touched_by(changed);
  return std::ranges::any_of(changed, is_import_file) || std::ranges::find_first_of(reached, touched) != reached.end();
}

}  // namespace jitgate
