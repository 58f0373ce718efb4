// What a running .NET process is told to write about its code, and how that is read.
#pragma once

#include "cli/annotate/source_notes.h"
#include "cli/io/files.h"

namespace jitgate {

// Puts a path first in one of the command's lists of paths, such as DOTNET_STARTUP_HOOKS.
void put_first_in(const std::string& variable, const fs::path& path, Command& command);

// Makes the JIT list its methods in that file, with their offsets. The caller says which, with DOTNET_JitDisasm.
void ask_for_listing(const fs::path& listing, Command& command);

// Empty where the process wrote none. `annotator` gets its compilations, and `store` the bytes that both point into.
struct WatchedCode {
  Listing listing;
  const std::deque<Compilation>& compilations;
};
WatchedCode read_watched_code(const std::string& listing_path, const std::string& trace_path, Traced traced,
                              ByteStore& store, SourceAnnotator& annotator);

// The statements in the PDBs of one side's assemblies, each read once.
class SourceFiles {
 public:
  SourceFiles(fs::path source_root, fs::path scratch)
      : source_root_(std::move(source_root)), scratch_(std::move(scratch)) {}

  // Of the assemblies of the listed methods, and of what those inlined. The annotator keeps views into this.
  void give_statements(const Listing& listing, SourceAnnotator& annotator);

 private:
  fs::path source_root_;
  fs::path scratch_;
  std::map<std::string, std::string> by_assembly_;
};

// A program needs its environment, and the JIT folds what a static constructor took from there. These are the numbers
// in the variables that the user did not pass.
std::set<int64_t> numbers_in_environment(const Environment& passed);

}  // namespace jitgate
