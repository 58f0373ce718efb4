// Child processes. None outlives its owner, whatever ends it.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "cli/io/files.h"
#include "cli/io/temporary_folder.h"

namespace jitgate {

using Environment = std::map<std::string, std::string>;

struct Command {
  std::vector<std::string> words;  // passed as they are, never through a shell
  std::string folder;
  Environment environment;  // added to this process's; an empty value removes the variable
  double timeout_seconds = 600;
  size_t most_megabytes = 0;            // that the process itself may hold in memory; 0 for no limit
  std::function<void()> while_running;  // called ten times a second
  std::string input;
};

struct Finished {
  int status = 0;  // 128 and up for a signal
  bool timed_out = false;
  bool grew_too_large = false;
  std::string output;
  std::string errors;

  bool ok() const { return status == 0 && !timed_out; }
};

// An error whose details are the end of a program's output.
struct ProgramError : std::runtime_error {
  ProgramError(const std::string& message, std::string last_lines)
      : std::runtime_error(message), tail(std::move(last_lines)) {}
  std::string tail;
};

Finished run_process(const Command& command);

// Returns the standard output. `what` names the step in the error, such as "Lib.csproj: the build".
std::string run_checked(const Command& command, const std::string& what);
void require_success(const Command& command, const Finished& finished, const std::string& what);
[[noreturn]] void fail_with_output(const Finished& finished, const std::string& message);

// As NAME=VALUE.
Strings inherited_variables();

// The runtime's settings in this process's environment, which children inherit.
std::string inherited_settings();

// Empty if it is not on PATH.
std::string find_program(const std::string& name);

// Ends the processes that a build or a program left running, such as a compiler server.
struct NoOrphans {
  NoOrphans() = default;
  NoOrphans(const NoOrphans&) = delete;
  NoOrphans& operator=(const NoOrphans&) = delete;
  ~NoOrphans() { end_orphans(); }
};

}  // namespace jitgate
