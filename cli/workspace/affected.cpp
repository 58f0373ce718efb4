// A build can read anything, so a changed file counts unless it is plainly something else: a document that is no item
// of the project, or a file of another project that this one does not refer to, and whose folder no path in it
// mentions.
#include <algorithm>

#include "cli/workspace/projects.h"

namespace jitgate {
namespace {

bool is_document(const fs::path& path) {
  const std::string first = lower_case(path.begin()->string());
  const std::string extension = lower_case(path.extension().string());
  const std::string stem = lower_case(path.stem().string());
  return is_one_of(first, {".github", ".vscode", ".devcontainer", ".gitignore", ".mailmap"}) ||
         is_one_of(extension, {".md", ".rst", ".adoc", ".png", ".jpg", ".gif", ".svg", ".pdf"}) ||
         (is_one_of(extension, {"", ".txt"}) &&
          is_one_of(stem, {"license", "licence", "notice", "readme", "changelog", "codeowners"})) ||
         (is_one_of(first, {"doc", "docs"}) && !is_one_of(extension, {".props", ".targets"}));
}

std::string folder_of(const std::string& name) { return fs::path(name).parent_path().generic_string(); }

bool is_under(const std::string& file, const std::string& folder) {
  return folder.empty() || file.starts_with(folder + "/");
}

// As part of a path, such as in a wildcard or in the command of a target.
bool mentions(Text text, const std::string& folder) {
  const std::string name = fs::path(folder).filename().string();
  for (size_t at = text.find(name, 1); !name.empty() && at != npos; at = text.find(name, at + 1)) {
    const Text rest = text.substr(at + name.size());
    if (rest.starts_with('/') || (contains("/)", text[at - 1]) && !rest.empty() && contains("\" <;&", rest[0])))
      return true;
  }
  return false;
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

void Projects::add_inputs(const std::string& project, Inputs& inputs) {
  if (!is_file((msbuild_.root / project).string()) || !inputs.projects.insert(project).second) return;
  inputs.folders.insert(folder_of(project));
  inputs.text += text_of(project);
  const Strings frameworks = facts_of(project).frameworks;
  const ProjectFacts& facts = facts_of(project, frameworks.size() > 1 ? best_framework(frameworks, UINT64_MAX) : "");
  for (const fs::path& source : facts.sources) {
    // Through a link, the file that changes has another name.
    const std::optional<fs::path> real = path_within(source, msbuild_.root);
    if (!real) continue;
    inputs.files.insert(real->generic_string());
    inputs.folders.insert(folder_of(real->generic_string()));
  }
  for (const auto* projects : {&facts.references, &facts.analyzers}) {
    for (const fs::path& path : *projects) add_inputs(name_of(path), inputs);
  }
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
  for (const std::string& file : changed) {
    if (!is_document(file)) folders.insert(project_folder_of(file));
  }
  Strings touched;
  std::ranges::copy_if(projects_, std::back_inserter(touched),
                       [&](const std::string& name) { return folders.contains(folder_of(name)); });
  return touched;
}

bool Projects::may_be_affected(const std::string& project, const Strings& changed) {
  const auto is_surely_input = [&](const std::string& file) {
    const std::optional<std::string> folder = project_folder_of(file);
    return !is_document(file) && (is_import_file(file) || !folder || *folder == folder_of(project));
  };
  if (std::ranges::any_of(changed, is_surely_input)) return true;
  Inputs inputs;
  add_inputs(project, inputs);
  for (const std::string& name : imports_) inputs.text += text_of(name);
  const std::string text = path_key(inputs.text);
  return std::ranges::any_of(changed, [&](const std::string& file) {
    if (inputs.files.contains(file)) return true;
    // A deleted file is no item any more, and one that a target reads never was.
    const std::optional<std::string> owner = project_folder_of(file);
    if (is_document(file)) return false;
    return mentions(text, path_key(owner.value_or(""))) ||
           std::ranges::any_of(inputs.folders, [&](const std::string& folder) {
             return folder == owner || (is_under(file, folder) && is_under(folder, owner.value_or("")));
           });
  });
}

}  // namespace jitgate
