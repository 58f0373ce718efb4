// One process of bench_host/, which lists, opens and runs the benchmarks of one side.
#pragma once

#include "cli/io/conversation.h"
#include "engine/measure/launch.h"

namespace jitgate {

// How to find a case again in another process.
struct CaseAddress {
  std::string class_id;
  std::string method;
  std::string index;
  std::string count;
  std::string name;
};

struct ListedCase {
  CaseAddress address;
  std::string problem;            // why its method's cases could not be made; completes "It"
  std::vector<Environment> jobs;  // the settings of each
};

struct SliceReport {
  Slice slice;
  double elapsed = 0;  // nanoseconds, with the setup and cleanup of iterations
  double compiled_methods = 0;
  int core = 0;
};

// What the user's code did in place of answering.
struct BenchFailure {
  enum class Kind : uint8_t { threw, crashed, timed_out };

  Kind kind = Kind::threw;
  std::string text;  // completes "It", as in "throws FormatException: ..."

  // The code calls something that this side's libraries do not have.
  bool is_missing_api() const;
};

// Each request is sent by one function and its answer taken by another, so that two processes can work at once.
// After a failure, requests do nothing and answers are empty.
class BenchProcess {
 public:
  explicit BenchProcess(const Command& command);

  Strings list_classes(Clock::time_point deadline);
  std::vector<ListedCase> list_cases(const std::string& class_id, Clock::time_point deadline);

  // From now until the process ends.
  void start_sampling(const std::string& file, Clock::time_point deadline);

  void begin_open(const CaseAddress& address);
  // Returns the operations that one call stands for.
  double end_open(Clock::time_point deadline);

  void begin_run(double calls);
  SliceReport end_run(Clock::time_point deadline);

  void begin_close();
  void end_close(Clock::time_point deadline);

  // False unless it ended cleanly, which is when the JIT's output is whole.
  bool exit(Clock::time_point deadline);

  const std::optional<BenchFailure>& failure() const { return failure_; }
  const ProcessTree& tree() const { return conversation_.tree(); }

 private:
  void ask(Text request);
  std::string as_thrown(Text exception) const;
  // The lines of the answer, split into their fields. The last is the one that starts with `ok`.
  std::vector<Strings> answer(Clock::time_point deadline);

  Conversation conversation_;
  std::string folder_;
  size_t most_megabytes_;
  std::optional<BenchFailure> failure_;
};

}  // namespace jitgate
