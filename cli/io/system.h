// What differs between systems and is not in libuv. system_posix.cpp and system_windows.cpp each have all of it.
#pragma once

#include <filesystem>
#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

namespace fs = std::filesystem;

using Strings = std::vector<std::string>;

struct Conventions {
  Text runtime_system;  // as in .NET's runtime identifiers: linux, win or osx
  char list_separator;  // of PATH and its like
  Text program_suffix;
  Text library_prefix;
  Text library_suffix;
  bool variables_ignore_case;
  bool paths_ignore_case;  // as its usual file system has it
  std::vector<const char*> temporary_folder_variables;

  bool is_linux() const { return runtime_system == "linux"; }
  std::string library_file(Text name) const { return std::string(library_prefix).append(name).append(library_suffix); }
};

const Conventions& this_system();

constexpr Text machine_architecture() {
#if defined(__aarch64__) || defined(_M_ARM64)
  return "arm64";
#else
  return "x64";
#endif
}

// Prepares the standard streams and the console, and returns the program's name and arguments in UTF-8.
std::vector<std::string> start_program(int count, const char* const* words);

// Reports spell a path in this way on every system. Where a backslash can be part of a name, it stays.
std::string with_slashes(Text path);
fs::path absolute_path(const fs::path& path);

// For libuv's calls. Most Windows machines take a path of more than 260 characters only in a special form.
std::string long_form(const std::string& path);

// Such as /dev/stdout or NUL, whatever that leads to.
bool names_a_stream(Text path);

// Where programs keep what can be made again. Fails if the user has no such folder.
fs::path user_cache_folder();

// Read-only, and valid after the file is closed. Null if it cannot be mapped.
const char* map_file(int file, size_t offset, size_t size);
void unmap_file(const char* address, size_t size);

// 0 if standard output is no terminal.
size_t terminal_columns();

// The processor's instruction-set features, by the names that Linux gives them.
std::string cpu_features();

// The handlers may interrupt anything. `on_lost_page` gets the address of a read from a mapped file that has shrunk.
void catch_signals(void (*on_stop)(int signal), void (*on_lost_page)(const void* address));

// With the status that tells the parent so.
void end_by_signal(int signal);

// To be called before each child is started. Returns the flags for libuv that its ProcessTree needs.
unsigned prepare_for_child();

// A child that has just been started, with all that it starts.
class ProcessTree {
 public:
  explicit ProcessTree(int child);

  void kill() const;

  // Of the child alone.
  size_t resident_bytes() const;
  // How long its first thread has been ready to run while others had the processor. Nothing if the system does not say.
  std::optional<double> queued_nanoseconds() const;
  bool has_thread_named(Text start) const;

  // Keeps the child's first thread, or on Windows all of them, on one core, if the system allows that.
  void pin_to(int core) const;

 private:
  int child_;
  [[maybe_unused]] void* job_ = nullptr;  // on Windows
};

// Kills whatever the children left running.
void end_orphans();

}  // namespace jitgate
