#include <uv.h>  // includes windows.h, which the next three need
// clang-format off
#include <psapi.h>
#include <shellapi.h>
#include <tlhelp32.h>
// clang-format on
#include <fcntl.h>
#include <intrin.h>
#include <io.h>

#include <array>
#include <bit>
#include <csignal>
#include <mutex>

#include "cli/io/system.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// The console outlives this process, so it gets its settings back.
struct ConsoleSettings {
  UINT code_page = 0;
  std::vector<std::pair<HANDLE, DWORD>> modes;

  void use_utf8_and_colour() {
    code_page = GetConsoleOutputCP();
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
      if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0)
        modes.emplace_back(GetStdHandle(stream), mode);
    }
    if (!modes.empty()) SetConsoleOutputCP(CP_UTF8);
    for (const auto& [handle, mode] : modes) SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }

  void restore() const {
    if (!modes.empty()) SetConsoleOutputCP(code_page);
    for (const auto& [handle, mode] : modes) SetConsoleMode(handle, mode);
  }

  ~ConsoleSettings() { restore(); }
} console;

// Those that the JIT uses. Each is a bit of a register that the CPUID instruction fills for a leaf and a subleaf.
enum CpuidRegister : uint8_t { eax, ebx, ecx, edx };
struct CpuFeature {
  Text name;
  unsigned leaf;
  int subleaf;
  CpuidRegister where;
  int bit;
};
constexpr unsigned extended_leaves = 0x80000000;
constexpr CpuFeature known_features[] = {{"pni", 1, 0, ecx, 0},         {"pclmulqdq", 1, 0, ecx, 1},
                                         {"ssse3", 1, 0, ecx, 9},       {"fma", 1, 0, ecx, 12},
                                         {"sse4_1", 1, 0, ecx, 19},     {"sse4_2", 1, 0, ecx, 20},
                                         {"movbe", 1, 0, ecx, 22},      {"popcnt", 1, 0, ecx, 23},
                                         {"aes", 1, 0, ecx, 25},        {"avx", 1, 0, ecx, 28},
                                         {"bmi1", 7, 0, ebx, 3},        {"avx2", 7, 0, ebx, 5},
                                         {"bmi2", 7, 0, ebx, 8},        {"avx512f", 7, 0, ebx, 16},
                                         {"avx512dq", 7, 0, ebx, 17},   {"avx512ifma", 7, 0, ebx, 21},
                                         {"avx512cd", 7, 0, ebx, 28},   {"sha_ni", 7, 0, ebx, 29},
                                         {"avx512bw", 7, 0, ebx, 30},   {"avx512vl", 7, 0, ebx, 31},
                                         {"avx512vbmi", 7, 0, ecx, 1},  {"avx512_vbmi2", 7, 0, ecx, 6},
                                         {"gfni", 7, 0, ecx, 8},        {"vaes", 7, 0, ecx, 9},
                                         {"vpclmulqdq", 7, 0, ecx, 10}, {"avx512_vnni", 7, 0, ecx, 11},
                                         {"serialize", 7, 0, edx, 14},  {"avx_vnni", 7, 1, eax, 4},
                                         {"avx_ifma", 7, 1, eax, 23},   {"avx10", 7, 1, edx, 19},
                                         {"apx", 7, 1, edx, 21},        {"abm", extended_leaves + 1, 0, ecx, 5}};

unsigned cpuid(unsigned leaf, int subleaf, CpuidRegister where) {
  std::array<int, 4> registers{};
  __cpuidex(registers.data(), static_cast<int>(leaf), subleaf);
  return static_cast<unsigned>(registers[where]);
}

void (*stop_handler)(int signal);

// Runs on a thread of its own. When the console is closed, Windows ends the process as soon as this returns.
BOOL WINAPI on_console_event(DWORD event) {
  stop_handler(SIGINT);
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

// One for each child. Windows ends what is in them when their handles close, so also if this process is killed.
std::mutex jobs_mutex;
std::vector<HANDLE> jobs;

// A process holds its files until it is gone, which is some time after it was told to end.
void wait_until_empty(HANDLE job) {
  constexpr DWORD pause_milliseconds = 10;
  constexpr int most_pauses = 500;
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
  for (int pauses = 0; pauses < most_pauses; ++pauses) {
    if (QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr) == 0 ||
        counts.ActiveProcesses == 0)
      return;
    Sleep(pause_milliseconds);
  }
}

// MinGW's headers and import libraries lack GetThreadDescription.
std::string name_of_thread(DWORD thread_id) {
  using Describe = HRESULT(WINAPI*)(HANDLE, PWSTR*);
  static const auto describe =
      std::bit_cast<Describe>(GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "GetThreadDescription"));
  HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, thread_id);
  PWSTR description = nullptr;
  std::string name;
  if (thread != nullptr && describe != nullptr && SUCCEEDED(describe(thread, &description)))
    name = fs::path(description).string();
  LocalFree(description);
  CloseHandle(thread);
  return name;
}

}  // namespace

const Conventions& this_system() {
  static const Conventions conventions = {.runtime_system = "win",
                                          .list_separator = ';',
                                          .program_suffix = ".exe",
                                          .library_prefix = "",
                                          .library_suffix = ".dll",
                                          .variables_ignore_case = true,
                                          .paths_ignore_case = true,
                                          .temporary_folder_variables = {"TMP", "TEMP"}};
  return conventions;
}

std::vector<std::string> start_program(int /*count*/, const char* const* /*words*/) {
  for (FILE* stream : {stdin, stdout, stderr}) static_cast<void>(_setmode(_fileno(stream), _O_BINARY));
  console.use_utf8_and_colour();
  int count = 0;
  wchar_t** const wide_words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words(static_cast<size_t>(count));
  for (size_t index = 0; index < words.size(); ++index) words[index] = fs::path(wide_words[index]).string();
  LocalFree(static_cast<void*>(wide_words));
  return words;
}

std::string with_slashes(Text path) { return replace_all(path, "\\", "/"); }

// MinGW's fs::absolute takes \\server\share for a folder on the current drive.
fs::path absolute_path(const fs::path& path) {
  const wchar_t* const given = path.empty() ? L"." : path.c_str();
  std::wstring full(GetFullPathNameW(given, 0, nullptr, nullptr), 0);
  full.resize(GetFullPathNameW(given, static_cast<DWORD>(full.size()), full.data(), nullptr));
  return full.empty() ? path : fs::path(full);
}

std::string long_form(const std::string& path) {
  constexpr size_t longest_folder = MAX_PATH - 13;  // which leaves room for a name of 8 and 3 characters
  const std::string full = absolute_path(path).string();
  if (full.size() <= longest_folder || starts_with_any(full, {R"(\\?\)", R"(\\.\)"})) return path;
  const bool is_share = full.starts_with(R"(\\)");
  return is_share ? R"(\\?\UNC)" + full.substr(1) : R"(\\?\)" + full;
}

// Windows turns NUL and CON into paths of devices.
bool names_a_stream(Text path) { return absolute_path(path).native().starts_with(LR"(\\.\)"); }

fs::path user_cache_folder() {
  const std::string folder = environment_value("LOCALAPPDATA");
  if (folder.empty()) fail("LOCALAPPDATA is not set, so there is no cache folder; set JITGATE_CACHE");
  return folder;
}

const char* map_file(int file, size_t offset, size_t size) {
  HANDLE mapping = CreateFileMappingW(uv_get_osfhandle(file), nullptr, PAGE_READONLY, 0, 0, nullptr);
  if (mapping == nullptr) return nullptr;
  const void* const address =
      MapViewOfFile(mapping, FILE_MAP_READ, static_cast<DWORD>(offset >> 32), static_cast<DWORD>(offset), size);
  CloseHandle(mapping);
  return static_cast<const char*>(address);
}

void unmap_file(const char* address, size_t /*size*/) { UnmapViewOfFile(address); }

size_t terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen) == 0) return 0;
  return static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left) + 1;
}

std::string cpu_features() {
  std::vector<Text> names;
  for (const CpuFeature& feature : known_features) {
    const unsigned last_leaf = cpuid(feature.leaf & extended_leaves, 0, eax);
    if (feature.leaf <= last_leaf && (cpuid(feature.leaf, feature.subleaf, feature.where) >> feature.bit & 1) != 0)
      names.push_back(feature.name);
  }
  return joined(names, " ");
}

// No page gets lost, since Windows lets nobody shorten a file that is mapped.
void catch_signals(void (*on_stop)(int signal), void (* /*on_lost_page*/)(const void* address)) {
  stop_handler = on_stop;
  SetConsoleCtrlHandler(on_console_event, TRUE);
}

void end_by_signal(int /*signal*/) {
  console.restore();
  TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

unsigned prepare_for_child() { return 0; }

// libuv has a job too, but lets the children's children out of it.
ProcessTree::ProcessTree(int child) : child_(child), job_(CreateJobObjectW(nullptr, nullptr)) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job_, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  HANDLE process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(child));
  AssignProcessToJobObject(job_, process);
  CloseHandle(process);
  const std::lock_guard lock(jobs_mutex);
  jobs.push_back(job_);
}

void ProcessTree::kill() const {
  TerminateJobObject(job_, 1);
  // A sandbox may have kept the child out of the job.
  uv_kill(child_, SIGKILL);
}

size_t ProcessTree::resident_bytes() const {
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(child_));
  PROCESS_MEMORY_COUNTERS memory{};
  GetProcessMemoryInfo(process, &memory, sizeof memory);
  CloseHandle(process);
  return memory.WorkingSetSize;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the process on Linux
std::optional<double> ProcessTree::queued_nanoseconds() const { return std::nullopt; }

bool ProcessTree::has_thread_named(Text start) const {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 thread = {.dwSize = sizeof thread};
  bool found = false;
  for (BOOL more = Thread32First(snapshot, &thread); more != 0 && !found; more = Thread32Next(snapshot, &thread))
    found = thread.th32OwnerProcessID == static_cast<DWORD>(child_) &&
            name_of_thread(thread.th32ThreadID).starts_with(start);
  CloseHandle(snapshot);
  return found;
}

void ProcessTree::pin_to(int core) const {
  HANDLE process = OpenProcess(PROCESS_SET_INFORMATION, FALSE, static_cast<DWORD>(child_));
  SetProcessAffinityMask(process, DWORD_PTR{1} << core);
  CloseHandle(process);
}

void end_orphans() {
  const std::lock_guard lock(jobs_mutex);
  for (HANDLE job : jobs) TerminateJobObject(job, 1);
  for (HANDLE job : std::exchange(jobs, {})) {
    wait_until_empty(job);
    CloseHandle(job);
  }
}

}  // namespace jitgate
