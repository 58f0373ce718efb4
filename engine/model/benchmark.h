// What the stopwatch says of one benchmark case, as plain data.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/both.h"
#include "engine/model/sampled_stacks.h"
#include "normalize/support/text.h"

namespace jitgate {

enum class BenchmarkResult : uint8_t { slower, faster, same, unsure, not_reached, not_measured };

constexpr std::array<Text, 6> benchmark_result_names = {"slower", "faster",      "same",
                                                        "unsure", "not-reached", "not-measured"};
constexpr Text name_of(BenchmarkResult result) { return benchmark_result_names[static_cast<size_t>(result)]; }

struct MeasuredTime {
  double ratio = 1;  // the diff's time over the base's
  double low = 1;
  double high = 1;
  Both<double> nanoseconds = {};  // for each operation
  bool is_wall_time = false;      // otherwise CPU time
  std::vector<double> launches;   // the ratio in each
};

// Only a change that held in every launch is one.
enum class AllocationChange : uint8_t { none, first, grew, shrank };

struct MeasuredAllocation {
  Both<double> bytes = {};  // for each operation
  AllocationChange change = AllocationChange::none;
};

// A changed method that a benchmark or its setup entered.
struct ReachedMethod {
  std::string name;
  bool is_edited = false;  // its own IL changed; otherwise only what it inlines or uses
  std::string source;      // `file:line` of the first edited statement, or else of the method
  std::string statement;
};

// A loop, a method's other code or a callee, and its part of an operation's time.
struct TimeSpent {
  std::string what;    // "the loop in `Stats.Dot`", "`List.Contains`"
  std::string place;   // "at Stats.cs:41", "called at Graph.cs:52", or empty
  std::string method;  // dotted: the user's own, which has the loop or makes the call; empty for the runtime's threads
  std::string source;  // `file:line`
  std::string statement;
  std::string listed_method;  // the one that has most of its instructions; empty if none is listed
  Both<double> nanoseconds = {};
  bool is_beyond_noise = false;  // the difference between the sides, for so many samples
  bool is_call = false;          // the time is a callee's; not kept in a report

  double gain() const { return nanoseconds.diff - nanoseconds.base; }
};

struct BenchmarkProfile {
  Both<int64_t> samples = {};
  double on_instructions = 0;                         // percent of the samples in the JIT's code, on the lower side
  std::vector<TimeSpent> parts;                       // from the largest gain of time to the largest loss
  std::shared_ptr<const Both<SampledStacks>> stacks;  // null in a report that was read back
};

struct Benchmark {
  std::string name;
  std::string scope;  // its instruction-set level, and in a merge its leg
  BenchmarkResult result = BenchmarkResult::not_measured;
  std::string why;
  bool breaks_with_change = false;  // it throws, crashes or hangs, and not on the base
  double threshold = 1;             // the ratio from which it is slower
  std::optional<MeasuredTime> time;
  std::optional<MeasuredAllocation> allocated;
  std::vector<ReachedMethod> reaches;
  std::optional<BenchmarkProfile> profile;
  std::string why_no_profile;  // of one that should have had it

  // With its scope, if it has one. It is also the scope of its sampled code.
  std::string title() const { return scope.empty() ? name : name + " at " + scope; }
};

struct Shard {
  size_t index = 1;  // counted from 1
  size_t count = 1;
  std::string whole;  // the same in the shards that split one set of benchmarks on one kind of machine
};

struct Measurement {
  std::vector<Benchmark> benchmarks;
  Shard shard;
  bool has_base = true;                          // otherwise there was one thing to time, which stands for both sides
  std::vector<std::string> untimed_hot_methods;  // changed, and reached by no benchmark that was timed
};

// `Ns.Class.Method` of `Ns.Class.Method(Size: 16)`.
Text without_parameters(Text benchmark);

// As BenchmarkDotNet's --filter does: in any case, with or without the parameters. The namespace may be left out too.
bool matches_benchmark(const std::vector<std::string>& patterns, Text benchmark);

}  // namespace jitgate
