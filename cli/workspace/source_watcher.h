// Waits for an edit that can change what some projects build.
#pragma once

#include "cli/io/folder_watcher.h"
#include "cli/workspace/targets.h"

namespace jitgate {

struct Edit {
  Strings files;                // relative to the root
  bool is_of_projects = false;  // and not only of source, so that they have to be read and restored again
};

class SourceWatcher {
 public:
  explicit SourceWatcher(Projects& projects) : projects_(projects) {}

  // With the projects that they refer to. Edits from now on are seen, also those during a build.
  void add(const std::vector<Target>& targets);
  Edit wait();

 private:
  void add_project(const std::string& project, const std::string& framework, std::set<std::string>& seen);
  void add_folder(const fs::path& folder);
  // Returns the files in it.
  std::set<fs::path> add_with_subfolders(const fs::path& folder);
  bool is_read_by_build(const fs::path& file) const;
  bool has_new_content(const fs::path& file);

  Projects& projects_;
  FolderWatcher watcher_;
  std::set<fs::path> folders_;
  std::set<fs::path> in_projects_;  // the folders whose new subfolders count
  std::set<fs::path> sources_;
  std::map<fs::path, uint64_t> contents_;
};

}  // namespace jitgate
