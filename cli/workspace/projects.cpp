#include "cli/workspace/projects.h"

#include <algorithm>

#include "cli/io/terminal.h"
#include "cli/workspace/solution.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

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
    if (!is_solution(name) || !exists(name)) continue;
    const Solution solution = read_solution(msbuild_.root / name);
    for (const fs::path& member : solution.projects)
      msbuild_.solutions.try_emplace(msbuild_.root / name_of(member), msbuild_.root / name);
    for (const auto& [project, needed] : solution.dependencies)
      built_before_[name_of(project)].push_back(name_of(needed));
  }
}

std::string Projects::text_of(const std::string& name) const {
  return replace_all(read_file((msbuild_.root / name).string()), "\\", "/");
}

std::string Projects::all_project_text() const {
  std::string text;
  for (const Strings* names : {&projects_, &imports_}) {
    for (const std::string& name : *names) text += lower_case(text_of(name));
  }
  return text;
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

Strings Projects::members_of(const Strings& solutions) const {
  Strings members;
  for (const std::string& solution : solutions) {
    for (const fs::path& path : read_solution(msbuild_.root / solution).projects) {
      const std::string name = name_of(path);
      if (std::ranges::count(projects_, name) > 0 && std::ranges::count(members, name) == 0) members.push_back(name);
    }
  }
  return members;
}

Strings Projects::candidates_at(const std::string& place) const {
  if (is_solution(place) || is_solution_filter(place)) return members_of({place});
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
    return std::ranges::none_of(files_, [&](const std::string& file) {
      return file.ends_with(".template.config/template.json") && name.starts_with(before(file, ".template.config"));
    });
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

// A sample may need an SDK that this machine lacks.
Strings Projects::keep_readable(Strings candidates) {
  parallel_.parallel_for(candidates.size(), [&](size_t index, size_t /*worker*/) {
    try {
      facts_of(candidates[index]);
    } catch (const ProgramError& error) {
      const std::lock_guard lock(mutex_);
      unreadable_.emplace(candidates[index], error);
    }
  });
  std::erase_if(candidates, [&](const std::string& name) { return unreadable_.contains(name); });
  if (candidates.empty() && !unreadable_.empty()) throw ProgramError(unreadable_.begin()->second);
  return candidates;
}

Strings Projects::keep_libraries(const Strings& candidates) {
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
  return stands_alone ? candidates : keep_libraries(keep_readable(candidates));
}

// MSBuild builds what a project refers to by itself, but not what only a solution puts before either.
void Projects::build_prerequisites(const std::string& project) {
  if (built_before_.empty() || !is_file((msbuild_.root / project).string()) || !prepared_.insert(project).second)
    return;
  const Strings frameworks = facts_of(project).frameworks;
  const ProjectFacts& facts = facts_of(project, frameworks.size() > 1 ? best_framework(frameworks, UINT64_MAX) : "");
  for (const auto* paths : {&facts.references, &facts.analyzers}) {
    for (const fs::path& path : *paths) build_prerequisites(name_of(path));
  }
  for (const std::string& needed : built_before_[project]) {
    if (std::ranges::count(projects_, needed) == 0 || restored_.contains(needed)) continue;
    log_step(fmt::format("building {}, which the solution puts before {}", needed, project));
    build(needed, best_framework(frameworks_of(needed), UINT64_MAX));
  }
}

Built Projects::build(const std::string& project, const std::string& framework) {
  build_prerequisites(project);
  const Restores restores = msbuild_.settings.restores;
  // A restore of one framework takes the others from the projects that it reaches.
  const std::string target = project + " " + framework;
  if (restores != Restores::all_frameworks && std::exchange(last_built_, target) != target) restored_.clear();
  Built built;
  try {
    built = msbuild_.build(msbuild_.root / project, framework, !restored_.contains(project));
  } catch (const ProgramError& error) {
    if (restores != Restores::named || !contains(error.tail, "NETSDK1005")) throw;
    const Strings& listed = facts_of(project).frameworks;
    if (std::ranges::count(listed, framework) > 0) throw;
    throw ProgramError(fmt::format("{}: has no framework {}, only {}", project, framework, joined(listed, ", ")), "");
  }
  restored_.insert(project);
  return built;
}

void Projects::read_again() {
  facts_.clear();
  unreadable_.clear();
  prepared_.clear();
  restored_.clear();
}

Strings Projects::frameworks_of(const std::string& project) {
  const std::string text = text_of(project);
  // Nothing to choose from, so MSBuild need not be asked.
  if (contains(text, "<TargetFramework>") && !contains(text, "<TargetFrameworks")) return {};
  return facts_of(project).frameworks;
}

}  // namespace jitgate
