// What a benchmark's samples add to its time: a cause, and the right to clear an estimate.
#include <algorithm>

#include "engine/gate/measured.h"
#include "engine/gate/policy_file.h"
#include "engine/gate/verdict.h"
#include "engine/measure/time_spent.h"
#include "engine/report/reports.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

using Stack = std::pair<std::vector<StackFrame>, int64_t>;

SampledStacks stacks_of(const std::vector<Stack>& stacks) {
  SampledStacks profile;
  for (const auto& [frames, samples] : stacks) {
    SampledStack& stack = profile.stacks.emplace_back(SampledStack{.samples = samples});
    profile.samples += samples;
    for (const StackFrame& frame : frames) {
      stack.frames.push_back(static_cast<uint32_t>(profile.frames.size()));
      profile.frames.push_back(frame);
    }
  }
  return profile;
}

StackFrame in_loop(int line, const std::string& head = "foreach (int x in all)",
                   const std::string& method = "Lib.Demo.Run") {
  return {.method = method,
          .is_in_own_loop = true,
          .source = fmt::format("Demo.cs:{}", line + 1),
          .loop_source = fmt::format("Demo.cs:{}", line),
          .loop_statement = head};
}

StackFrame of_library(const std::string& method, bool is_inlined) {
  return {.method = method, .owner = CodeOwner::class_library, .is_inlined = is_inlined};
}

Benchmark sampled(BenchmarkResult result, double ratio, const std::vector<Stack>& base,
                  const std::vector<Stack>& diff) {
  const auto stacks =
      std::make_shared<const Both<SampledStacks>>(Both<SampledStacks>{stacks_of(base), stacks_of(diff)});
  const MeasuredTime time = {
      .ratio = ratio, .low = ratio * 0.97, .high = ratio * 1.03, .nanoseconds = {100, 100 * ratio}};
  return {.name = "B.Run",
          .result = result,
          .threshold = 1.1,
          .time = time,
          .allocated = MeasuredAllocation{},
          .reaches = {{"Lib.Demo:Run(int)", true, "Demo.cs:8", "sum += x / y;"}},
          .profile = BenchmarkProfile{.parts = divide_time(*stacks, time.nanoseconds), .stacks = stacks}};
}

// Canonical text of a loop whose head is line 7 and whose work is line 8. `origin` and `samples` make it a profile.
std::string loop_listing(Text work, Text origin = "", Text samples = "") {
  return fmt::format(
      "; jitgate listing 1\n; origin: jit\n; arch: x64\n{0}; method: Lib.Demo:Run(int)\n; tier: Tier1\n{1}"
      "; line: Demo.cs:5 | int sum = 0;\n xor eax, eax\n; line: Demo.cs:8 | {2}\n {3} L1: mov ecx, [rdi]\n {3} {2}\n"
      "; line: Demo.cs:7 | foreach (int x in all)\n add rdi, 4\n dec esi\n jne L1\n ret\n; end\n; end of listing\n",
      origin, samples.empty() ? "" : "; share: 100\n; samples: 2000\n", work, samples);
}

Outcome judged_with_samples(const Benchmark& benchmark, Text work, Text origin = "", Text policy = "") {
  const Text samples = origin.empty() ? "" : "50.00";
  const Listing base = listing_of(loop_listing("add eax, ecx", origin, samples), "base");
  const Listing diff = listing_of(loop_listing(work, origin, samples), "diff");
  const Options options = {.policy = parse_policy(policy, "jitgate.toml")};
  Comparison comparison = compare(base, diff, options);
  judge_measurement(comparison, {{benchmark}}, options.policy);
  decide(comparison.outcome, options.policy);
  return comparison.outcome;
}

TEST_CASE("the cause of a slower benchmark is the callee that gained the time, by the name that the source calls") {
  const std::vector<StackFrame> searching = {in_loop(7), of_library("System.Collections.Generic.List.Contains", true),
                                             of_library("System.SpanHelpers.IndexOf", false)};
  const Benchmark benchmark =
      sampled(BenchmarkResult::slower, 5, {{{in_loop(7)}, 1000}}, {{{in_loop(7)}, 200}, {searching, 800}});
  const Finding finding = judged_with_samples(benchmark, "add eax, ecx").findings.at(0);
  CHECK(finding.reason.starts_with("Cause: `List.Contains` 0 -> 400 ns, called at Demo.cs:8. It runs the edited"));
  CHECK(finding.source == "Demo.cs:8");
}

TEST_CASE("a loop keeps its time when its lines move, and an inlined accessor is part of it") {
  const std::vector<Stack> base = {{{in_loop(7)}, 500}, {{in_loop(12, "while (left > 0)")}, 500}};
  const std::vector<Stack> diff = {{{in_loop(12)}, 250},
                                   {{in_loop(17, "while (left > 0)")}, 350},
                                   {{in_loop(17, "while (left > 0)"), of_library("System.Span.get_Item", true)}, 400}};
  const std::vector<TimeSpent> parts = sampled(BenchmarkResult::slower, 2, base, diff).profile.value().parts;
  REQUIRE(parts.size() == 2);
  CHECK(parts[0].what + " " + parts[0].place == "the loop in `Demo.Run` at Demo.cs:17");
  CHECK(parts[0].nanoseconds.base == doctest::Approx(50));
  CHECK(parts[0].nanoseconds.diff == doctest::Approx(150));
  CHECK(parts[0].is_beyond_noise);
  CHECK_FALSE(parts[1].is_beyond_noise);
}

TEST_CASE("time that moved to a new method is told with where it came from") {
  const Benchmark benchmark = sampled(BenchmarkResult::slower, 1.5, {{{in_loop(7)}, 1000}},
                                      {{{in_loop(20, "for (;;)", "Lib.Demo.Extracted")}, 1000}});
  CHECK(judged_with_samples(benchmark, "add eax, ecx")
            .findings.at(0)
            .reason.starts_with("Cause: the loop in `Demo.Extracted` 0 -> 150 ns, at Demo.cs:20. Against that, the "
                                "loop in `Demo.Run` 100 ns -> 0, at Demo.cs:7."));
}

TEST_CASE("an equal time clears an estimated error only where the slowdown would have shown") {
  const auto with_samples_at = [](const StackFrame& frame, int64_t percent, Text work = "div ecx") {
    const std::vector<Stack> stacks = {{{frame}, 10 * percent},
                                       {{in_loop(40, "for (;;)", "Lib.Demo.Other")}, 1000 - 10 * percent}};
    return loud(judged_with_samples(sampled(BenchmarkResult::same, 1, stacks, stacks), work));
  };
  CHECK(with_samples_at(in_loop(7), 60) == "warning division (measured-same)");
  CHECK(with_samples_at(in_loop(7), 5) == "error division");
  // In the method but not in the loop, and in the loop but never at the divide.
  CHECK(with_samples_at(in_loop(4), 60) == "error division");
  CHECK(with_samples_at(in_loop(6), 60) == "error division");
  CHECK(with_samples_at(in_loop(7), 60, "call CORINFO_HELP_NEWSFAST") == "error allocation");
}

TEST_CASE("a finding in sampled code is no more severe than its benchmark's time") {
  const Text origin = "; scope: B.Run\n; nanoseconds-per-operation: 100\n";
  const std::vector<Stack> stacks = {{{in_loop(7)}, 1000}};
  const auto with = [&](BenchmarkResult result, double ratio, Text policy = "") {
    return judged_with_samples(sampled(result, ratio, stacks, stacks), "div ecx", origin, policy);
  };
  const Outcome slower = with(BenchmarkResult::slower, 3);
  CHECK(loud(slower) == "error measured-time, error division");
  CHECK_HAS(slower.findings.at(0).reason, "100 ns -> 300 ns, at Demo.cs:7. In the code: division at Demo.cs:8.");
  // The benchmark's finding stands for it.
  CHECK(headline(slower).starts_with("1 error;"));
  CHECK_HAS(slower.findings[0].reason, "gained 1 divide instruction");
  CHECK(group_findings(slower, Severity::error, {.rules = {"division"}}).size() == 1);
  CHECK(loud(with(BenchmarkResult::unsure, 1.1)) == "warning measured-time, warning division");
  CHECK(loud(with(BenchmarkResult::same, 1)).empty());
  const std::string accepted =
      fmt::format("[[accept]]\nfingerprint = '{:016x}'\nreason = 'needed'", slower.findings.at(0).fingerprint);
  CHECK_FALSE(with(BenchmarkResult::slower, 3, accepted).failed);
}

TEST_CASE("a benchmark without samples keeps its time, and the report says what is missing") {
  Benchmark benchmark = sampled(BenchmarkResult::slower, 2, {}, {});
  benchmark.profile.reset();
  benchmark.why_no_profile = "this machine does not allow sampling";
  const Outcome outcome = judged_with_samples(benchmark, "add eax, ecx");
  CHECK(loud(outcome) == "error measured-time");
  CHECK_HAS(outcome.notices.at(0),
            "B.Run has no samples, and so no listing of the code that ran: this machine does not allow");
}

TEST_CASE("a hot spot that moves between a benchmark's methods is told in time") {
  const auto profile = [](int nanoseconds, int first_share) {
    std::string text = fmt::format(
        "; jitgate listing 1\n; origin: jit\n; arch: x64\n; scope: B.Run\n; nanoseconds-per-operation: {}\n",
        nanoseconds);
    for (const auto& [name, share] : {std::pair("First", first_share), {"Second", 100 - first_share}})
      text += fmt::format(
          "; method: A:{}()\n; tier: Tier1\n; share: {}\n; samples: {}\n100.00 imul eax, ecx\n ret\n; end\n", name,
          share, 20 * share);
    return text + "; end of listing\n";
  };
  CHECK_HAS(
      outcome_of(profile(100, 80), profile(400, 20)).findings.at(0).message,
      "from `A.First` (80.0 ns -> 80.0 ns per operation, same code) to `A.Second` (20.0 ns -> 320 ns per operation");
}

}  // namespace
}  // namespace jitgate::test
