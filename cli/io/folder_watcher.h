// Waits for files to be saved.
#pragma once

#include <memory>
#include <set>

#include "cli/io/system.h"

namespace jitgate {

class FolderWatcher {
 public:
  FolderWatcher();
  FolderWatcher(const FolderWatcher&) = delete;
  FolderWatcher& operator=(const FolderWatcher&) = delete;
  ~FolderWatcher();

  // Without the folders in it. One that is watched already is watched anew, since it may have been replaced.
  void add(const fs::path& folder);

  // The files and folders that changed since the last call, once there is one. Throws on a signal.
  std::set<fs::path> wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jitgate
