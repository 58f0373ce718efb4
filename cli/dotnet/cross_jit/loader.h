// What the adapter needs of the system. It runs inside the runtime's process, so it cannot use cli/io.
#pragma once

#include <cstdio>
#include <cstdlib>

#ifdef _WIN32
#include <windows.h>

#define JITGATE_EXPORT extern "C" __declspec(dllexport)

inline const wchar_t* wide_variable(const char* name) {
  wchar_t wide_name[64] = {};
  mbstowcs(wide_name, name, 63);
  return _wgetenv(wide_name);
}

inline void* load_library_named_by(const char* variable) {
  const wchar_t* const path = wide_variable(variable);
  return path == nullptr ? nullptr : LoadLibraryW(path);
}

inline void print_why_it_did_not_load() { fprintf(stderr, "error %lu of Windows\n", GetLastError()); }

inline void* find_function(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

inline FILE* create_file_named_by(const char* variable) {
  const wchar_t* const path = wide_variable(variable);
  return path == nullptr ? nullptr : _wfopen(path, L"wb");
}

inline void flockfile(FILE* file) { _lock_file(file); }
inline void funlockfile(FILE* file) { _unlock_file(file); }

#else
#include <dlfcn.h>

#define JITGATE_EXPORT extern "C"

inline void* load_library_named_by(const char* variable) {
  const char* const path = getenv(variable);
  return path == nullptr ? nullptr : dlopen(path, RTLD_NOW);
}

inline void print_why_it_did_not_load() {
  const char* const reason = dlerror();
  fprintf(stderr, "%s\n", reason == nullptr ? "none is named" : reason);
}

inline void* find_function(void* library, const char* name) { return dlsym(library, name); }

inline FILE* create_file_named_by(const char* variable) {
  const char* const path = getenv(variable);
  return path == nullptr ? nullptr : fopen(path, "w");
}
#endif
