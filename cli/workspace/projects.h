// The projects of one source tree: which are its libraries, by what MSBuild knows of them, and how to build one.
#pragma once

#include <mutex>
#include <set>

#include "cli/dotnet/msbuild.h"
#include "normalize/support/parallel.h"

namespace jitgate {

bool is_project_file(Text name);
bool is_import_file(Text name);

// All names are relative to the root. Projects are evaluated when that is first needed.
class Projects {
 public:
  Projects(MsBuild msbuild, Strings files, Parallel parallel);

  const MsBuild& msbuild() const { return msbuild_; }
  const Strings& all() const { return projects_; }

  // Whether the only project at a place brings those that it refers to.
  enum class OnlyProject : uint8_t { alone, with_references };

  // `place` is a project, a solution or a folder, which may be `.`.
  Strings libraries_at(const std::string& place, OnlyProject only_project = OnlyProject::alone);

  // Those that `libraries_at` passed over because MSBuild could not read them.
  const std::map<std::string, ProgramError>& unreadable() const { return unreadable_; }

  // In the order of its solution. Not for two threads at once.
  Built build(const std::string& project, const std::string& framework);

  // Leaves MSBuild running between builds.
  void keep_warm() { msbuild_.keeps_server = true; }

  // After an edit of a project or an import. No facts that were returned before may be in use.
  void read_again();

  // Empty where the project plainly has only one.
  Strings frameworks_of(const std::string& project);

  // The text of all projects and imports, in lower case.
  std::string all_project_text() const;

  // A project or an import that names something under `folder` by its absolute path.
  std::optional<std::string> find_mention_of(const fs::path& folder) const;

  // touched.cpp: those with a changed file in their folder or, where they have been evaluated, among their sources.
  // A build can read anything, so this says whom a change is about, and never that another is unaffected.
  Strings touched_by(const Strings& changed) const;

  // The same for one project with all that it refers to, and what it may import.
  bool is_touched_with_references(const std::string& project, const Strings& changed);

  // Those under its folder that are not under another project's.
  Strings files_of(const std::string& project) const;

  // benchmark_projects.cpp: those that use BenchmarkDotNet. The first only reads their text, and so is quick.
  Strings likely_benchmark_projects() const;
  Strings benchmark_projects();

  const ProjectFacts& facts_of(const std::string& project, const std::string& framework = "");
  std::string name_of(const fs::path& path) const;

 private:
  std::string text_of(const std::string& name) const;
  Strings members_of(const Strings& solutions) const;
  Strings candidates_at(const std::string& place) const;
  Strings keep_libraries(const Strings& candidates);
  Strings keep_readable(Strings candidates);
  void build_prerequisites(const std::string& project);
  std::optional<std::string> project_folder_of(const std::string& file) const;

  MsBuild msbuild_;
  Strings files_;
  Strings projects_;
  Strings imports_;
  Parallel parallel_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, ProjectFacts> facts_;
  std::map<std::string, ProgramError> unreadable_;
  std::map<std::string, Strings> built_before_;
  std::set<std::string> prepared_;
  std::set<std::string> restored_;
  std::string last_built_;  // a project and its framework
};

}  // namespace jitgate
