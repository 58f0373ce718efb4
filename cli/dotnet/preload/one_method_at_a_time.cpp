// Loaded into a recorded command on Windows, by host/StartupHook.cs. The JIT prints a method in thousands of pieces and
// takes no lock, so two threads write into each other. Windows has no way to give it another stream, as
// whole_methods.cpp does, so this makes the threads take turns at compiling.
#include <windows.h>

#include <cstring>

namespace {

// ICorJitCompiler is declared in src/coreclr/inc/corjit.h of dotnet/runtime, and compileMethod is its first function.
struct Compiler {
  void** functions;
};
using CompileMethod = int (*)(Compiler*, void* info, void* method, unsigned flags, void* code, void* size);
constexpr int compiler_slots = 4;
constexpr int slots_before_table = 1;  // the object's type

void* own_table[slots_before_table + compiler_slots];
CompileMethod compile_method;

SRWLOCK guard = SRWLOCK_INIT;
CONDITION_VARIABLE turn_ended = CONDITION_VARIABLE_INIT;
DWORD compiling_thread;

// False if the thread has it already: loading a type can run managed code, so compilations nest.
bool take_turn() {
  // The other thread may have left the JIT by an exception, or be waiting for a lock that this one holds.
  constexpr DWORD longest_wait_ms = 2000;
  AcquireSRWLockExclusive(&guard);
  const bool is_nested = compiling_thread == GetCurrentThreadId();
  while (!is_nested && compiling_thread != 0) {
    const DWORD awaited = compiling_thread;
    const bool has_timed_out = SleepConditionVariableSRW(&turn_ended, &guard, longest_wait_ms, 0) == FALSE;
    if (has_timed_out && compiling_thread == awaited) break;
  }
  compiling_thread = GetCurrentThreadId();
  ReleaseSRWLockExclusive(&guard);
  return !is_nested;
}

void end_turn() {
  AcquireSRWLockExclusive(&guard);
  if (compiling_thread == GetCurrentThreadId()) compiling_thread = 0;
  ReleaseSRWLockExclusive(&guard);
  WakeAllConditionVariable(&turn_ended);
}

int compile_in_turn(Compiler* compiler, void* info, void* method, unsigned flags, void* code, void* size) {
  const bool is_outermost = take_turn();
  const int result = compile_method(compiler, info, method, flags, code, size);
  if (is_outermost) end_turn();
  return result;
}

}  // namespace

// A single-file program has the JIT linked in, and is left as it is.
extern "C" __declspec(dllexport) void make_threads_take_turns() {
  auto* const jit = GetModuleHandleW(L"clrjit.dll");
  void* const get_jit = jit == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(jit, "getJit"));
  if (get_jit == nullptr) return;
  Compiler* const compiler = reinterpret_cast<Compiler* (*)()>(get_jit)();
  memcpy(static_cast<void*>(own_table), static_cast<void*>(compiler->functions - slots_before_table), sizeof own_table);
  compile_method = reinterpret_cast<CompileMethod>(compiler->functions[0]);
  own_table[slots_before_table] = reinterpret_cast<void*>(compile_in_turn);
  compiler->functions = own_table + slots_before_table;
}
