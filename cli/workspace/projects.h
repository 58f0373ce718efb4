// The projects of one source tree: which are its libraries, and which of them a change can reach.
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

  // Empty where the project plainly has only one.
  Strings frameworks_of(const std::string& project);

  // A project or an import that names something under `folder` by its absolute path.
  std::optional<std::string> find_mention_of(const fs::path& folder) const;

  // affected.cpp: false only if no changed file can be an input of its build.
  bool may_be_affected(const std::string& project, const Strings& changed);

  // Those with a changed file that is no document.
  Strings touched_by(const Strings& changed) const;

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

  struct Inputs {
    std::set<std::string> projects;
    std::set<std::string> files;
    std::set<std::string> folders;
    std::string text;  // of the projects and of all that they may import
  };
  void add_inputs(const std::string& project, Inputs& inputs);
  std::optional<std::string> project_folder_of(const std::string& file) const;

  MsBuild msbuild_;
  Strings files_;
  Strings projects_;
  Strings imports_;
  Parallel parallel_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, ProjectFacts> facts_;
};

}  // namespace jitgate
