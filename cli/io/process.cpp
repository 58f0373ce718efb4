#include "cli/io/process.h"

#include <algorithm>
#include <chrono>

#include "cli/io/child.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string last_lines(Text text, int count) {
  text = trim_right(text);
  size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = line_start(text, start - 1);
  return text.empty() ? "" : std::string(text.substr(start)) + "\n";
}

OpenFile file_with(Text bytes) {
  OpenFile file = file_for_output();
  if (const int error = write_all(file.number(), bytes, 0); error < 0) fail_for_temporary_folder(error);
  return file;
}

}  // namespace

Finished run_process(const Command& command) {
  const DeferredSignals until_child_is_gone;
  throw_if_signalled();
  const OpenFile output = file_for_output();
  const OpenFile errors = file_for_output();
  const OpenFile input = file_with(command.input);
  Child child;
  child.start(command, {{stream_to(input), stream_to(output), stream_to(errors)}});
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(command.timeout_seconds);
  Finished finished;
  for (child.wait_briefly(); !child.status(); child.wait_briefly()) {
    finished.timed_out = std::chrono::steady_clock::now() > deadline;
    if (child.is_too_large()) finished.grew_too_large = true;
    if (finished.timed_out || finished.grew_too_large || signal_is_pending()) child.tree().kill();
    if (command.while_running) command.while_running();
  }
  throw_if_signalled();
  finished.status = *child.status();
  finished.output = written_to(output);
  finished.errors = written_to(errors);
  return finished;
}

void fail_with_output(const Finished& finished, const std::string& message) {
  constexpr int lines = 15;
  throw ProgramError(message, last_lines(finished.output, lines) + last_lines(finished.errors, lines));
}

void require_success(const Command& command, const Finished& finished, const std::string& what) {
  if (finished.grew_too_large)
    fail("{} was stopped at the limit of {} MiB of memory; raise --memory-limit", what, command.most_megabytes);
  if (finished.timed_out)
    fail_with_output(finished,
                     fmt::format("{} did not finish in {:g} s; raise --timeout", what, command.timeout_seconds));
  if (finished.status != 0)
    fail_with_output(finished, fmt::format("{} failed with exit status {}", what, finished.status));
}

std::string run_checked(const Command& command, const std::string& what) {
  Finished finished = run_process(command);
  require_success(command, finished, what);
  return std::move(finished.output);
}

Strings inherited_variables() { return merged_environment({}); }

std::string inherited_settings() {
  std::string settings;
  for (const std::string& entry : inherited_variables()) {
    if (starts_with_any(lower_case(entry), {"dotnet_", "complus_"})) settings.append(entry).append("\n");
  }
  return settings;
}

std::string find_program(const std::string& name) {
  constexpr int may_run = 1;  // X_OK
  const Conventions& system = this_system();
  const std::string file =
      lower_case(name).ends_with(system.program_suffix) ? name : name + std::string(system.program_suffix);
  const std::string path = environment_value("PATH");
  for (Text rest = path; !rest.empty();) {
    const Text folder = take_until(rest, system.list_separator);
    // Windows makes many an empty entry, which does not mean the working directory there.
    if (folder.empty()) continue;
    const std::string candidate = (fs::path(folder) / file).string();
    if (is_file(candidate) && FileCall(uv_fs_access, candidate, may_run).ok()) return absolute_path(candidate).string();
  }
  return "";
}

}  // namespace jitgate
