// What lies at each address of a sampled process: an instruction that the JIT listed, or other code.
#pragma once

#include "cli/annotate/watching.h"
#include "engine/flow/analysis.h"
#include "engine/model/sampled_stacks.h"

namespace jitgate {

// The runtime's libraries come without symbols, so the collector cannot be told from its other work.
constexpr Text runtime_and_collector = "the runtime and its collector";

// One compilation of a method.
struct JittedBody {
  struct Loop {
    uint32_t owner = 0;  // the inlinee that it was written in
    const Statement* head = nullptr;
  };

  const Compilation& compilation;
  const Method* method = nullptr;  // null if it is not listed, as unoptimised code is not
  std::unique_ptr<Analysis> analysis;
  std::vector<Loop> loops;
};

struct CodePlace {
  const JittedBody* body = nullptr;  // null outside the JIT's code
  int32_t offset = 0;
  int instruction = -1;   // -1 without a listing
  bool is_exact = false;  // the address is where that instruction starts
};

class CodeMap {
 public:
  // `modules` is the sampler's list.
  CodeMap(const WatchedCode& code, const SourceAnnotator& annotator, Text modules);

  CodePlace place_of(uint64_t address);

  // The call that returns to that address. It has no instruction if the address does not follow a listed call.
  CodePlace call_before(uint64_t return_address);

  // The compiled method first, then those that were inlined at that place.
  std::vector<StackFrame> frames_at(const CodePlace& place) const;

  // For an address outside the JIT's code.
  StackFrame frame_outside_jit(uint64_t address) const;

  // For a call that led there. Such code has no names, and without a frame it also hides the method that called it.
  StackFrame frame_of_callee(const std::string& callee) const;

  CodeOwner owner_of(Text method, Text assembly) const;

 private:
  struct Module {
    uint64_t end = 0;
    Text name;
  };

  void analyse(JittedBody& body);

  const Listing& listing_;
  const SourceAnnotator& annotator_;
  std::map<uint64_t, JittedBody> bodies_;  // by their first addresses, like the modules
  std::map<uint64_t, Module> modules_;
  std::map<Text, Text> assemblies_;  // by the names of their compiled methods
  fs::path runtime_folder_;
  Analyser analyser_;
};

// The name of the method that a call's place names, dotted; or its helper's. Empty if it names none.
std::string callee_at(const CodePlace& call);

}  // namespace jitgate
