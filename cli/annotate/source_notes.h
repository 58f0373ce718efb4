// Gives the instructions of the JIT's listing their statements, and its calls their reasons.
#pragma once

#include <unordered_map>

#include "cli/annotate/compilations.h"
#include "normalize/model/code.h"

namespace jitgate {

// One of the methods that an instruction is part of: the compiled one, or one that was inlined.
struct SourceFrame {
  uint32_t inlinee = 0;  // in Compilation::inlinees
  Text name;             // dotted
  Text assembly;
  const Statement* statement = nullptr;
};

class SourceAnnotator {
 public:
  // The listing is that of the process that made the compilations, and still has its methods in their order.
  const std::deque<Compilation>& add_process(const Listing& listing, std::deque<Compilation> compilations);

  // What host/SourceLines.cs wrote about that assembly. This keeps views into it.
  void read_statements(const std::string& assembly, Text statements);

  // Null if the events lack it.
  const Compilation* compilation_of(const Method& method) const;

  // The place of the method's first statement, or nothing.
  Text place_of(const Method& method) const;

  // Of an instruction that has its offset, from the compiled method inward.
  std::vector<SourceFrame> frames_at(const Compilation& compilation, const Instruction& instruction) const;

  // The code is the method's. Where inlinees are known, an instruction gets the innermost statement that there is.
  void add_statements(const Method& method, Code& code) const;
  // The code is the method's or its twin's, and its calls have their names.
  void add_refusals(const Method& method, Code& code) const;

 private:
  // Here a statement's `first` is an IL offset.
  const SourceNotes* il_statements_of(Text assembly, uint64_t token) const;
  void add_statements_of_inlinees(const Compilation& compilation, Code& code) const;

  std::deque<std::deque<Compilation>> processes_;
  std::unordered_map<const char*, const Compilation*> by_body_;
  std::map<std::string, std::unordered_map<uint64_t, SourceNotes>, std::less<>> by_assembly_and_token_;
};

// Copies the names of callees from another listing of the same method, if its calls are in the same order.
void name_calls_from(const Code& named, Code& code);

}  // namespace jitgate
