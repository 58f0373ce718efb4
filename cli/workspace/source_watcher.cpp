#include "cli/workspace/source_watcher.h"

#include "normalize/support/error.h"

namespace jitgate {
namespace {

bool is_setting_of_build(const fs::path& file) {
  const std::string name = lower_case(file.filename().string());
  return is_project_file(name) || is_import_file(name) ||
         is_one_of(name, {"global.json", "nuget.config", "packages.lock.json"});
}

// The user's own builds and tools write there.
bool holds_no_source(const fs::path& folder) {
  const std::string name = folder.filename().string();
  return name.starts_with('.') || is_one_of(name, {"bin", "obj", "node_modules"});
}

}  // namespace

void SourceWatcher::add(const std::vector<Target>& targets) {
  std::set<std::string> seen;
  for (const auto& [project, framework] : targets) add_project(project, framework, seen);
}

void SourceWatcher::add_project(const std::string& project, const std::string& framework, std::set<std::string>& seen) {
  const fs::path& root = projects_.msbuild().root;
  const fs::path file = (root / project).lexically_normal();
  if (!is_file(file.string()) || !seen.insert(project).second) return;
  if (!in_projects_.contains(file.parent_path())) add_with_subfolders(file.parent_path());
  for (fs::path above = file.parent_path(); above != root && path_within(above, root);)
    add_folder(above = above.parent_path());
  const ProjectFacts* facts = nullptr;
  try {
    facts = &projects_.facts_of(project, framework);
  } catch (const ProgramError&) {
    // The build says what is wrong with it, and its folder is watched for the mend.
    return;
  }
  for (const fs::path& source : facts->sources) {
    sources_.insert(source);
    add_folder(source.parent_path());
  }
  for (const auto* paths : {&facts->references, &facts->analyzers}) {
    for (const fs::path& path : *paths) add_project(projects_.name_of(path), "", seen);
  }
}

void SourceWatcher::add_folder(const fs::path& folder) {
  if (folders_.insert(folder).second) watcher_.add(folder);
}

std::set<fs::path> SourceWatcher::add_with_subfolders(const fs::path& folder) {
  watcher_.add(folder);
  folders_.insert(folder);
  in_projects_.insert(folder);
  std::set<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    if (!is_folder(path.string())) files.insert(path);
    if (is_folder(path.string()) && !holds_no_source(path) && !link_target(path))
      files.merge(add_with_subfolders(path));
  }
  return files;
}

bool SourceWatcher::is_read_by_build(const fs::path& file) const {
  if (file.filename().string().starts_with('.')) return false;
  return sources_.contains(file) || is_setting_of_build(file) ||
         (in_projects_.contains(file.parent_path()) &&
          is_one_of(file.extension().string(), {".cs", ".fs", ".fsi", ".vb", ".resx"}));
}

// A build that writes a source file again would otherwise start the next.
bool SourceWatcher::has_new_content(const fs::path& file) {
  uint64_t hash = 0;
  try {
    hash = hash_text(read_file(file.string())) + 1;
  } catch (const Error&) {
    hash = 0;  // it is gone
  }
  const auto [known, is_new] = contents_.try_emplace(file, hash);
  return std::exchange(known->second, hash) != hash || is_new;
}

Edit SourceWatcher::wait() {
  Edit edit;
  while (edit.files.empty()) {
    std::set<fs::path> changed = watcher_.wait();
    for (const fs::path& path : std::set(changed)) {
      if (is_folder(path.string()) && in_projects_.contains(path.parent_path()) && !holds_no_source(path))
        changed.merge(add_with_subfolders(path));
    }
    for (const fs::path& path : changed) {
      const bool is_lost_folder = folders_.contains(path) && !is_folder(path.string());
      if (!is_lost_folder && (!is_read_by_build(path) || !has_new_content(path))) continue;
      edit.files.push_back(projects_.name_of(path));
      edit.is_of_projects = edit.is_of_projects || is_setting_of_build(path);
    }
  }
  return edit;
}

}  // namespace jitgate
