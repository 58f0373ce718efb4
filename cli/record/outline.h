// What an assembly defines and what each part depends on, as host/Outline.cs reads it from the IL.
#pragma once

#include "cli/annotate/compilations.h"
#include "cli/dotnet/msbuild.h"

namespace jitgate {

// The overloads of one dotted name, which are compiled together or not at all.
struct MethodGroup {
  enum class Call : uint8_t { direct, through_slot, constrained, address };

  std::vector<uint64_t> tokens;
  uint64_t form = 0;   // of their IL and declarations
  uint64_t lines = 0;  // of their statements and where those stand
  std::string type;    // as the metadata spells it
  bool has_code = false;
  bool is_virtual = false;
  bool is_instance = false;
  bool calls_delegate = false;  // or hands one to the class library
  NameSet used_types;
  std::set<std::pair<Call, std::string>> calls;  // by dotted name
};

struct TypeOutline {
  uint64_t form = 0;
  uint64_t dispatch = 0;  // of its base type, interfaces and virtual methods
  bool is_struct = false;
  Strings embedded_types;  // its base type, and the structs that it holds
};

struct Outline {
  std::map<std::string, MethodGroup, std::less<>> groups;
  std::map<std::string, TypeOutline, std::less<>> types;
  size_t method_count = 0;
  bool has_unnamed_data = false;  // constant bytes, whose change no form shows

  // False for native code, precompiled code and a file that is no assembly.
  bool is_readable() const { return !types.empty(); }
};

// Each assembly is read once. May be called from several threads.
class Outlines {
 public:
  explicit Outlines(TemporaryFolder& scratch) : scratch_(scratch) {}

  std::vector<const Outline*> of_all(const std::vector<Built>& assemblies, const fs::path& source_root);
  const Outline& of(const Built& built, const fs::path& source_root) { return *of_all({built}, source_root)[0]; }

 private:
  TemporaryFolder& scratch_;
  std::mutex mutex_;
  std::map<fs::path, Outline> by_assembly_;
};

}  // namespace jitgate
