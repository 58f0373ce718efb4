// Which of the methods that the JIT compiles for a suite's diff side have changed.
#pragma once

#include "cli/measure/suites.h"

namespace jitgate {

class ChangedCode {
 public:
  // By the IL in the suite's two folders, and by the machine code that was compared.
  ChangedCode(const Suite& suite, const Comparison& comparison, const fs::path& source_root, TemporaryFolder& scratch);

  bool empty() const { return by_il_.empty() && by_code_.empty(); }

  // A changed file whose use cannot be seen, such as a native library; empty if there is none.
  const std::string& opaque_file() const { return opaque_file_; }

  // A changed constant or default that the benchmarks' source names, where the base had to get the change's value of
  // it. Empty if there is none.
  const std::string& constant_without_base() const { return constant_without_base_; }

  bool may_reach_anything() const { return !opaque_file_.empty() || !constant_without_base_.empty(); }

  // Those among the lines of a JitDisasmSummary, the edited ones first.
  std::vector<ReachedMethod> among(Text summary, const std::string& scope) const;

 private:
  void read_changes(Text changes, const Suite& suite);

  std::map<std::pair<std::string, uint64_t>, ReachedMethod> by_il_;            // by dotted name and size of the IL
  std::multimap<std::pair<std::string, std::string>, ReachedMethod> by_code_;  // by scope and overload
  std::string opaque_file_;
  std::string constant_without_base_;
};

}  // namespace jitgate
