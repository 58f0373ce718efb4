// Samples the process that loads it. Each thread gets a clock of its CPU time from perf_event_open, which an ordinary
// user may have for a process of their own, and that clock sends the thread a signal. Where the call is forbidden, as
// in most containers, the process's CPU timer sends the same signal, though only at the kernel's tick: 100 to 1,000
// times a second. It uses only the C library, since the runtime's C++ library may be older than the one that built it.
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "cli/dotnet/sampler/record.h"

namespace {

using jitgate::SampleRecord;

// About 4 kHz, and a prime, so that it does not keep step with a program's own timer.
constexpr uint64_t nanoseconds_between_samples = 249'989;
constexpr suseconds_t microseconds_of_timer = 1000;
constexpr useconds_t microseconds_between_looks = 20'000;
constexpr int looks_between_module_lists = 10;
constexpr int most_threads = 512;

int sample_file = -1;
int own_memory = -1;
char modules_path[PATH_MAX];
bool has_thread_clocks;

struct ThreadClock {
  pid_t thread;
  int file;
  bool was_seen;
};
ThreadClock clocks[most_threads];
int clock_count;

// Code without a frame pointer keeps anything in that register, so the kernel is asked to read each page first.
void add_callers(uint64_t frame, uint64_t stack_pointer, SampleRecord& record) {
  constexpr uint64_t page_bytes = 4096;
  constexpr uint64_t largest_frame = uint64_t{1} << 20;
  uint64_t readable_page = stack_pointer / page_bytes;
  uint64_t lowest = stack_pointer;
  jitgate::SampleHeader& header = record.header;
  while (frame >= lowest && frame - lowest < largest_frame && frame % sizeof frame == 0 &&
         header.stack_words + header.return_addresses < jitgate::most_addresses_in_sample) {
    uint64_t saved[2];  // the caller's frame pointer, and the return address
    if ((frame + sizeof saved - 1) / page_bytes == readable_page) {
      memcpy(saved, reinterpret_cast<const void*>(frame), sizeof saved);  // NOLINT(performance-no-int-to-ptr)
    } else if (pread(own_memory, saved, sizeof saved, static_cast<off_t>(frame)) != sizeof saved) {
      return;
    }
    readable_page = (frame + sizeof saved - 1) / page_bytes;
    record.addresses[header.stack_words + header.return_addresses++] = saved[1];
    lowest = frame + sizeof saved;
    frame = saved[0];
  }
}

void take_sample(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const int errno_of_program = errno;
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  SampleRecord record;
  record.header = {.nanoseconds = static_cast<uint64_t>(now.tv_sec * 1'000'000'000 + now.tv_nsec)};
#ifdef __aarch64__
  constexpr int frame_pointer = 29;
  constexpr int link_register = 30;
  record.header.instruction = registers.pc;
  record.addresses[record.header.stack_words++] = registers.regs[link_register];
  add_callers(registers.regs[frame_pointer], registers.sp, record);
#else
  const auto stack_pointer = static_cast<uint64_t>(registers.gregs[REG_RSP]);
  record.header.instruction = static_cast<uint64_t>(registers.gregs[REG_RIP]);
  // A method without a frame, or before it has made one, has pushed at most the six registers that it has to keep.
  record.header.stack_words = 7;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  memcpy(record.addresses, reinterpret_cast<const void*>(stack_pointer), record.header.stack_words * sizeof(uint64_t));
  add_callers(static_cast<uint64_t>(registers.gregs[REG_RBP]), stack_pointer, record);
#endif
  // On a full disk the profile just has fewer samples.
  [[maybe_unused]] const ssize_t written = write(sample_file, &record, record.bytes());
  errno = errno_of_program;
}

pid_t this_thread() { return static_cast<pid_t>(syscall(SYS_gettid)); }

bool add_clock(pid_t thread) {
  perf_event_attr wanted = {};
  wanted.size = sizeof wanted;
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.config = PERF_COUNT_SW_CPU_CLOCK;
  wanted.sample_period = nanoseconds_between_samples;
  wanted.exclude_kernel = wanted.exclude_hv = 1;
  if (clock_count == most_threads) return false;
  const auto file = static_cast<int>(syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (file < 0) return false;
  const f_owner_ex owner = {F_OWNER_TID, thread};
  fcntl(file, F_SETOWN_EX, &owner);
  fcntl(file, F_SETSIG, SIGPROF);
  fcntl(file, F_SETFL, O_ASYNC);
  clocks[clock_count++] = {thread, file, true};
  return true;
}

void follow_threads() {
  DIR* const folder = opendir("/proc/self/task");
  if (folder == nullptr) return;
  for (int index = 0; index < clock_count; ++index) clocks[index].was_seen = false;
  while (const dirent* const entry = readdir(folder)) {
    const auto thread = static_cast<pid_t>(strtol(entry->d_name, nullptr, 10));
    int index = 0;
    while (index < clock_count && clocks[index].thread != thread) ++index;
    if (index < clock_count) {
      clocks[index].was_seen = true;
    } else if (thread > 0 && thread != this_thread()) {
      add_clock(thread);
    }
  }
  closedir(folder);
  for (int index = clock_count - 1; index >= 0; --index) {
    if (clocks[index].was_seen) continue;
    close(clocks[index].file);
    clocks[index] = clocks[--clock_count];
  }
}

// A line is `7f2a1c000000-7f2a1c5d1000 r-xp 00000000 08:01 1234   /usr/lib/libc.so.6`.
void list_new_modules() {
  constexpr int most_modules = 4096;
  static uint64_t known_starts[most_modules];
  static int known;
  FILE* const maps = fopen("/proc/self/maps", "re");
  FILE* const modules = fopen(modules_path, "ae");
  char line[PATH_MAX + 128];
  while (maps != nullptr && modules != nullptr && known < most_modules && fgets(line, sizeof line, maps) != nullptr) {
    char* rest = nullptr;
    const uint64_t start = strtoull(line, &rest, 16);
    const uint64_t end = strtoull(rest + 1, &rest, 16);
    const char* const path = strchr(rest, '/');
    if (strncmp(rest, " r-xp", strlen(" r-xp")) != 0 || path == nullptr) continue;
    int index = 0;
    while (index < known && known_starts[index] != start) ++index;
    if (index < known) continue;
    known_starts[known++] = start;
    fprintf(modules, "%lx %lx %s", start, end, path);
  }
  if (maps != nullptr) fclose(maps);
  if (modules != nullptr) fclose(modules);
}

void* watch(void* /*nothing*/) {
  for (int looks = 0;; looks = (looks + 1) % looks_between_module_lists) {
    if (has_thread_clocks) follow_threads();
    if (looks == 0) list_new_modules();
    usleep(microseconds_between_looks);
  }
}

}  // namespace

// If nothing can be had, the file stays empty.
extern "C" void start_sampling(const char* path) {
  sample_file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  own_memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  snprintf(modules_path, sizeof modules_path, "%s.modules", path);
  struct sigaction action = {};
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  if (sample_file < 0 || sigaction(SIGPROF, &action, nullptr) != 0) return;
  has_thread_clocks = add_clock(this_thread());
  const itimerval timer = {{0, microseconds_of_timer}, {0, microseconds_of_timer}};
  if (!has_thread_clocks) setitimer(ITIMER_PROF, &timer, nullptr);
  pthread_t watcher;
  pthread_create(&watcher, nullptr, watch, nullptr);
}
