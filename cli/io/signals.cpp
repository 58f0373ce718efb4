#include "cli/io/signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "cli/io/descriptor.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// Fixed storage, because a handler can neither allocate nor lock.
struct Slot {
  std::atomic<bool> taken = false;
  std::atomic<bool> ready = false;
  std::array<char, 4096> path{};
  uintptr_t start = 0;
  size_t size = 0;
};

std::array<Slot, 16> temporary_files;
std::array<Slot, 16> mappings;
std::atomic<int> deferrals = 0;
std::atomic<int> pending = 0;

int fill_slot(std::array<Slot, 16>& slots, const std::string& path, uintptr_t start, size_t size) {
  for (size_t i = 0; i < slots.size() && path.size() < slots[i].path.size(); ++i) {
    if (slots[i].taken.exchange(true)) continue;
    slots[i].path[path.copy(slots[i].path.data(), path.size())] = 0;
    slots[i].start = start;
    slots[i].size = size;
    slots[i].ready = true;
    return static_cast<int>(i);
  }
  return -1;
}

void remove_temporary_files() {
  for (const Slot& slot : temporary_files) {
    if (slot.ready) unlink(slot.path.data());
  }
}

void die_of(int number) {
  remove_temporary_files();
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void on_stop(int number) {
  pending = number;
  if (deferrals == 0) die_of(number);
}

void on_bus_error(int /*number*/, siginfo_t* info, void* /*context*/) {
  static std::atomic_flag reported;
  while (reported.test_and_set()) pause();
  remove_temporary_files();
  const char* path = "an input";
  for (const Slot& slot : mappings) {
    if (slot.ready && reinterpret_cast<uintptr_t>(info->si_addr) - slot.start < slot.size) path = slot.path.data();
  }
  for (const Text part :
       {"jitgate: ", path, ": the file changed while it was read; wait for the program that writes it\n"})
    write_all(STDERR_FILENO, part);
  _exit(2);
}

}  // namespace

void install_signal_handlers() {
  struct sigaction action{};
  action.sa_handler = on_stop;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
  // A closed pipe and a full quota then come back as errors of `write`.
  action.sa_handler = SIG_IGN;
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaction(number, &action, nullptr);
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

int remove_on_signal(const std::string& path) { return fill_slot(temporary_files, path, 0, 0); }

void keep_on_signal(int ticket) {
  if (ticket < 0) return;
  temporary_files[ticket].ready = false;
  temporary_files[ticket].taken = false;
}

void name_mapping(const void* address, size_t size, const std::string& path) {
  fill_slot(mappings, path, reinterpret_cast<uintptr_t>(address), size);
}

DeferredSignals::DeferredSignals() { ++deferrals; }
DeferredSignals::~DeferredSignals() { --deferrals; }

bool signal_is_pending() { return pending != 0; }

void throw_if_signalled() {
  if (signal_is_pending()) fail("interrupted");
}

void obey_pending_signal() {
  if (signal_is_pending()) die_of(pending);
}

}  // namespace jitgate
