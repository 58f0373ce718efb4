// Two recordings of an assembly: generics, what was not compiled, and names that move.
#include "normalize/model/damage.h"
#include "normalize/model/names.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string entry(Text name, Text il, Text lines) {
  return fmt::format("\n; method: {}\n; il: {}\n{}; end\n", name, il, lines);
}

std::string compiled(Text name, Text il, Text extra = "nop") {
  const std::string text = canonical(x64_loop(extra));
  return entry(name, il, before(after(text, "Lib.Demo:Run(int)\n"), "; end\n"));
}

std::string not_compiled(Text name, Text il, Text reason) {
  return entry(name, il, fmt::format("; skipped: {}\n", reason));
}

std::string recording(const std::string& entries) {
  return replace_all(as_recorded(jit_method("ret", "Lib.Other:One()")), "\n; end of listing",
                     entries + "\n; end of listing");
}

TEST_CASE("a baseline with more instantiations compares cleanly, and the shared ones are judged") {
  constexpr Text vectors = "vpaddd ymm0, ymm0, [rbx]";
  const std::string many =
      recording(compiled("A:Sum[int](int)", "0", vectors) + compiled("A:Sum[bool](int)", "0", vectors));
  const Outcome same =
      outcome_of(many, recording(compiled("A:Sum[int](int)", "1", vectors) + compiled("A:Sum[sbyte](int)", "1")));
  CHECK(same.findings.empty());
  CHECK(same.summary.changed + same.summary.added + same.summary.removed == 0);
  CHECK(same.summary.base_bytes == same.summary.diff_bytes);
  CHECK(outcome_of(many, recording(compiled("A:Sum[int](int)", "2", "div r14d"))).failed);
}

TEST_CASE("generics that an earlier recorder did not reach are no growth") {
  const std::string now = replace_all(recording(compiled("A:Run[StandIn_IStep](int)", "1")), "; complete: yes\n",
                                      "; complete: yes\n; recorder: 2\n");
  CHECK(loud(outcome_of(recording(""), now, "[size]\nmax_growth_bytes = 0")).empty());
  CHECK(outcome_of(recording(""), replace_all(now, "; recorder: 2\n", ""), "[size]\nmax_growth_bytes = 0").failed);
}

TEST_CASE("a changed generic with no instantiation in common is a warning") {
  const std::string base = recording(compiled("A:Run[First](int)", "1"));
  CHECK(loud(outcome_of(base, recording(compiled("A:Run[Second](int)", "1")))).empty());
  CHECK(loud(outcome_of(base, recording(compiled("A:Run[Second](int)", "2", "div r14d")))) == "warning coverage");
}

TEST_CASE("what was not compiled is listed, and counts only if its IL changed") {
  const auto open = [](Text il) { return recording(not_compiled("A:Run(T)", il, damage::not_instantiated)); };
  const Outcome same = outcome_of(open("1"), open("1"));
  CHECK(loud(same).empty());
  CHECK(same.skipped.size() == 1);
  CHECK(loud(outcome_of(open("1"), open("2"))) == "warning coverage");
  CHECK(loud(outcome_of(canonical(open("1")), open("2"))) == "warning coverage");
  CHECK(loud(outcome_of(recording(""), open("2"))).empty());

  const auto failed = [](Text il) {
    return recording(not_compiled("A:Run(Int32)", il, fmt::format("{}no Dep.dll", damage::not_compiled)));
  };
  CHECK(loud(outcome_of(failed("1"), failed("1"))).empty());
  CHECK_HAS(error_of([&] { outcome_of(failed("1"), failed("2")); }), "cannot compare A.Run(int), which changed");
  CHECK_HAS(error_of([&] { outcome_of(recording(compiled("A:Run(int)", "1")), failed("1")); }), "no Dep.dll");
}

TEST_CASE("file types and F# closures pair wherever they were built, and on whatever line") {
  const auto file_type = [](char digit) {
    return fmt::format("<Sums{}>F{}__K:Run(int)", digit, std::string(64, digit));
  };
  CHECK(stable_name(file_type('A')) == stable_name(file_type('0')));
  CHECK(stable_name("M+Pipe #1 input at line 12@12-3:Invoke(int)") ==
        stable_name("M+Pipe #1 input at line 15@15:Invoke(int)"));
  const auto closures = [](int line) {
    return x64_loop("nop", fmt::format("M+clo@{}:Invoke(int)", line)) +
           x64_loop("div r14d", fmt::format("M+clo@{}:Invoke(int)", line + 1));
  };
  const Summary summary = outcome_of(closures(10), closures(9)).summary;
  CHECK(summary.paired == 2);
  CHECK(summary.changed == 0);
}

}  // namespace
}  // namespace jitgate::test
