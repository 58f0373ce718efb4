// Source lines, the JIT's reasons and instruction-set levels, in recordings that are written here.
#include <algorithm>

#include "engine/report/reports.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

struct Recording {
  std::string code;  // lines with ` / ` between; `@12 text` starts the statement at that line
  std::string properties;
  std::string scope;
  std::string callee;
};

std::string part_of(const Recording& recording) {
  std::string text = fmt::format("\n; origin: jit\n; arch: {}\n; scope: {}\n; complete: yes\n; compiled-ahead: yes\n",
                                 recording.scope == "arm64" ? "arm64" : "x64", recording.scope);
  text += "\n; method: Lib.K:Run(int):int\n; tier: FullOpts\n; source: K.cs:1\n" + recording.properties;
  const std::string lines = replace_all(recording.code, " / ", "\n");
  for (Text rest = lines; !rest.empty();) {
    Text line = take_line(rest);
    const Text number = consume(line, "@") ? take_token(line) : "";
    text += number.empty() ? fmt::format("{}\n", line) : fmt::format("; line: K.cs:{} | {}\n", number, line);
  }
  return text + "; end\n" + recording.callee;
}

std::string run_of(const std::vector<Recording>& recordings) {
  std::string text = "; jitgate listing 1\n";
  for (const Recording& recording : recordings) text += part_of(recording);
  return text + "\n; end of listing\n";
}

// Two statements, each of which has a divide if it is told to.
std::string loop(int first_line, Text first_extra, Text second_extra) {
  return fmt::format(
      "@{0} int sum = 0; / xor ebx, ebx / @{2} sum += a[i]; / L1: add ebx, [r12] / {4} / @{3} low ^= b[i]; / "
      "xor r15d, [r12+4] / {5} / @{1} foreach (var a in all) / add r12, 8 / dec r13d / jne L1 / ret",
      first_line, first_line + 1, first_line + 3, first_line + 4, first_extra, second_extra);
}

TEST_CASE("a finding is at the statement that gained the cause, and its loop has the line of its head") {
  const std::string base = run_of({{loop(5, "div r14d", "nop")}});
  const Outcome outcome = outcome_of(base, run_of({{loop(20, "div r14d", "div r14d")}}));
  REQUIRE(loud(outcome) == "error division");
  const Finding& finding = outcome.findings[0];
  CHECK(finding.source == "K.cs:24");
  CHECK(finding.statement == "low ^= b[i];");
  CHECK(finding.message.starts_with("The loop at line 21 gained"));

  const Outcome moved = outcome_of(base, run_of({{loop(70, "div r14d", "div r14d")}}));
  CHECK(moved.findings.at(0).fingerprint == finding.fingerprint);
  const Outcome against_baseline = outcome_of(canonical(base), run_of({{loop(20, "div r14d", "div r9d / div r9d")}}));
  CHECK(against_baseline.findings.at(0).source.starts_with("K.cs:2"));
}

TEST_CASE("an edited statement that the JIT merged into its neighbour is the one at fault") {
  const auto run = [](Text extra, Text merged) {
    return run_of({{fmt::format("{} / ; merged line: K.cs:7 | {}", loop(5, extra, "nop"), merged)}});
  };
  const std::string base = run("nop", "int q = v;");
  CHECK(outcome_of(base, run("div r14d", "int q = v/d;")).findings.at(0).source == "K.cs:7");
  CHECK(outcome_of(base, run("div r14d", "int q = v;")).findings.at(0).source == "K.cs:8");
}

TEST_CASE("lines that only moved are no change, and a baseline has none") {
  const std::string base = run_of({{loop(5, "nop", "nop")}});
  const std::string moved = run_of({{loop(9, "nop", "nop")}});
  CHECK(outcome_of(base, moved).summary.changed == 0);
  CHECK(canonical(base) == canonical(moved));
  CHECK_FALSE(contains(canonical(base), "K.cs"));
}

TEST_CASE("only a refusal that no profile overcomes removes the doubt about PGO") {
  const std::string callee =
      "\n; method: Lib.K:Step(int):int\n; tier: FullOpts\n; may-inline: yes\nlea eax, [rdi+1]\nret\n; end\n";
  const auto with_reason = [&](Text reason) {
    const std::string call = fmt::format("mov edi, ebx / ; not inlined: {} / call Lib.K:Step(int):int", reason);
    return outcome_of(run_of({{.code = loop(5, "inc ebx", "nop"), .callee = callee}}),
                      run_of({{.code = loop(5, call, "nop"), .callee = callee}}));
  };
  CHECK(loud(with_reason("unprofitable inline")) == "warning call (pgo)");
  const Outcome refused = with_reason("has localloc");
  REQUIRE(loud(refused) == "error call");
  CHECK_HAS(refused.findings[0].reason, ".Step` is no longer inlined: has localloc. Move the `stackalloc`");
}

TEST_CASE("a check of a static constructor is named as the cause of a helper") {
  const std::string checked =
      replace_all(loop(5, "test byte ptr [ADDR], 1 / je L3 / L2: add ebx, [ADDR]", "nop"), "ret",
                  "ret / L3: mov rdi, ADDR / call CORINFO_HELP_GET_NONGCSTATIC_BASE / jmp L2");
  const Outcome outcome = outcome_of(run_of({{loop(5, "nop", "nop")}}), run_of({{checked}}));
  const auto finding = std::ranges::find(outcome.findings, "runtime-helper", &Finding::rule);
  REQUIRE(finding != outcome.findings.end());
  CHECK_HAS(finding->reason, "static constructor");
}

constexpr Text arm64_code = "L1: ldr w3, [x0], #4 / add w1, w1, w3 / {} / subs w2, w2, #1 / b.ne L1 / ret";
Recording on_arm64(Text extra, const std::string& properties = "") {
  return {.code = fmt::format(fmt::runtime(arm64_code), extra), .properties = properties, .scope = "arm64"};
}

TEST_CASE("a run may hold two architectures, and a finding at both is one entry") {
  const auto run = [](Text x64, Text arm64) {
    return run_of({on_arm64(arm64), {.code = loop(5, x64, "nop"), .scope = "avx2"}});
  };
  const Outcome outcome = outcome_of(run("nop", "nop"), run("div r14d", "udiv w1, w1, w4"));
  const std::string text = terminal_of(outcome);
  CHECK(text.starts_with("FAIL  1 error\n"));
  CHECK_HAS(text, "arm64, avx2)");
  CHECK(text.find("error    division") == text.rfind("error    division"));
  CHECK(loud(outcome) == "error division, error division");
  CHECK_FALSE(outcome_of(run("nop", "nop"), run("div r14d", "udiv w1, w1, w4"),
                         replace_all(acceptance_lines({&outcome.findings[0]}), "reason = \"\"", "reason = \"why\""))
                  .failed);
  CHECK_HAS(error_of([&] { outcome_of(run("nop", "nop"), replace_all(run("nop", "nop"), "arch: x64", "arch: x86")); }),
            "one architecture");
}

TEST_CASE("class-library code for another architecture fails nothing, and excuses no more than that") {
  const std::string foreign = "; foreign-code: System.Numerics.BitOperations.PopCount\n";
  const std::string slow = run_of({on_arm64("mul w1, w1, w4", foreign)});
  const Outcome gained = outcome_of(run_of({on_arm64("nop")}), slow);
  CHECK(loud(gained) == "warning dependency-chain (foreign-code)");
  CHECK_HAS(joined(gained.notices, "\n"), "BitOperations.PopCount");
  CHECK(loud(outcome_of(canonical(run_of({on_arm64("nop", foreign)})), slow)) == "error dependency-chain");
  constexpr Text fallback = "bl System.Numerics.BitOperations:<PopCount>g__SoftwareFallback|_0(ulong):int";
  CHECK_FALSE(outcome_of(run_of({on_arm64("nop", foreign)}), run_of({on_arm64(fallback, foreign)})).failed);
  for (const Text never_foreign : {"bl CORINFO_HELP_NEWSFAST", "udiv w1, w1, w4"})
    CHECK(outcome_of(run_of({on_arm64("nop")}), run_of({on_arm64(never_foreign, foreign)})).failed);
}

TEST_CASE("the size budget and requirements hold for each level by itself") {
  const auto run = [](int bytes) {
    const std::string size = fmt::format("; size: {}\n", bytes);
    return run_of({on_arm64("nop", size), {.code = loop(5, "nop", "nop"), .properties = size, .scope = "avx2"}});
  };
  CHECK_FALSE(outcome_of(run(40), run(50), "[size]\nmax_growth_bytes = 15").failed);
  CHECK(outcome_of(run(40), run(60), "[size]\nmax_growth_bytes = 15").failed);
  const auto scopes_failing = [&](Text where) {
    std::vector<std::string> scopes;
    const std::string policy = fmt::format("[[require]]\nmethods = 'K.Run'\nmin_bits = 128\n{}", where);
    for (const Finding& finding : outcome_of(run(40), run(40), policy).findings) scopes.push_back(finding.scope);
    return joined(scopes, " ");
  };
  CHECK(scopes_failing("arch = 'arm64'") == "arm64");
  CHECK(scopes_failing("isa = ['avx2', 'sse']") == "avx2");
}

TEST_CASE("the diff views show the source, as text") {
  const Sandbox box;
  box.write("base.asm", run_of({{loop(5, "nop", "nop")}}));
  box.write("diff.asm", replace_all(run_of({{loop(5, "nop", "div r14d")}}), "low ^= b[i];", "low /= b; // ##[error]"));
  const std::string unified = box.run({"diff", "base.asm", "diff.asm", "-u", "--ci", "github"}).output;
  CHECK_HAS(unified, "\n ; 8 |  sum += a[i];\n");
  CHECK_HAS(unified, "\n-; 9 |  low ^= b[i];\n+; 9 |  low /= b;");
  CHECK_HAS(unified, "::error file=K.cs,line=9,");
  CHECK_FALSE(contains(unified, "##["));
  CHECK_HAS(box.run({"diff", "base.asm", "diff.asm", "-y"}).output, "; 8 |  sum += a[i];");
  CHECK_FALSE(contains(box.run({"diff", "base.asm", "diff.asm", "-u", "--no-source"}).output, "sum += a[i]"));
}

}  // namespace
}  // namespace jitgate::test
