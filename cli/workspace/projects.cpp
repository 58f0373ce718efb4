// Names come first, since MSBuild takes most of a second to evaluate a project. What is left is asked what it is.
#include "cli/workspace/projects.h"

#include <algorithm>

#include "normalize/support/error.h"

namespace jitgate {
namespace {

bool is_solution(Text name) { return name.ends_with(".sln") || name.ends_with(".slnx"); }

// `Lib.UnitTests` has the word "tests", and `Contest` has not.
bool is_named_as_no_library(Text path) {
  for (size_t start = 0, end = 0; start < path.size(); start = end) {
    for (end = start + 1; end < path.size() && is_letter(path[start]) && is_lower(path[end]);) ++end;
    const std::string word = lower_case(path.substr(start, end - start));
    Text singular = word;
    consume_suffix(singular, "s");
    if (is_one_of(singular, {"test", "bench", "benchmark", "sample", "example", "demo", "sandbox", "playground"}))
      return true;
  }
  return false;
}

// Leaves the list as it is where that would empty it.
template <class Predicate>
void prefer(Strings& names, const Predicate& is_preferred) {
  if (std::ranges::any_of(names, is_preferred)) std::erase_if(names, std::not_fn(is_preferred));
}

}  // namespace

bool is_project_file(Text name) {
  return name.ends_with(".csproj") || name.ends_with(".fsproj") || name.ends_with(".vbproj");
}

bool is_import_file(Text name) {
  return name.ends_with(".props") || name.ends_with(".targets") || name.ends_with(".projitems");
}

Projects::Projects(MsBuild msbuild, Strings files, Parallel parallel)
    : msbuild_(std::move(msbuild)), files_(std::move(files)), parallel_(std::move(parallel)) {
  // The shallowest solution comes first, and is the one that a project is built as part of.
  std::ranges::sort(files_, {},
                    [](const std::string& name) { return std::pair(std::ranges::count(name, '/'), Text(name)); });
  const auto exists = [&](const std::string& name) { return is_file((msbuild_.root / name).string()); };
  for (const std::string& name : files_) {
    if (is_project_file(name) && exists(name)) projects_.push_back(name);
    if (is_import_file(name) && exists(name)) imports_.push_back(name);
  }
  for (const std::string& name : files_) {
    for (const std::string& member : is_solution(name) && exists(name) ? members_of({name}) : Strings{})
      msbuild_.solutions.try_emplace(msbuild_.root / member, msbuild_.root / name);
  }
}

std::string Projects::text_of(const std::string& name) const {
  return replace_all(read_file((msbuild_.root / name).string()), "\\", "/");
}

std::optional<std::string> Projects::find_mention_of(const fs::path& folder) const {
  const std::string folder_key = path_key(folder.string());
  for (const Strings* names : {&projects_, &imports_}) {
    for (const std::string& name : *names) {
      const std::string text = path_key(text_of(name));
      for (const char opening : {'"', '>', ';'}) {
        if (contains(text, fmt::format("{}{}/", opening, folder_key))) return name;
      }
    }
  }
  return std::nullopt;
}

const ProjectFacts& Projects::facts_of(const std::string& project, const std::string& framework) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = facts_.find({project, framework}); known != facts_.end()) return known->second;
  }
  ProjectFacts facts = msbuild_.evaluate(msbuild_.root / project, framework);
  const std::lock_guard lock(mutex_);
  return facts_.try_emplace({project, framework}, std::move(facts)).first->second;
}

// As git spells it, which a reference need not.
std::string Projects::name_of(const fs::path& path) const {
  const std::string name = path.lexically_relative(msbuild_.root).generic_string();
  const auto known = std::ranges::find(projects_, path_key(name), path_key);
  return known == projects_.end() ? name : *known;
}

// Both kinds of solution give a project's path in quotes.
Strings Projects::members_of(const Strings& solutions) const {
  Strings members;
  for (const std::string& solution : solutions) {
    const fs::path path = msbuild_.root / solution;
    const std::string text = path_key(text_of(solution));
    for (const std::string& project : projects_) {
      const std::string quoted =
          fmt::format("\"{}\"", (msbuild_.root / project).lexically_relative(path.parent_path()).generic_string());
      if (contains(text, path_key(quoted))) members.push_back(project);
    }
  }
  return members;
}

Strings Projects::candidates_at(const std::string& place) const {
  if (is_solution(place)) return members_of({place});
  const std::string prefix = place == "." ? "" : place + "/";
  Strings candidates;
  std::ranges::copy_if(projects_, std::back_inserter(candidates),
                       [&](const std::string& name) { return name.starts_with(prefix); });
  // git lists nothing of a submodule or of an ignored folder.
  if (candidates.empty() && is_folder((msbuild_.root / place).string())) {
    for (const std::string& name : list_files((msbuild_.root / place).string())) {
      if (is_project_file(name)) candidates.push_back(prefix + name);
    }
  }
  prefer(candidates, [&](const std::string& name) {
    const bool is_template = std::ranges::any_of(files_, [&](const std::string& file) {
      return file.ends_with(".template.config/template.json") && name.starts_with(before(file, ".template.config"));
    });
    return !is_template && (!is_named_as_no_library(Text(name).substr(prefix.size())) ||
                            contains(lower_case(text_of(name)), "<ispackable>true"));
  });

  // Deeper solutions are of tools and reproductions.
  const auto depth = [](const std::string& name) { return std::ranges::count(name, '/'); };
  Strings solutions;
  std::ranges::copy_if(files_, std::back_inserter(solutions), [&](const std::string& name) {
    return name.starts_with(prefix) && is_solution(name) && is_file((msbuild_.root / name).string());
  });
  if (solutions.empty()) return candidates;
  const ptrdiff_t least = depth(std::ranges::min(solutions, {}, depth));
  std::erase_if(solutions, [&](const std::string& name) { return depth(name) > least; });
  const Strings members = members_of(solutions);
  prefer(candidates, [&](const std::string& name) { return std::ranges::count(members, name) > 0; });
  return candidates;
}

Strings Projects::keep_libraries(const Strings& candidates) {
  parallel_.parallel_for(candidates.size(), [&](size_t index, size_t /*worker*/) { facts_of(candidates[index]); });
  std::set<std::string> analyzers;
  for (const std::string& name : candidates) {
    for (const fs::path& path : facts_of(name).analyzers) analyzers.insert(name_of(path));
  }
  Strings kept = candidates;
  std::erase_if(kept, [&](const std::string& name) { return facts_of(name).is_tooling || analyzers.contains(name); });
  if (candidates.size() == 1) kept = candidates;
  prefer(kept, [&](const std::string& name) { return facts_of(name).is_library; });
  prefer(kept, [&](const std::string& name) { return facts_of(name).is_packable; });
  // What a library refers to runs with it, whatever it is called.
  for (size_t next = 0; next < kept.size(); ++next) {
    for (const fs::path& path : facts_of(kept[next]).references) {
      const std::string name = name_of(path);
      if (path_within(path, msbuild_.root) && is_file(path.string()) && std::ranges::count(kept, name) == 0 &&
          !facts_of(name).is_tooling)
        kept.push_back(name);
    }
  }
  // Two projects in one folder can build one assembly in two ways. The plainer name is the usual way.
  std::ranges::stable_sort(kept, {}, &std::string::size);
  std::set<fs::path> assemblies;
  std::erase_if(kept, [&](const std::string& name) {
    return !assemblies.insert(fs::path(name).replace_filename(facts_of(name).assembly_name)).second;
  });
  std::ranges::sort(kept);
  return kept;
}

Strings Projects::libraries_at(const std::string& place, OnlyProject only_project) {
  const Strings candidates = is_project_file(place) ? Strings{place} : candidates_at(place);
  const bool stands_alone = candidates.size() == 1 && (only_project == OnlyProject::alone ||
                                                       !contains(text_of(candidates[0]), "<ProjectReference"));
  return stands_alone ? candidates : keep_libraries(candidates);
}

Strings Projects::frameworks_of(const std::string& project) {
  const std::string text = text_of(project);
  // Nothing to choose from, so MSBuild need not be asked.
  if (contains(text, "<TargetFramework>") && !contains(text, "<TargetFrameworks")) return {};
  return facts_of(project).frameworks;
}

}  // namespace jitgate
