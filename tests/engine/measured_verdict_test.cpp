// From the stopwatch's results to findings, the verdict and the reports.
#include "engine/gate/measured.h"
#include "engine/gate/policy_file.h"
#include "engine/gate/verdict.h"
#include "engine/report/reports.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

constexpr Text changed_method = "Lib.Demo:Run(int)";

Benchmark timed(const std::string& name, BenchmarkResult result, double ratio, MeasuredAllocation allocated = {}) {
  return {.name = name,
          .result = result,
          .threshold = 1.1,
          .time = MeasuredTime{.ratio = ratio,
                               .low = ratio * 0.97,
                               .high = ratio * 1.03,
                               .nanoseconds = {100, 100 * ratio},
                               .launches = {ratio, ratio}},
          .allocated = allocated,
          .reaches = {{std::string(changed_method), true, "Demo.cs:7", "sum += x / y;"}}};
}

Benchmark slower(const std::string& name = "B.Run", double ratio = 2) {
  return timed(name, BenchmarkResult::slower, ratio);
}
Benchmark faster(const std::string& name = "B.Other") { return timed(name, BenchmarkResult::faster, 0.5); }

// The method's loop gains `extra`. A divide is an estimated error.
Outcome judged(const Measurement& measurement, Text extra = "", Text policy = "") {
  const Listing base = listing_of(x64_loop(""), "base");
  const Listing diff = listing_of(x64_loop(extra), "diff");
  const Options options = {.policy = parse_policy(policy, "jitgate.toml")};
  Comparison comparison = compare(base, diff, options);
  judge_measurement(comparison, measurement, options.policy);
  decide(comparison.outcome, options.policy);
  return comparison.outcome;
}

constexpr Text divide = "div r9d";

template <class Writer>
std::string printed(const Writer& write, const Outcome& outcome) {
  std::string text;
  write(outcome, ReportStyle{}, [&](Text part) { text += part; });
  return text;
}

TEST_CASE("each result of the stopwatch has its severity") {
  CHECK(loud(judged({{slower()}})) == "error measured-time");
  CHECK(loud(judged({{timed("B.Run", BenchmarkResult::unsure, 1.1)}})) == "warning measured-time");
  CHECK(judged({{faster()}}).findings.at(0).direction == Direction::improvement);
  CHECK(judged({{timed("B.Run", BenchmarkResult::same, 1), {.name = "B.New"}}}).findings.empty());
  CHECK(loud(judged({{{.name = "B.Run", .why = "It throws.", .breaks_with_change = true}}})) == "error measured-time");

  const MeasuredAllocation first = {{0, 24}, AllocationChange::first};
  CHECK(loud(judged({{timed("B.Run", BenchmarkResult::same, 1, first)}})) == "error measured-allocation");
  CHECK(loud(judged({{timed("B.Run", BenchmarkResult::faster, 0.2, first)}})) == "warning measured-allocation");
  CHECK(loud(judged({{timed("B.Run", BenchmarkResult::same, 1, {{24, 48}, AllocationChange::grew})}})) ==
        "warning measured-allocation");
}

TEST_CASE("a slower benchmark names the finding in what it ran, or else the edited line") {
  const Finding by_code = judged({{slower()}}, divide, "[rules]\ndivision = 'note'").findings.at(0);
  CHECK(by_code.message == "2.00x the time (1.94x to 2.06x): 100 ns -> 200 ns. Allocates nothing on either side.");
  CHECK_HAS(by_code.reason, "Cause: division in `Demo.Run`. The loop");
  CHECK_FALSE(by_code.diff.marks.empty());
  const Finding by_line = judged({{slower()}}).findings.at(0);
  CHECK(by_line.reason == "It runs the edited `Demo.Run` (Demo.cs:7).");
  CHECK(quoted_statement(by_line) == "7 |  sum += x / y;");
}

TEST_CASE("ten values of a parameter with one cause are one entry") {
  Measurement measurement;
  for (int size = 1; size <= 10; ++size)
    measurement.benchmarks.push_back(slower(fmt::format("B.Run(Size: {})", size), 1 + size));
  measurement.benchmarks.push_back(slower("B.Apart"));
  measurement.benchmarks.back().reaches = {{"Lib.Other:Run()", true, "Other.cs:1"}};
  const Outcome outcome = judged(measurement);
  const std::vector<Entry> entries = group_findings(outcome, Severity::error);
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].first->method == "B.Run(Size: 10)");
  CHECK(entries[0].others.size() == 9);
}

TEST_CASE("an estimated error falls to a warning only if what runs it is faster, and nothing that does is slower") {
  CHECK(loud(judged({{faster()}}, divide)) == "warning division (measured-faster)");
  CHECK(loud(judged({{timed("B.Run", BenchmarkResult::same, 1)}}, divide)) == "error division");
  CHECK(loud(judged({{faster(), slower()}}, divide)) == "error measured-time, error division");
  CHECK(loud(judged({{faster()}}, divide, "[rules]\ndivision = 'error'")) == "error division");

  Benchmark elsewhere = faster();
  elsewhere.reaches.clear();
  const Outcome unreached = judged({{elsewhere}}, divide);
  CHECK(loud(unreached) == "error division");
  CHECK_HAS(printed(write_terminal, unreached), "judged by its estimate alone:\n  Demo.Run(int)\n");
  CHECK_HAS(printed(write_markdown, unreached), "judged by its estimate alone</summary>");
  Benchmark at_other_level = faster();
  at_other_level.scope = "sse";
  CHECK(loud(judged({{at_other_level}}, divide)) == "error division");
}

TEST_CASE("the policy sets a benchmark's severity, and makes no error of what is unsure") {
  const Measurement two = {{slower("Ns.B.Run(Size: 1)", 3), slower("Ns.B.Walk")}};
  CHECK(loud(judged(two, "", "[rules]\nmeasured-time = 'off'")).empty());
  CHECK(loud(judged(two, "", "[[override]]\nmethods = 'b.run'\nrules = {measured-time = 'warning'}")) ==
        "error measured-time, warning measured-time");
  CHECK(loud(judged({{timed("B.Run", BenchmarkResult::unsure, 1.1)}}, "", "[rules]\nmeasured-time = 'error'")) ==
        "warning measured-time");

  const Policy policy =
      parse_policy("[measure]\nslower = 1.05\n[[measure.override]]\nbenchmarks = ['*(Size: 1)']\nslower = 2", "p.toml");
  CHECK(policy.measure.threshold_for("Ns.B.Run(Size: 1)") == 2);
  CHECK(policy.measure.threshold_for("Ns.B.Run(Size: 10)") == 1.05);
  CHECK_HAS(error_of([&] { require_benchmark_patterns_match({"Ns.B.Walk"}, policy); }),
            "p.toml: no benchmark matches the pattern '*(Size: 1)'");
  const char* const mixed = "[[override]]\nmethods = 'Run'\nrules = {measured-time = 'off', call = 'off'}";
  CHECK_HAS(error_of([&] { parse_policy(mixed, "p.toml"); }), "p.toml:3: 'rules' must be either measured rules");
  CHECK_HAS(error_of([] { parse_policy("[measure]\nslower = 0.9", "p.toml"); }),
            "p.toml:2: 'slower' must be more than 1");
  CHECK_HAS(error_of([] { parse_policy("[measure]\nenabled = 'yes'", "p.toml"); }), "'enabled' must be true or false");
}

TEST_CASE("a pattern matches a benchmark with or without its namespace and parameters") {
  for (const char* pattern : {"*parse*", "Ns.Json.Parse", "Json.Parse", "Parse", "*(Text: \"a.b\")", "Ns.*"})
    CHECK_MESSAGE(matches_benchmark({pattern}, "Ns.Json.Parse(Text: \"a.b\")"), pattern);
  for (const char* pattern : {"Json", "arse", "b\")", "*Size*"})
    CHECK_FALSE_MESSAGE(matches_benchmark({pattern}, "Ns.Json.Parse(Text: \"a.b\")"), pattern);
}

TEST_CASE("a benchmark's acceptance survives noise, and covers no clearly larger slowdown") {
  const std::string policy = fmt::format("[[accept]]\nfingerprint = '{:016x}'\nreason = 'safer'",
                                         judged({{slower()}}).findings.at(0).fingerprint);
  for (const double ratio : {1.3, 2.0, 2.3}) CHECK_FALSE(judged({{slower("B.Run", ratio)}}, "", policy).failed);
  CHECK(judged({{slower("B.Run", 2.7)}}, "", policy).failed);
  CHECK(judged({{slower("B.Other")}}, "", policy).failed);
  CHECK(judged({{{.name = "B.Run", .breaks_with_change = true}}}, "", policy).failed);

  CHECK_HAS(joined(judged({{timed("B.Run", BenchmarkResult::same, 1)}}, "", policy).notices, ""), "Stale entry");
  CHECK(judged({{faster()}}, "", policy).notices.empty());
  CHECK(outcome_of(x64_loop(""), x64_loop(""), policy).notices.empty());
}

TEST_CASE("the headline says what was timed, and nothing timed is no verdict") {
  const Benchmark unreached = {.name = "B.Far", .result = BenchmarkResult::not_reached};
  const Benchmark unmeasured = {.name = "B.New", .why = "It has no base."};
  const Outcome outcome = judged({{slower(), unreached, unmeasured}});
  CHECK(headline(outcome) == "1 error; timed 1 of 3 benchmarks, 1 not reached, 1 not measured");
  CHECK_HAS(printed(write_terminal, outcome), "Not measured:\n  B.New: It has no base.");
  CHECK_HAS(printed(write_junit, outcome), "name=\"B.New\"><skipped message=\"It has no base.\"");
  CHECK_HAS(error_of([&] { require_something_timed({{unreached, unmeasured}}); }),
            "B.New: could not be timed. It has no base.");
  CHECK(error_of([&] { require_something_timed({{unreached}}); }) == "no error");
}

TEST_CASE("the table keeps the end of a long name") {
  const Benchmark same = timed(std::string(90, 'N') + ".Inner.Parser.Run(Size: 1.5)", BenchmarkResult::same, 1);
  CHECK_HAS(printed(write_terminal, judged({{same}})), "      Parser.Run(Size: 1.5)  100 ns");
}

TEST_CASE("a benchmark's name stays text in every report") {
  const Outcome outcome = judged({{slower("B.Run(Text: \"</script><b>|\x1b[2J @team\")")}});
  CHECK_FALSE(contains(printed(write_terminal, outcome), "\x1b"));
  CHECK_FALSE(contains(printed(write_junit, outcome), "<b>"));
  CHECK_HAS(printed(write_markdown, outcome), "| `B.Run(Text: \"</script><b>\\|");
  std::string page;
  write_html(outcome, nullptr, {}, [&](Text part) { page += part; });
  CHECK_FALSE(contains(page, "</script><b>"));
}

TEST_CASE("shards merge to the verdict of a run that was not split") {
  const auto merged = [](std::vector<Benchmark> benchmarks, Text policy = "") {
    std::vector<std::pair<std::string, Outcome>> legs;
    for (Benchmark& benchmark : benchmarks) {
      const Outcome shard = judged({{std::move(benchmark)}, {legs.size() + 1, 2, "whole"}}, divide, policy);
      legs.emplace_back(fmt::format("shard{}", legs.size() + 1), read_json(printed(write_json, shard), "shard.json"));
    }
    return merge_legs(std::move(legs));
  };
  const Benchmark unreached = {.name = "B.Far", .result = BenchmarkResult::not_reached};
  const Outcome cleared = merged({unreached, faster()});
  CHECK(loud(cleared) == "warning division (measured-faster)");
  CHECK_FALSE(cleared.failed);
  CHECK(cleared.summary.changed == 1);
  CHECK_HAS(headline(cleared), "timed 1 of 2 benchmarks, 1 not reached");
  CHECK_FALSE(contains_any(printed(write_terminal, cleared), {"estimate alone", "shard1"}));
  CHECK(loud(merged({faster(), slower()})) == "error measured-time, error division");
  CHECK_HAS(error_of([&] { merged({faster()}); }), "the report of --shard 2/2");
}

}  // namespace
}  // namespace jitgate::test
