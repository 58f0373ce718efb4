#include "cli/io/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "cli/io/descriptor.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"
#include "normalize/support/limits.h"

namespace jitgate {
namespace {

std::vector<std::string> merged_environment(Environment wanted) {
  for (char** entry = environ; *entry != nullptr; ++entry)
    wanted.try_emplace(std::string(before(*entry, "=")), after(*entry, "="));
  std::vector<std::string> entries;
  for (const auto& [name, value] : wanted) {
    if (!value.empty()) entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// The child leads a process group of its own, so that all it starts can be ended with it.
pid_t spawn(const Command& command, int output, int errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::vector<std::string> words = command.words;
  std::vector<std::string> environment = merged_environment(command.environment);
  pid_t child = 0;
  errno = posix_spawnp(&child, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                       pointers_to(environment).data());
  const std::string reason = errno == 0 ? "" : system_reason();
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (!reason.empty()) fail("{}: cannot run it: {}; install it, or put it on PATH", words[0], reason);
  return child;
}

std::string written_to(const Descriptor& file) {
  constexpr off_t most = off_t{256} << 20;
  const off_t size = lseek(file.get(), 0, SEEK_END);
  std::string text(static_cast<size_t>(std::clamp<off_t>(size, 0, most)), '\0');
  const ssize_t count = pread(file.get(), text.data(), text.size(), size - static_cast<off_t>(text.size()));
  text.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  return text;
}

size_t resident_megabytes(pid_t process) {
  const std::string sizes = read_start(fmt::format("/proc/{}/statm", process), 100);
  const uint64_t pages = parse_decimal(first_token(after(sizes, " "))).value_or(0);
  return pages * static_cast<size_t>(getpagesize()) / limits::mebibyte;
}

std::string last_lines(Text text, int count) {
  text = trim_right(text);
  size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = line_start(text, start - 1);
  return text.empty() ? "" : std::string(text.substr(start)) + "\n";
}

}  // namespace

Finished run_process(const Command& command) {
  const DeferredSignals until_child_is_gone;
  throw_if_signalled();
  // Orphans then become this process's children, where `end_orphans` finds them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  const pid_t child = spawn(command, output.get(), errors.get());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(command.timeout_seconds);
  Finished finished;
  int status = 0;
  constexpr auto pause = std::chrono::milliseconds(2);
  constexpr int pauses_per_look = 50;
  for (int pauses = 1; waitpid(child, &status, WNOHANG) == 0; ++pauses) {
    finished.timed_out = std::chrono::steady_clock::now() > deadline;
    if (pauses % pauses_per_look == 0) {
      if (command.most_megabytes > 0 && resident_megabytes(child) > command.most_megabytes)
        finished.grew_too_large = true;
      if (command.while_running) command.while_running();
    }
    if (finished.timed_out || finished.grew_too_large || signal_is_pending()) kill(-child, SIGKILL);
    std::this_thread::sleep_for(pause);
  }
  throw_if_signalled();
  finished.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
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

std::string inherited_settings() {
  std::string settings;
  for (const std::string& entry : merged_environment({})) {
    if (starts_with_any(entry, {"DOTNET_", "COMPlus_"})) settings.append(entry).append("\n");
  }
  return settings;
}

std::string find_program(const std::string& name) {
  const std::string path = environment_value("PATH");
  for (Text rest = path; !rest.empty();) {
    std::string candidate = (fs::path(take_until(rest, ':')) / name).string();
    if (is_file(candidate) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return "";
}

void end_orphans() {
  for (bool found = true; std::exchange(found, false);) {
    std::error_code error;
    for (fs::directory_iterator it("/proc", error), end; !error && it != end; it.increment(error)) {
      const auto process = parse_decimal(it->path().filename().string());
      // Only this process's own children can be waited for.
      if (!process || waitpid(static_cast<pid_t>(*process), nullptr, WNOHANG) != 0) continue;
      kill(static_cast<pid_t>(*process), SIGKILL);
      waitpid(static_cast<pid_t>(*process), nullptr, 0);
      found = true;
    }
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = (parent / "jitgate-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr)
    fail("{}: cannot create a temporary folder in it: {}; set TMPDIR", parent.string(), system_reason());
  path_ = fs::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
}

fs::path TemporaryFolder::make(const std::string& name) {
  fs::path folder = path_ / fmt::format("{}{}", name, ++made_);
  fs::create_directories(folder);
  return folder;
}

std::string cpu_features() {
  const std::string info = read_start("/proc/cpuinfo", 16384);
  return std::string(trim(before(after(after(info, contains(info, "\nflags") ? "\nflags" : "\nFeatures"), ":"), "\n")));
}

}  // namespace jitgate
