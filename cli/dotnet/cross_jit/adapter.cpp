// The runtime loads this as its second JIT, and it passes each method on to the JIT that JITGATE_CROSS_JIT names. That
// JIT's code is only listed: the runtime compiles the method again, and tells nobody of the first try. So this:
// - writes each method's IL-to-native map to JITGATE_CROSS_MAPS: its handle, then pairs of a native and an IL offset;
// - with JITGATE_CROSS_DIRECT_CALLS, makes calls direct, since arm64's listing names no other callee;
// - with JITGATE_CROSS_AVX512, tells an x64 JIT that the CPU has AVX-512;
// - lets DOTNET_CrossX stand in for the setting DOTNET_X, so that the two JITs can have different ones.
// It uses only the C library, since the runtime's C++ library may be older than the one that built it.
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cli/dotnet/cross_jit/loader.h"

namespace {

// The runtime's interfaces, as tables of functions. They are declared in src/coreclr/inc of dotnet/runtime.
struct Object {
  void* const* functions;

  template <class Result, class... Arguments>
  Result call(int slot, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Object*, Arguments...)>(functions[slot])(this, arguments...);
  }
};

// ICorJitInfo differs between major versions, each of which has an identifier. A slot is a method's position in
// icorjitinfoimpl_generated.h. Under any other identifier, none of the first three is done.
struct InfoLayout {
  uint64_t start_of_identifier;
  int set_boundaries;
  int get_function_entry_point;
  int get_jit_flags;
  // The bits of corinfoinstructionset.h that a Sapphire Rapids has under the level's settings, without that for the
  // size of Vector<T>, on which the JIT has to agree with the runtime.
  uint64_t avx512_sets[2];
};
constexpr InfoLayout layouts[] = {
    {0x4a5dd5504bceb905, 98, 123, 169, {0xffbffff1ffb1fffe, 0x1}},    // .NET 8
    {0x4c6f9a34d6218a78, 102, 128, 173, {0xfdffff83ffb1fffe, 0x1f}},  // .NET 9
    {0x43219e197a8cbc56, 104, 130, 175, {0x0000193f800f38fe, 0}},     // .NET 10
    {0x4481af1f0d18a7df, 104, 136, 183, {0x00000c9f800e9c7e, 0}},     // .NET 11
};
constexpr int skipped = static_cast<int>(0x80000004);  // CORJIT_SKIPPED
constexpr int most_info_slots = 256;                   // with those that the runtime's own class adds
constexpr int slots_before_table = 2;                  // the object's offset and its type
constexpr int compile_slot = 0;                        // of ICorJitCompiler
constexpr int identifier_slot = 2;
constexpr int compiler_slots = 4;
constexpr int number_setting_slot = 2;  // of ICorJitHost
constexpr int text_setting_slot = 3;

struct Boundary {
  uint32_t native_offset;
  int32_t il_offset;
  uint32_t kind;
};

struct EntryPoint {
  static constexpr int32_t direct = 0;
  static constexpr int32_t through_cell = 1;

  int32_t access;
  void* address;
};

struct JitFlags {
  uint64_t options;
  uint64_t instruction_sets[2];
};

Object* runtime_host;
Object* cross_compiler;
const InfoLayout* layout;
FILE* maps;
void* const* runtime_info_functions;
void* watched_info_table[slots_before_table + most_info_slots];

template <class Function>
void* as_slot(Function* function) {
  return reinterpret_cast<void*>(function);
}

void set_boundaries(Object* info, void* method, uint32_t count, Boundary* boundaries) {
  flockfile(maps);
  fprintf(maps, "%" PRIuPTR, reinterpret_cast<uintptr_t>(method));
  for (uint32_t i = 0; i < count; ++i) fprintf(maps, " %u %d", boundaries[i].native_offset, boundaries[i].il_offset);
  fputc('\n', maps);
  funlockfile(maps);
  reinterpret_cast<decltype(&set_boundaries)>(runtime_info_functions[layout->set_boundaries])(info, method, count,
                                                                                              boundaries);
}

void get_direct_entry_point(Object* info, void* method, EntryPoint* entry, int flags) {
  reinterpret_cast<decltype(&get_direct_entry_point)>(runtime_info_functions[layout->get_function_entry_point])(
      info, method, entry, flags);
  if (entry->access == EntryPoint::through_cell) entry->access = EntryPoint::direct;
}

uint32_t get_flags_with_avx512(Object* info, JitFlags* flags, uint32_t size) {
  const uint32_t written = reinterpret_cast<decltype(&get_flags_with_avx512)>(
      runtime_info_functions[layout->get_jit_flags])(info, flags, size);
  flags->instruction_sets[0] |= layout->avx512_sets[0];
  flags->instruction_sets[1] |= layout->avx512_sets[1];
  return written;
}

// The first method is compiled before the process has a second managed thread.
void make_watched_table(const Object& info) {
  runtime_info_functions = info.functions;
  memcpy(static_cast<void*>(watched_info_table), static_cast<const void*>(info.functions - slots_before_table),
         sizeof watched_info_table);
  void** const table = watched_info_table + slots_before_table;
  if (maps != nullptr) table[layout->set_boundaries] = as_slot(set_boundaries);
  if (getenv("JITGATE_CROSS_DIRECT_CALLS") != nullptr)
    table[layout->get_function_entry_point] = as_slot(get_direct_entry_point);
  if (getenv("JITGATE_CROSS_AVX512") != nullptr) table[layout->get_jit_flags] = as_slot(get_flags_with_avx512);
}

int compile(Object* /*adapter*/, Object* info, void* method, unsigned flags, void* code, uint32_t* size) {
  if (layout != nullptr && runtime_info_functions == nullptr) make_watched_table(*info);
  void* const* const own_functions = info->functions;
  if (own_functions == runtime_info_functions) info->functions = watched_info_table + slots_before_table;
  *size = 0;
  cross_compiler->call<int>(compile_slot, info, method, flags, code, size);
  // The thunk of an async method has no map, but has the name of its body, which would be taken for it. The handle
  // comes first in CORINFO_METHOD_INFO.
  if (*size != 0 && maps != nullptr) fprintf(maps, "%" PRIuPTR "\n", *static_cast<const uintptr_t*>(method));
  info->functions = own_functions;
  return skipped;
}

// The methods that are passed on as they are have at most two arguments, all of them words.
template <Object** target, int slot>
uintptr_t pass_on(Object* /*adapter*/, uintptr_t first, uintptr_t second) {
  return (*target)->call<uintptr_t>(slot, first, second);
}

// Names are UTF-16 up to .NET 9, and UTF-8 from 10.
struct CrossName {
  static constexpr size_t longest = 120;
  alignas(char16_t) char bytes[2 * (longest + 1)] = {};

  explicit CrossName(const char* name) {
    const size_t step = name[1] == 0 ? 2 : 1;
    size_t length = 0;
    for (const char* letter = "Cross"; *letter != 0; ++letter) bytes[step * length++] = *letter;
    for (; *name != 0 && length < longest; name += step) bytes[step * length++] = *name;
  }
};

int number_setting(Object* /*adapter*/, const char* name, int by_default) {
  const int shared = runtime_host->call<int>(number_setting_slot, name, by_default);
  return runtime_host->call<int>(number_setting_slot, static_cast<const char*>(CrossName(name).bytes), shared);
}

const void* text_setting(Object* /*adapter*/, const char* name) {
  const void* const own =
      runtime_host->call<const void*>(text_setting_slot, static_cast<const char*>(CrossName(name).bytes));
  return own != nullptr ? own : runtime_host->call<const void*>(text_setting_slot, name);
}

void* host_functions[7];
void* compiler_functions[compiler_slots];
Object host_adapter = {host_functions};
Object compiler_adapter = {compiler_functions};

void fill_adapters() {
  void* const of_host[] = {as_slot(pass_on<&runtime_host, 0>),
                           as_slot(pass_on<&runtime_host, 1>),
                           as_slot(number_setting),
                           as_slot(text_setting),
                           as_slot(pass_on<&runtime_host, 4>),
                           as_slot(pass_on<&runtime_host, 5>),
                           as_slot(pass_on<&runtime_host, 6>)};
  void* const of_compiler[] = {as_slot(compile), as_slot(pass_on<&cross_compiler, 1>),
                               as_slot(pass_on<&cross_compiler, 2>), as_slot(pass_on<&cross_compiler, 3>)};
  memcpy(static_cast<void*>(host_functions), static_cast<const void*>(of_host), sizeof host_functions);
  memcpy(static_cast<void*>(compiler_functions), static_cast<const void*>(of_compiler), sizeof compiler_functions);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the runtime looks for these names.
JITGATE_EXPORT void jitStartup(void* host) {
  void* const library = load_library_named_by("JITGATE_CROSS_JIT");
  if (library == nullptr) {
    fprintf(stderr, "The JIT for the other target does not load: ");
    print_why_it_did_not_load();
    _Exit(1);
  }
  runtime_host = static_cast<Object*>(host);
  fill_adapters();
  reinterpret_cast<void (*)(Object*)>(find_function(library, "jitStartup"))(&host_adapter);
  cross_compiler = reinterpret_cast<Object* (*)()>(find_function(library, "getJit"))();

  uint64_t identifier[2] = {};
  cross_compiler->call<void>(identifier_slot, static_cast<uint64_t*>(identifier));
  for (const InfoLayout& known : layouts) {
    if (known.start_of_identifier == identifier[0]) layout = &known;
  }
  maps = create_file_named_by("JITGATE_CROSS_MAPS");
}

JITGATE_EXPORT void* getJit() { return &compiler_adapter; }
// NOLINTEND(readability-identifier-naming)
