#include <algorithm>

#include "engine/report/reports.h"
#include "normalize/read/perf_report.h"
#include "normalize/support/limits.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string kernel(Text name) { return x64_loop("imul r12d, ecx", fmt::format("Lib.Demo:{}(int)", name)); }
std::string glue(Text name, Text tier = "FullOpts", Text code = "mov [rdi], esi | ret") {
  return jit_method(code, fmt::format("Lib.Glue:{}(int)", name), tier);
}
std::string refusal(Text base, Text diff, Text policy = "") {
  return error_of([&] { outcome_of(base, diff, policy); });
}
std::string torn(const std::string& method) { return replace_all(method, "       ret", "       rWorking\net"); }

std::string symbol(Text name, int file, Text tier = "OptimizedTier1") {
  return fmt::format(
      "Samples: 9K of event 'cpu-clock', [percent: local period]\nvoid [a] A::{}()[{}]() /tmp/jitted-1-{}.so\n"
      "100.00  10: add eax,DWORD PTR [rdi+{}]\n  ↑ jne 10\n  ← ret\n",
      name, tier, file, 8 * file);
}
std::string report_row(double share, Text name, int file, Text tier = "OptimizedTier1") {
  return fmt::format("  {:.2f}%  dotnet  jitted-1-{}.so  [.] void [a] A::{}()[{}]\n", share, file, name, tier);
}
Outcome outcome_of_profiles(Text base, Text diff, const std::string& report) {
  Both<Listing> sides = {listing_of(base, "base"), listing_of(diff, "diff")};
  for (const Side side : both_sides) apply_perf_report(report, sides[side]);
  return compare(sides.base, sides.diff, {}).outcome;
}

TEST_CASE("coverage: a side that lacks most of the hot code is refused, unless it is known to be whole") {
  const std::string all = kernel("A") + kernel("B") + kernel("C");
  CHECK_HAS(refusal(all, kernel("A")), "diff: lacks most of the hot code of base: 2 of 3 methods");
  CHECK_HAS(refusal(kernel("A"), all), "base: lacks most of the hot code of diff");
  CHECK(loud(outcome_of(as_recorded(all), as_recorded(kernel("A")))) == "warning coverage, warning coverage");
  CHECK(loud(outcome_of(all, kernel("A") + kernel("C"))) == "warning coverage");
}

TEST_CASE("coverage: ordinary methods, and new ones, come and go without a warning") {
  const Outcome removed = outcome_of(kernel("A") + glue("Gone"), kernel("A"));
  CHECK(loud(removed).empty());
  CHECK(removed.unaccounted.at(0).method == "Lib.Glue:Gone(int)");
  CHECK(loud(outcome_of(kernel("A") + kernel("C"), kernel("A") + kernel("New") + kernel("C"))).empty());
}

TEST_CASE("coverage: a hot method that was inlined is judged in its caller") {
  const std::string callee = jit_method("lea eax, [rdi+1] | ret", "Lib.Demo:Step(int):int");
  const std::string calling = x64_loop("call [Lib.Demo:Step(int):int]");
  const Outcome inlined = outcome_of(calling + callee, x64_loop("inc ecx"));
  CHECK(loud(inlined).empty());
  CHECK(inlined.unaccounted.empty());
  CHECK(loud(outcome_of(calling + callee, calling)) == "warning coverage");
}

TEST_CASE("coverage: damage is a warning unless the method is set-up, and is never called no change") {
  const std::string rest = kernel("A") + kernel("B");
  CHECK(loud(outcome_of(kernel("C") + rest, torn(kernel("C")) + rest)) == "warning coverage");
  const std::string constructor = replace_all(glue("G"), "Glue:G(", "Glue:.ctor(");
  const Outcome outcome = outcome_of(constructor + rest, torn(constructor) + rest);
  CHECK(loud(outcome).empty());
  CHECK(headline(outcome) == "no findings");
  CHECK(headline(outcome_of(rest, rest)) == "no change in the code");
  CHECK(headline(outcome_of(rest, rest, "ignore = ['Demo.B']")) == "no change in the selected code");
  CHECK(headline(outcome_of("mov eax, 1\n...\nret\n", "mov eax, 1\n...\nret\n")) == "no findings");
}

TEST_CASE("coverage: a listing that ends inside a method is refused only while hot code is missing") {
  const std::string rest = kernel("A") + kernel("B");
  const std::string cut(before(glue("G"), "ret"));
  CHECK_HAS(refusal(rest + glue("G") + kernel("C"), rest + cut),
            "diff: the listing is cut short in the middle of a method");
  CHECK(outcome_of(rest + glue("G"), rest + cut).summary.skipped == 1);
}

TEST_CASE("coverage: a listing that ends in a header is refused") {
  const std::string rest = kernel("A") + kernel("B");
  const std::string last = glue("G");
  for (size_t kept = 1; kept <= last.find("G_M"); ++kept) {
    CAPTURE(kept);
    CHECK_HAS(refusal(rest + last, rest + last.substr(0, kept)), "diff: the listing is cut short in the header");
    CHECK_HAS(refusal(rest + last.substr(0, kept), rest + last), "base: the listing is cut short in the header");
  }
}

TEST_CASE("coverage: a method over the size limit is refused if it changed") {
  const auto huge = [](Text last) {
    std::string lines;
    for (size_t count = 0; count < limits::method_instructions; ++count) lines += "       nop\n";
    return kernel("A") + replace_all(x64_loop(last), "G_M000_IG01:\n", "G_M000_IG01:\n" + lines);
  };
  const std::string base = huge("nop");
  CHECK_HAS(refusal(base, huge("div ecx")), "64 MiB a method, and it changed");
  CHECK_FALSE(outcome_of(base, base).failed);
}

TEST_CASE("coverage: a method that BenchmarkDotNet did not list to its end is refused, even on both sides") {
  for (const auto& [target, code] : {std::pair("X64", "lea eax,[rdi+1]"), {"Arm64", "add w0, w1, #1"}}) {
    const std::string report = fmt::format(
        "## .NET 9.0.1 (9.0.124.1), {0} RyuJIT\n```assembly\n; Lib.B.Whole()\n       {1}\n       ret\n; Total bytes of "
        "code 8\n```\n"
        "```assembly\n; Lib.B.Stops()\n       {1}\n; Total bytes of code 4\n```\n",
        target, code);
    CHECK_HAS(refusal(report, report), "B.Stops(): BenchmarkDotNet's listing of it stops before its end");
  }
}

TEST_CASE("coverage: what the policy names must be there and whole") {
  const std::string rest = kernel("A") + kernel("B");
  for (const Text policy : {"hot = ['Glue.G']", "include = ['Glue.G', 'Demo.*']", "[[require]]\nmethods = 'Glue.G'"}) {
    CHECK_HAS(refusal(glue("G") + rest, rest, policy), "diff: lacks Glue.G(int)");
    CHECK_HAS(refusal(glue("G") + rest, torn(glue("G")) + rest, policy), "it was selected");
  }
  CHECK(loud(outcome_of(glue("G", "Tier0") + rest, glue("G", "Tier0") + rest, "hot = ['Glue.G']")) ==
        "warning coverage");
  CHECK_HAS(refusal(as_recorded(glue("G") + rest), as_recorded(rest), "hot = ['Glue.G']"), "diff: lacks");
  CHECK(loud(outcome_of(as_recorded(rest), as_recorded(glue("G") + rest), "hot = ['Glue.G']")).empty());
  CHECK(loud(outcome_of(glue("G") + glue("H") + rest, glue("H") + rest, "hot = ['Glue.*']")) == "warning coverage");
}

TEST_CASE("coverage: a profile needs the methods that hold its samples") {
  const std::string both = symbol("Big", 2) + symbol("Small", 3);
  const std::string report = report_row(90, "Big", 2) + report_row(6, "Small", 3);
  CHECK_HAS(error_of([&] { outcome_of_profiles(both, symbol("Small", 3), report); }), "diff: cannot compare A.Big()");
  CHECK(loud(outcome_of_profiles(both, symbol("Big", 2), report)) == "warning coverage");
  const auto with_slow_tier = [&](double judged) {
    const std::string run = symbol("Big", 2, "QuickJitted") + symbol("Small", 3);
    return outcome_of_profiles(run, run,
                               report_row(99 - judged, "Big", 2, "QuickJitted") + report_row(judged, "Small", 3));
  };
  CHECK_HAS(error_of([&] { with_slow_tier(3); }), "only 3.0% of its samples");
  CHECK(loud(with_slow_tier(30)) == "warning coverage");
}

TEST_CASE("coverage: thousands of omissions give a few warnings, and are all listed") {
  std::string kept;
  std::string lost;
  for (int index = 0; index < 30; ++index) {
    kept += kernel(fmt::format("Kept{}", index));
    lost += kernel(fmt::format("Lost{}", index));
  }
  const Outcome outcome = outcome_of(lost + kept, kept);
  CHECK(outcome.findings.size() == 11);
  CHECK(outcome.findings.back().message.starts_with("20 more methods"));
  CHECK(outcome.unaccounted.size() == 30);
}

TEST_CASE("two runs: of any size and tier") {
  std::string large;
  for (int index = 0; index < 50; ++index) large += glue(fmt::format("M{}", index));
  CHECK_HAS(refusal(large, large + glue("M7", "FullOpts", "div ecx | ret")), "diff: seems to hold two runs");
  CHECK_HAS(refusal(glue("M7") + large, large), "base: seems to hold two runs");
  const std::string tiered = glue("A", "Tier0") + glue("A", "Tier1");
  CHECK_HAS(refusal(tiered, tiered + glue("A", "Tier0")), "diff: seems to hold two runs");
  CHECK_HAS(refusal(large + large, large + large), "two runs");
  const auto osr = [](Text extra) { return replace_all(x64_loop(extra), "FullOpts", "Tier1-OSR"); };
  CHECK(loud(outcome_of(osr("nop"), osr("nop") + osr("div ecx"))) == "warning coverage");
}

TEST_CASE("two runs: not overloads that print alike, or one run's tiers") {
  const std::string overloads =
      glue("A") + glue("B") + glue("A", "FullOpts", "inc esi | ret") + glue("B", "FullOpts", "dec esi | ret");
  CHECK(outcome_of(overloads, overloads).summary.paired == 4);
  const std::string tiers = glue("A", "Tier0") + glue("B", "Instrumented Tier0") + glue("B", "Tier1-OSR") +
                            glue("B", "Instrumented Tier0") + glue("A", "Tier1") + glue("B", "Tier1");
  CHECK(outcome_of(tiers, glue("A", "Tier1") + glue("B", "Tier1")).summary.paired == 2);
  CHECK(outcome_of(canonical(glue("A")) + canonical(glue("B")), glue("A") + glue("B")).summary.paired == 2);
}

}  // namespace
}  // namespace jitgate::test
