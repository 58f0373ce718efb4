// Where a process was when it was sampled, as plain data.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace jitgate {

enum class CodeOwner : uint8_t { user, class_library, runtime, harness };

// A place in a method, which may have been inlined, or in code that the JIT did not make.
struct StackFrame {
  std::string method;  // dotted, or in words, such as "the JIT"
  CodeOwner owner = CodeOwner::user;
  bool is_inlined = false;
  bool is_in_own_loop = false;  // one of this method's, not of the code that it was inlined into
  std::string source;           // `file:line`
  std::string statement;
  std::string loop_source;  // of the head of that loop
  std::string loop_statement;
  std::string listed_method;  // the one in the listing that has the instruction; empty if there is none

  auto operator<=>(const StackFrame&) const = default;
};

struct SampledStack {
  std::vector<uint32_t> frames;  // the outermost first
  int64_t samples = 0;
};

struct SampledStacks {
  std::vector<StackFrame> frames;
  std::vector<SampledStack> stacks;
  int64_t samples = 0;
};

}  // namespace jitgate
