// Samples the process that loads it: about a thousand times a second, it suspends each thread that has been running.
// Code for Windows has no chain of frame pointers, and its unwinder takes locks that the suspended thread may hold. So
// the words on the stack are recorded, and the reader picks the return addresses from among them.
#include <windows.h>
// These two need the one above.
#include <psapi.h>
#include <tlhelp32.h>

#include <cstdio>
#include <cwchar>

#include "cli/dotnet/sampler/record.h"

namespace {

constexpr int most_threads = 512;
constexpr int rounds_between_looks = 50;
constexpr int longest_path = 32768;

HANDLE sample_file;
wchar_t modules_path[longest_path];

struct Thread {
  DWORD id;
  HANDLE handle;
  uint64_t work_at_last_sample;
};
Thread threads[most_threads];
int thread_count;

HANDLE open_for_appending(const wchar_t* path) {
  return CreateFileW(path, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                     OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
}

// A number that grows while the thread runs: by one for a tenth of a millisecond or so, which is more than waking up
// and waiting again takes. Where no cycles are counted, as under Wine, it grows at each tick of the clock.
uint64_t work_of(HANDLE thread) {
  constexpr uint64_t cycles_of_step = 300'000;
  if (ULONG64 cycles = 0; QueryThreadCycleTime(thread, &cycles) != FALSE && cycles > 0) return cycles / cycles_of_step;
  FILETIME unused;
  FILETIME in_user_mode = {};
  GetThreadTimes(thread, &unused, &unused, &unused, &in_user_mode);
  return uint64_t{in_user_mode.dwHighDateTime} << 32 | in_user_mode.dwLowDateTime;
}

void follow_threads() {
  for (int index = thread_count - 1; index >= 0; --index) {
    if (WaitForSingleObject(threads[index].handle, 0) != WAIT_OBJECT_0) continue;
    CloseHandle(threads[index].handle);
    threads[index] = threads[--thread_count];
  }
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 entry = {.dwSize = sizeof entry};
  for (BOOL has_one = Thread32First(snapshot, &entry); has_one != FALSE; has_one = Thread32Next(snapshot, &entry)) {
    if (entry.th32OwnerProcessID != GetCurrentProcessId() || entry.th32ThreadID == GetCurrentThreadId()) continue;
    int index = 0;
    while (index < thread_count && threads[index].id != entry.th32ThreadID) ++index;
    if (index < thread_count || thread_count == most_threads) continue;
    constexpr DWORD access = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION | SYNCHRONIZE;
    if (HANDLE handle = OpenThread(access, FALSE, entry.th32ThreadID))
      threads[thread_count++] = {entry.th32ThreadID, handle, work_of(handle)};
  }
  CloseHandle(snapshot);
}

void list_modules_if_new() {
  constexpr size_t most_modules = 2048;
  static HMODULE modules[most_modules];
  static DWORD listed_bytes;
  DWORD bytes = 0;
  if (K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes) == FALSE || bytes == listed_bytes)
    return;
  listed_bytes = bytes;
  HANDLE file = open_for_appending(modules_path);
  for (size_t index = 0; index < bytes / sizeof(HMODULE) && index < most_modules; ++index) {
    MODULEINFO place = {};
    char name[MAX_PATH] = {};
    K32GetModuleInformation(GetCurrentProcess(), modules[index], &place, sizeof place);
    K32GetModuleBaseNameA(GetCurrentProcess(), modules[index], name, sizeof name - 1);
    const auto start = reinterpret_cast<unsigned long long>(place.lpBaseOfDll);
    char line[2 * MAX_PATH];
    const int length = snprintf(line, sizeof line, "%llx %llx %s\n", start, start + place.SizeOfImage, name);
    DWORD written = 0;
    WriteFile(file, line, static_cast<DWORD>(length), &written, nullptr);
  }
  CloseHandle(file);
}

uint64_t nanoseconds_now() {
  LARGE_INTEGER ticks;
  LARGE_INTEGER ticks_a_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&ticks_a_second);
  return static_cast<uint64_t>(1e9 * static_cast<double>(ticks.QuadPart) /
                               static_cast<double>(ticks_a_second.QuadPart));
}

// Nothing that is called while the thread stands still may take a lock.
void take_sample(HANDLE thread) {
  constexpr uint64_t lowest_code = 0x10000;
  constexpr uint64_t near_the_stack = uint64_t{1} << 20;
  static uint64_t stack[512];
  CONTEXT context = {};
  context.ContextFlags = CONTEXT_CONTROL;
  if (SuspendThread(thread) == static_cast<DWORD>(-1)) return;
  const bool has_context = GetThreadContext(thread, &context) != FALSE;
  size_t words = has_context ? sizeof stack / sizeof stack[0] : 0;
  const void* const top = reinterpret_cast<const void*>(context.Rsp);  // NOLINT(performance-no-int-to-ptr)
  while (words > 0 && ReadProcessMemory(GetCurrentProcess(), top, stack, words * sizeof stack[0], nullptr) == FALSE)
    words /= 2;
  ResumeThread(thread);
  if (!has_context) return;
  jitgate::SampleRecord record;
  record.header = {.nanoseconds = nanoseconds_now(), .instruction = context.Rip};
  for (size_t index = 0; index < words && record.header.stack_words < jitgate::most_addresses_in_sample; ++index) {
    if (stack[index] >= lowest_code && stack[index] - context.Rsp >= near_the_stack)
      record.addresses[record.header.stack_words++] = stack[index];
  }
  DWORD written = 0;
  WriteFile(sample_file, &record, record.bytes(), &written, nullptr);
}

DWORD WINAPI watch(void* /*nothing*/) {
  constexpr DWORD high_resolution = 2;  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION; an ordinary timer takes 15.6 ms
  constexpr LARGE_INTEGER in_a_millisecond = {.QuadPart = -10'000};
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS);
  for (int round = 0; timer != nullptr; round = (round + 1) % rounds_between_looks) {
    if (round == 0) follow_threads();
    if (round == 0) list_modules_if_new();
    SetWaitableTimer(timer, &in_a_millisecond, 0, nullptr, nullptr, FALSE);
    WaitForSingleObject(timer, INFINITE);
    for (int index = 0; index < thread_count; ++index) {
      Thread& thread = threads[index];
      if (work_of(thread.handle) == thread.work_at_last_sample) continue;
      take_sample(thread.handle);
      thread.work_at_last_sample = work_of(thread.handle);
    }
  }
  return 0;
}

}  // namespace

// If nothing can be had, the file stays empty.
extern "C" __declspec(dllexport) void start_sampling(const wchar_t* path) {
  sample_file = open_for_appending(path);
  swprintf(modules_path, longest_path, L"%ls.modules", path);
  if (sample_file == INVALID_HANDLE_VALUE) return;
  // It has to get a processor while the program keeps them all busy.
  if (HANDLE watcher = CreateThread(nullptr, 0, watch, nullptr, 0, nullptr))
    SetThreadPriority(watcher, THREAD_PRIORITY_HIGHEST);
}
