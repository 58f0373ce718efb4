// Without Linux's /proc, there are no CPU features and no memory limit, and orphans are left running.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>
#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>
#include <clocale>
#include <csignal>

#include "cli/io/files.h"
#include "cli/io/open_file.h"
#include "cli/io/system.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// The start of a file in /proc. A thread may end at any moment, and its files are then empty.
std::string read_if_running(const std::string& path) {
  std::array<char, 128> text{};
  const OpenFile file(path, UV_FS_O_RDONLY);
  const int count = file.is_open() ? read_some(file.number(), text.data(), text.size()) : 0;
  return {text.data(), static_cast<size_t>(std::max(count, 0))};
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  std::error_code error;
  for (fs::directory_iterator it("/proc", error), end; !error && it != end; it.increment(error)) {
    const auto process = parse_decimal(it->path().filename().string());
    // Only this process's own children can be waited for.
    if (siginfo_t state{};
        process && waitid(P_PID, static_cast<id_t>(*process), &state, WEXITED | WNOHANG | WNOWAIT) == 0)
      children.push_back(static_cast<pid_t>(*process));
  }
  return children;
}

// Those from before the first that this process started, such as the `tee` of a shell's `> >(tee log)`.
const std::vector<pid_t>& inherited_children() {
  static const std::vector<pid_t> children = own_children();
  return children;
}

}  // namespace

const Conventions& this_system() {
#ifdef __APPLE__
  constexpr bool is_apple = true;
#else
  constexpr bool is_apple = false;
#endif
  static const Conventions conventions = {.runtime_system = is_apple ? "osx" : "linux",
                                          .list_separator = ':',
                                          .program_suffix = "",
                                          .library_prefix = "lib",
                                          .library_suffix = is_apple ? ".dylib" : ".so",
                                          .variables_ignore_case = false,
                                          .paths_ignore_case = is_apple,
                                          .temporary_folder_variables = {"TMPDIR"}};
  return conventions;
}

std::vector<std::string> start_program(int count, const char* const* words) {
  // libarchive gives an entry's name in the locale's encoding.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
  // libuv aborts if it is given the number of a closed stream. Opened the wrong way round, that still fails when used.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  return {words, words + count};
}

std::string with_slashes(Text path) { return std::string(path); }
fs::path absolute_path(const fs::path& path) { return path.is_absolute() ? path : fs::current_path() / path; }
std::string long_form(const std::string& path) { return path; }
bool names_a_stream(Text path) { return starts_with_any(path, {"/dev/std", "/dev/fd/", "/proc/self/fd/"}); }

fs::path user_cache_folder() {
  if (const std::string folder = environment_value("XDG_CACHE_HOME"); !folder.empty()) return folder;
  const std::string home = environment_value("HOME");
  if (home.empty()) fail("HOME is not set, so there is no cache folder; set JITGATE_CACHE");
  return fs::path(home) / ".cache";
}

const char* map_file(int file, size_t offset, size_t size) {
  const void* const address = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, static_cast<off_t>(offset));
  return address == MAP_FAILED ? nullptr : static_cast<const char*>(address);
}

void unmap_file(const char* address, size_t size) { munmap(const_cast<char*>(address), size); }

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::string cpu_features() {
  const std::string info = read_start("/proc/cpuinfo", 16384);
  return std::string(trim(before(after(after(info, contains(info, "\nflags") ? "\nflags" : "\nFeatures"), ":"), "\n")));
}

void catch_signals(void (*on_stop)(int signal), void (*on_lost_page)(const void* address)) {
  struct sigaction action{};
  action.sa_handler = on_stop;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
  // A closed pipe and a full quota then come back as errors of `write`.
  action.sa_handler = SIG_IGN;
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaction(number, &action, nullptr);
  static const auto lost_page_handler = on_lost_page;
  action.sa_sigaction = [](int /*number*/, siginfo_t* info, void* /*context*/) { lost_page_handler(info->si_addr); };
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

void end_by_signal(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

unsigned prepare_for_child() {
  inherited_children();
#ifdef __linux__
  // Orphans then become this process's children, where `end_orphans` finds them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  // The child then leads a process group of its own.
  return UV_PROCESS_DETACHED;
}

ProcessTree::ProcessTree(int child) : child_(child) {}

void ProcessTree::kill() const { ::kill(-child_, SIGKILL); }

size_t ProcessTree::resident_bytes() const {
  const std::string sizes = read_if_running(fmt::format("/proc/{}/statm", child_));
  const uint64_t pages = parse_decimal(first_token(after(sizes, " "))).value_or(0);
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

std::optional<double> ProcessTree::queued_nanoseconds() const {
  // The time on a processor, the time in its queue, and the number of turns. A kernel that does not count gives zeros.
  const std::string figures = read_if_running(fmt::format("/proc/{}/schedstat", child_));
  return figures.starts_with("0 0 0") ? std::nullopt : parse_real(first_token(after(figures, " ")));
}

bool ProcessTree::has_thread_named(Text start) const {
  std::error_code error;
  for (fs::directory_iterator it(fmt::format("/proc/{}/task", child_), error), end; !error && it != end;
       it.increment(error)) {
    if (read_if_running((it->path() / "comm").string()).starts_with(start)) return true;
  }
  return false;
}

void ProcessTree::pin_to([[maybe_unused]] int core) const {
#ifdef __linux__
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  sched_setaffinity(child_, sizeof cores, &cores);
#endif
}

void end_orphans() {
  for (bool found = true; std::exchange(found, false);) {
    for (const pid_t process : own_children()) {
      if (std::ranges::count(inherited_children(), process) > 0) continue;
      kill(process, SIGKILL);
      waitpid(process, nullptr, 0);
      found = true;
    }
  }
}

}  // namespace jitgate
