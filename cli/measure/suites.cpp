#include "cli/measure/suites.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/io/output.h"
#include "cli/workspace/build_difference.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// --framework is usually the library's, which a benchmark project need not have.
std::string framework_to_build(const std::string& project, Projects& projects, const FrameworkChoice& choice) {
  const Strings& frameworks = projects.facts_of(project).frameworks;
  return std::ranges::count(frameworks, choice.named) > 0 ? choice.named
                                                          : best_framework(frameworks, choice.newest_major);
}

// The files in its folder could then be a library's.
bool shares_its_folder(const std::string& project, const SourceTree& tree) {
  return std::ranges::any_of(tree.projects->all(), [&](const std::string& other) {
    return other != project && path_within(tree.root / other, (tree.root / project).parent_path());
  });
}

// What the change did not touch stays as the benchmarks' build has it, which may have chosen a newer package.
void take_from_base(const Both<fs::path>& outputs, const Strings& files, Suite& suite) {
  for (const std::string& file : files) {
    if (!is_file((outputs.base / file).string())) continue;
    if (have_same_bytes((outputs.base / file).string(), (outputs.diff / file).string())) continue;
    copy_making_folders(suite.assemblies.base.parent_path() / file, outputs.base / file);
    // A translation differs with its assembly's version, and no benchmark's time hangs on it.
    if (!is_only_description(outputs.base / file) && !file.ends_with(".resources.dll") &&
        std::ranges::count(suite.changed_files, file) == 0)
      suite.changed_files.push_back(file);
  }
}

// A benchmark that needs the file then has no base, where the change's own copy would pass for one.
void remove_from_base(const fs::path& file, Suite& suite) {
  remove_file((suite.assemblies.base.parent_path() / file).string());
  suite.changed_files.push_back(file.string());
}

// Each side gets its own assemblies, with those that lie beside them, in place of what the benchmarks were built with.
void lay_builds_over(const SideTrees& sides, Suite& suite) {
  const Both<fs::path> folders = for_both([&](Side side) { return suite.assemblies[side].parent_path(); });
  std::set<std::string> laid;
  for (const Side side : both_sides) {
    const std::vector<Built>& assemblies = sides.trees[side].assemblies;
    const auto is_used = [&](const Built& built) {
      return is_file((folders[side] / built.assembly.filename()).string());
    };
    if (std::ranges::none_of(assemblies, is_used))
      fail("{}: does not use {} of {}, so it cannot time that; name other benchmarks with --benchmarks", suite.project,
           assemblies.at(0).assembly.filename().string(), sides.trees[side].label);
    for (const Built& built : assemblies) {
      for (const fs::directory_entry& entry : fs::directory_iterator(built.assembly.parent_path())) {
        const fs::path& file = entry.path();
        const bool is_code = is_one_of(file.extension().string(), {".dll", ".pdb", this_system().library_suffix});
        if (!is_code || file.stem() == suite.assemblies[side].stem()) continue;
        copy_file_to((folders[side] / file.filename()).string(), file.string());
        if (!is_only_description(file)) laid.insert(file.filename().string());
      }
    }
  }
  std::ranges::copy_if(laid, std::back_inserter(suite.changed_files), [&](const std::string& name) {
    return !have_same_bytes((folders.base / name).string(), (folders.diff / name).string());
  });
}

class SuiteBuilder {
 public:
  SuiteBuilder(const WorkspaceRequest& request, SideTrees& sides, Strings& notices)
      : revisions_(request.revisions),
        parallel_(request.options.parallel),
        choice_(request.framework_choice(Side::diff)),
        sides_(sides),
        notices_(notices) {
    const SourceTree& base = sides.trees.base;
    // A project with one framework was built without naming it.
    for (const auto& [target, assembly] : base.built)
      base_builds_[{target.project,
                    framework_to_build(target.project, *base.projects, {target.framework, UINT64_MAX})}] = assembly;
  }

  std::optional<Suite> build(const std::string& project) {
    const SourceTree& tree = sides_.benchmarks_tree();
    // A side's own framework is its libraries'.
    const FrameworkChoice choice = {revisions_.differ_in_framework() ? "" : choice_.named, choice_.newest_major};
    const Target target = {project, framework_to_build(project, *tree.projects, choice)};
    if (!contains(target.framework, '.')) {
      notices_.push_back(fmt::format("{} is only for the .NET Framework, so its benchmarks were not run.", project));
      return std::nullopt;
    }
    Built built;
    std::optional<fs::path> compiled_in_base;
    parallel_.parallel_for(2, [&](size_t index, size_t /*worker*/) {
      if (index == 0)
        built = build_target(tree, target, sides_.user_root, "; --benchmarks chooses the benchmarks to build");
      if (index == 1 && sides_.has_own_base && !sides_.lays_builds_over_benchmarks && !revisions_.changed_files.empty())
        compiled_in_base = compile_in_base(target);
    });
    Suite suite = {project,
                   built.framework,
                   copy_for_each_side(built.assembly),
                   {sides_[Side::base].root, sides_[Side::diff].root}};
    if (!sides_.has_own_base) return suite;
    if (sides_.lays_builds_over_benchmarks) {
      lay_builds_over(sides_, suite);
      suite.sources_compiled_once = built.inputs;
      return suite;
    }
    for (const ReferencedBuild& library : built.referenced_builds) use_base_of(library, suite);
    // Where that does not compile, as when one benchmark uses a new API, the change's own build still serves the
    // others.
    if (compiled_in_base) {
      take_from_base(
          {compiled_in_base->parent_path(), built.assembly.parent_path()},
          {built.assembly.filename().string(), fs::path(built.assembly).replace_extension(".pdb").filename().string()},
          suite);
    } else if (is_compiled_from_changed_code(target, built)) {
      notices_.push_back(
          fmt::format("{} is compiled from code that changed, and does not compile with the base's, so its benchmarks "
                      "have no base.",
                      project));
      remove_from_base(built.assembly.filename(), suite);
    } else {
      suite.sources_compiled_once = built.inputs;
    }
    if (built.referenced_builds.empty() && !is_compiled_from_changed_code(target, built) &&
        revisions_.differ_in_source_alone())
      notices_.push_back(fmt::format(
          "{} refers to no other project. Both sides run the change's benchmarks, so they ran the same code.",
          project));
    return suite;
  }

 private:
  void use_base_of(const ReferencedBuild& library, Suite& suite) {
    const auto& [base, diff] = sides_.trees;
    const std::string project = diff.projects->name_of(library.project);
    if (!path_within(library.project, diff.root)) return;
    // A project of tests or benchmarks holds the benchmarks' helpers, which are the change's like themselves.
    if (diff.projects->facts_of(project).is_test_or_benchmark &&
        std::ranges::none_of(diff.built, [&](const auto& built) { return built.first.project == project; })) {
      if (std::ranges::count(diff.projects->touched_by(revisions_.changed_files), project) > 0)
        notices_.push_back(
            fmt::format("{} changed, but has tests or benchmarks, so both sides ran the change's. `compare --project` "
                        "makes it a library.",
                        project));
      return;
    }
    const std::optional<std::string> counterpart = counterpart_of(project, {base.projects.get(), diff.projects.get()});
    if (!counterpart) return remove_from_base(library.assembly.filename(), suite);
    const FrameworkChoice like_diff = {library.framework,
                                       major_version_of(suite.framework).value_or(choice_.newest_major)};
    const Target target = {*counterpart, framework_to_build(*counterpart, *base.projects, like_diff)};
    fs::path& assembly = base_builds_[{target.project, target.framework}];
    if (assembly.empty()) assembly = build_target(base, target, sides_.user_root, "").assembly;
    if (assembly.filename() != library.assembly.filename()) remove_from_base(library.assembly.filename(), suite);
    take_from_base({assembly.parent_path(), library.assembly.parent_path()},
                   list_files(assembly.parent_path().string()), suite);
  }

  // By a source generator of the repository's, or from a library's source files.
  bool is_compiled_from_changed_code(const Target& target, const Built& built) {
    Projects& projects = *sides_.trees.diff.projects;
    const Strings own = projects.files_of(target.project);
    const Strings& changed = revisions_.changed_files;
    const auto is_changed_link = [&](const fs::path& input) {
      const std::string name = projects.name_of(input);
      return !is_project_file(name) && std::ranges::count(changed, name) > 0 && std::ranges::count(own, name) == 0;
    };
    const auto is_changed_generator = [&](const fs::path& path) {
      return projects.is_touched_with_references(projects.name_of(path), changed);
    };
    return std::ranges::any_of(built.inputs, is_changed_link) ||
           std::ranges::any_of(projects.facts_of(target.project).analyzers, is_changed_generator);
  }

  // The change's benchmarks, put into the copy of the base. They then get its signatures, constants and generated code.
  std::optional<fs::path> compile_in_base(const Target& target) {
    const SourceTree& base = sides_.trees.base;
    const SourceTree& diff = sides_.trees.diff;
    if (shares_its_folder(target.project, diff) || shares_its_folder(target.project, base)) return std::nullopt;
    Strings files = diff.projects->files_of(target.project);
    for (const fs::path& input : diff.projects->facts_of(target.project).sources) {
      const bool is_data = !is_one_of(input.extension().string(), {".cs", ".fs", ".vb"});
      if (is_data && is_file(input.string()) && path_within(input, diff.root))
        files.push_back(diff.projects->name_of(input));
    }
    for (const std::string& file : base.projects->files_of(target.project)) remove_file((base.root / file).string());
    for (const std::string& file : files) copy_making_folders(base.root / file, diff.root / file);
    try {
      return build_target(base, target, sides_.user_root, "").assembly;
    } catch (const ProgramError&) {
      return std::nullopt;
    }
  }

  const Revisions& revisions_;
  const Parallel& parallel_;
  FrameworkChoice choice_;
  SideTrees& sides_;
  Strings& notices_;
  std::map<std::pair<std::string, std::string>, fs::path> base_builds_;  // by project and framework
};

}  // namespace

// Beside the build's own folder, since benchmarks look for their data from there upward. Each side may write files.
Both<fs::path> copy_for_each_side(const fs::path& assembly) {
  const fs::path built = assembly.parent_path();
  const Strings files = list_files(built.string());
  return for_both([&](Side side) {
    const fs::path folder = built.parent_path() / fmt::format("jitgate-{}-{}", assembly.stem().string(), name_of(side));
    remove_tree(folder);
    for (const std::string& file : files) copy_making_folders(folder / file, built / file);
    return folder / assembly.filename();
  });
}

Strings choose_benchmark_projects(const Strings& named, const fs::path& user_root, Projects& projects) {
  Strings chosen;
  for (const std::string& path : named) {
    const std::optional<fs::path> inside = path_within(path, user_root);
    if (!inside || !fs::exists(projects.msbuild().root / *inside))
      fail("{}: no such project in the repository; check --benchmarks, or `project` under [measure] in jitgate.toml",
           path);
    const std::string place = inside->generic_string();
    Strings found = is_project_file(place) ? Strings{place} : projects.benchmark_projects();
    std::erase_if(found, [&](const std::string& name) {
      return name != place && place != "." && !name.starts_with(place + "/");
    });
    if (found.empty())
      fail("{}: holds no project that uses BenchmarkDotNet; name a project file with --benchmarks", path);
    std::ranges::copy_if(found, std::back_inserter(chosen),
                         [&](const std::string& name) { return std::ranges::count(chosen, name) == 0; });
  }
  if (named.empty()) chosen = projects.benchmark_projects();
  if (chosen.empty())
    fail("{}: has no project that uses BenchmarkDotNet, so there is nothing to time; name one with --benchmarks",
         user_root.string());
  return chosen;
}

BuiltSuites build_suites(const Strings& named, const WorkspaceRequest& request, SideTrees& sides) {
  BuiltSuites built;
  const Strings projects = choose_benchmark_projects(named, sides.user_root, *sides.benchmarks_tree().projects);
  SuiteBuilder builder(request, sides, built.notices);
  for (const std::string& project : projects) {
    if (std::optional<Suite> suite = builder.build(project)) built.suites.push_back(std::move(*suite));
  }
  if (built.suites.empty())
    fail("{}: is only for the .NET Framework; give it a target framework of .NET 8 or later", projects[0]);
  return built;
}

BorrowedFiles files_of_benchmarks(const Strings& named, const fs::path& user_root, const SourceTree& tree) {
  BorrowedFiles found = {tree.root};
  for (const std::string& project : choose_benchmark_projects(named, user_root, *tree.projects)) {
    if (shares_its_folder(project, tree)) continue;
    found.folders.push_back(fs::path(project).parent_path().generic_string());
    std::ranges::move(tree.projects->files_of(project), std::back_inserter(found.files));
  }
  return found;
}

std::string hint_of_benchmarks(const SideTrees& sides) {
  const Projects* const projects = sides.trees.diff.projects.get();
  const Strings found = projects == nullptr ? Strings{} : projects->likely_benchmark_projects();
  if (found.empty()) return "";
  return fmt::format("Nothing was timed. --measure runs those of the benchmarks in {} that reach this change.",
                     found[0]);
}

}  // namespace jitgate
