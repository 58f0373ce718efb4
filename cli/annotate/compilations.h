// What the runtime's events say about each method that the JIT compiled.
#pragma once

#include <deque>
#include <set>

#include "cli/io/process.h"

namespace jitgate {

// The code from `native_offset` on is that of this IL offset, which is negative for a prolog or an epilog.
struct Boundary {
  int32_t native_offset = 0;
  int32_t il_offset = 0;
  uint32_t inlinee = 0;  // whose IL that is, in Compilation::inlinees
};

// A method whose code is part of a compilation. The first is the compiled method itself.
struct Inlinee {
  uint64_t handle = 0;
  uint32_t parent = 0;
  std::string name;      // dotted
  std::string assembly;  // empty, like the token, if the process never compiled it by itself
  uint64_t token = 0;
};

struct FailedInline {
  std::string callee;  // its dotted name
  Text signature;      // as the trace has it
  std::string reason;
  std::string caller;  // the dotted name of the method or inlinee that makes the call; only with Traced::inlinees

  std::vector<std::string> parameters() const;
};

struct Compilation {
  uint64_t handle = 0;
  std::string name;      // dotted
  std::string assembly;  // its path
  uint64_t token = 0;
  uint64_t address = 0;
  int64_t code_bytes = 0;
  bool is_optimised = true;
  std::vector<Boundary> boundaries;  // by native offset
  std::vector<FailedInline> failed;
  std::vector<std::string> foreign_inlinees;
  std::vector<uint64_t> inline_candidates;  // hashes of their dotted names, inlined or not; only with Traced::inlining
  // Only with Traced::inlinees. The other boundaries give inlined code to the statement that called it.
  std::vector<Inlinee> inlinees;
  std::vector<Boundary> boundaries_in_inlinees;
};

using NameSet = std::set<std::string, std::less<>>;

// The settings that make a process write the trace. `{pid}` in the path stands for its number.
enum class Traced : uint8_t { maps, inlining, both, inlinees };
Environment tracing_settings(const fs::path& trace, Traced traced);

// They keep views into the trace, and come in the order in which each thread finished them. `foreign` holds the dotted
// names of the inlinees that are to be kept.
std::deque<Compilation> read_compilations(Text trace, const NameSet& foreign, Traced traced = Traced::both);

// Gives them the maps that cross_jit/adapter.cpp wrote, and leaves out those that the other JIT did not compile.
void take_cross_maps(Text maps, std::deque<Compilation>& compilations);

}  // namespace jitgate
