// A Listing is an index of one run: views into bytes that the caller owns. Nothing is decoded until it is needed.
#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <map>
#include <string>
#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

struct Format;

enum class Arch : uint8_t { unknown, x64, x86, arm64 };

// In rising order of preference, where a run holds several bodies of one method.
enum class Tier : uint8_t {
  tier0,
  instrumented_tier0,
  min_opts,
  ready_to_run,
  instrumented_tier1,
  osr,
  unknown,
  full_opts,
  tier1
};

enum class Role : uint8_t { managed, stub, native, harness };

// What the methods of one file, or of one part of it, have in common.
struct Origin {
  std::string path;           // for messages
  std::string key;            // the file's place in its folder, or a job: tells same-named methods apart
  std::string scope;          // a benchmark or instruction-set level: methods never pair across scopes
  std::string source;         // the format that first held the code; canonical text passes it on
  std::string system;         // the operating system, where the listing names it
  std::string isa;            // the instruction-set level, likewise
  std::string runtime;        // the runtime's version, likewise
  std::string runtime_build;  // equal only for the same released runtime with the same settings; empty if not known
  std::string job;            // BenchmarkDotNet's heading
  const Format* format = nullptr;
  Arch arch = Arch::unknown;
  bool complete = false;        // lists every compiled method, unless the file was cut between two
  bool compiled_ahead = false;  // compiled without running, so without the inlining of dynamic PGO
  uint8_t recorder = 1;         // the version of what made such a run; see earlier_recordings.h
  double run_samples = 0;
  double nanoseconds = 0;  // that an operation took, where this is the whole profile of a benchmark that was timed

  // Whether a method that it lacks does not exist. A run that was only watched may not have reached it.
  bool is_whole() const { return complete && compiled_ahead; }
};

struct Method {
  Text name;  // without the tier; empty for a snippet
  Text body;
  Text damage;  // why the method cannot be read, if that shows without decoding it
  Text place;   // perf's file for the code, or `file:line` in the source (see `has_source`)
  // The class library's methods that it got in their version for another architecture; sorted, with blanks between.
  Text foreign_code;
  uint64_t il_hash = 0;
  uint32_t overload = 0;  // a hash of the signature of the source method that it is from, if that has namesakes
  uint32_t origin = 0;
  int32_t code_bytes = -1;
  float perf_score = -1;
  float share = -1;   // percent of the run
  float samples = 0;  // 0 where the count has to be inferred
  Tier tier = Tier::unknown;
  Role role = Role::managed;
  bool sampled = false;
  bool has_source = false;
  bool may_inline = false;  // small enough for dynamic PGO to inline
  bool aggressive_inlining = false;
  bool is_public = false;           // other assemblies can call it; false where that is not known
  bool setup_only = false;          // by the IL, only constructors, ToString and throw helpers reach it
  bool is_delegate_target = false;  // by the IL, its address is taken
  bool in_class_library = false;    // of the shared framework, in a run of the user's program
  bool profiled = false;            // its blocks were laid out by the counts of a real run
  bool open_ended = false;          // nothing in the file marks its end
  bool excerpt = false;             // someone chose what to show, so it can start and end anywhere
  bool restarts = false;            // the format itself shows that another run starts with it
};

// What `record` learns from a method's metadata, and a listing's header adds, by the words that canonical text uses.
constexpr auto method_traits = std::to_array<std::pair<Text, bool Method::*>>({
    {"may-inline", &Method::may_inline},
    {"aggressive-inlining", &Method::aggressive_inlining},
    {"public", &Method::is_public},
    {"setup-only", &Method::setup_only},
    {"delegate-target", &Method::is_delegate_target},
    {"class-library", &Method::in_class_library},
    {"profiled", &Method::profiled},
});

// Part of an input that gave no method, though it should have.
struct Gap {
  std::string path;
  std::string reason;
  bool is_whole_file = false;  // it is empty
};

struct Listing {
  std::string label;
  std::vector<Origin> origins;
  std::vector<Method> methods;
  std::vector<Method> context;  // callees from other assemblies, which are neither counted nor judged
  std::vector<std::string> notices;
  std::vector<Gap> gaps;
  std::forward_list<std::string> owned;  // text that was rewritten while reading

  Listing() = default;
  Listing(Listing&&) = default;
  Listing& operator=(Listing&&) = default;
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() = default;

  Text keep(std::string text) { return owned.emplace_front(std::move(text)); }
  bool is_context(const Method& method) const {
    return !context.empty() && std::less_equal<>()(context.data(), &method) &&
           std::less_equal<>()(&method, &context.back());
  }
  const Origin& origin_of(const Method& method) const { return origins[method.origin]; }
  Method& add_method(Text name, Text body);
  void append(Listing other);
};

Text arch_name(Arch arch);
Arch arch_named(Text name);
Text tier_name(Tier tier);

// Takes the JIT's spelling or perf's.
std::optional<Tier> tier_named(Text name);

constexpr bool is_optimised(Tier tier) { return tier >= Tier::osr || tier == Tier::ready_to_run; }
inline bool gates(const Method& method) { return method.role == Role::managed && is_optimised(method.tier); }
Text role_name(Role role);

// The architecture of each scope that shows one. Fails if a scope has two.
std::map<Text, Arch> archs_of(const Listing& listing);
bool has_arch(const Listing& listing, Arch arch);

// How many instruction-set levels it holds, each of which has all its methods again. At least 1.
ptrdiff_t level_count(const Listing& listing);

}  // namespace jitgate
