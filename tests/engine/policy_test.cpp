#include "engine/gate/verdict.h"
#include "engine/model/rule.h"
#include "engine/report/reports.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string loop(Text extra, Text name = "Lib.Parser:Scan(int)") {
  return jit_method(fmt::format("IG02: | vpaddd ymm0, ymm0, [rdi] | {} | add rdi, 32 | jne IG02 | ret", extra), name);
}

Outcome with_divide(Text policy) {
  return outcome_of(loop("nop") + loop("nop", "Lib.Other:Run()"), loop("div ecx") + loop("nop", "Lib.Other:Run()"),
                    policy);
}

std::string accepting(const Outcome& outcome) {
  return replace_all(acceptance_lines({&outcome.findings.at(0)}), "reason = \"\"", "reason = 'needed'");
}

std::string accepting(Text fingerprint) {
  return fmt::format("[[accept]]\nfingerprint = '{}'\nreason = 'needed'", fingerprint);
}

Outcome grown(int bytes, Text policy) {
  return outcome_of(loop("nop"), replace_all(loop("inc eax"), "code 100", fmt::format("code {}", 100 + bytes)),
                    fmt::format("[size]\nmax_growth_bytes = 5\n{}", policy));
}

std::string unrolled(int count) {
  std::string body;
  for (int i = 0; i < count; ++i) body += fmt::format("vaddps ymm{0}, ymm{0}, [rdi+{1}] | ", i, 32 * i);
  return jit_method(fmt::format("IG02: | {}add rdi, {} | cmp rdi, rsi | jb IG02 | ret", body, 32 * count));
}

TEST_CASE("severities, overrides and selection") {
  CHECK(with_divide("").failed);
  CHECK(loud(with_divide("[rules]\ndivision = 'warning'")) == "warning division");
  CHECK(with_divide("fail_on = 'warning'\n[rules]\ndivision = 'warning'").failed);
  CHECK(loud(with_divide("[[override]]\nmethods = 'Parser.*'\nrules = { division = 'off' }")).empty());
  CHECK(with_divide("[[override]]\nmethods = 'Other.*'\nrules = { division = 'off' }").failed);
  CHECK_FALSE(with_divide("ignore = ['Parser.Scan']").failed);
  CHECK(with_divide("include = ['Other.*']").summary.paired == 1);
}

TEST_CASE("a mistake in the policy names its line and the nearest key") {
  CHECK(error_of([] { with_divide("\n[rules]\nvector-with = 'off'"); }) ==
        "jitgate.toml:3: unknown key 'vector-with'; did you mean 'vector-width'?");
  CHECK_HAS(error_of([] { with_divide("[rules]\ncall = 'warn'"); }), "jitgate.toml:2: 'call' must be one of");
  CHECK_HAS(error_of([] { with_divide("[thresholds]\nshift = 400"); }), "from 0 to 100");
  CHECK_HAS(error_of([] { with_divide("version = 2"); }), "'version' must be 1");
  CHECK_HAS(error_of([] { with_divide("ignore = ['Nothing.*']"); }), "no method matches the pattern 'Nothing.*'");
  CHECK_HAS(error_of([] { with_divide("a = "); }), "jitgate.toml:1: not valid TOML");
}

TEST_CASE("requirements hold without a change, and by architecture") {
  const std::string code = loop("div ecx");
  const auto require = [&](Text keys) {
    return loud(outcome_of(code, code, fmt::format("[[require]]\nmethods = 'Parser.Scan*'\n{}", keys)));
  };
  CHECK(require("min_bits = 256\nforbid = ['allocation']").empty());
  CHECK(require("min_bits = 512") == "error requirement");
  CHECK(require("min_bits = 512\narch = 'arm64'").empty());
  CHECK(require("forbid = ['division']") == "error requirement");
  const std::string other = jit_method("ret", "A:B()");
  CHECK(outcome_of(as_recorded(code + other), as_recorded(other), "[[require]]\nmethods = 'Parser.Scan'").failed);
}

TEST_CASE("the size budget") {
  const std::string grown = replace_all(loop("inc eax"), "code 100", "code 110");
  CHECK(loud(outcome_of(loop("nop"), grown, "[size]\nmax_growth_percent = 5")) == "error size-budget");
  CHECK_FALSE(outcome_of(loop("nop"), grown, "[size]\nmax_growth_bytes = 10").failed);
}

TEST_CASE("an accepted finding stays visible, survives unrelated edits, and does not cover a second one") {
  const std::string policy = accepting(with_divide(""));
  const Outcome accepted = outcome_of(loop("inc r8"), loop("inc r8 | div esi"), policy);
  CHECK_FALSE(accepted.failed);
  CHECK(accepted.findings.at(0).accepted == "needed");
  CHECK(outcome_of(loop("nop"), loop("div esi | div ecx"), policy).failed);
  CHECK_HAS(outcome_of(loop("nop"), loop("nop"), policy).notices.at(0), "Stale entry");
}

TEST_CASE("an acceptance covers that regression and a smaller one, but no larger") {
  const std::string twenty = accepting(grown(20, ""));
  CHECK_FALSE(grown(20, twenty).failed);
  CHECK_FALSE(grown(10, twenty).failed);
  CHECK(grown(4'000'000, twenty).failed);

  const std::string to_four = accepting(outcome_of(unrolled(8), unrolled(4)));
  CHECK(outcome_of(unrolled(8), unrolled(4)).failed);
  CHECK_FALSE(outcome_of(unrolled(8), unrolled(4), to_four).failed);
  CHECK(outcome_of(unrolled(8), unrolled(1), to_four).failed);
}

TEST_CASE("a cause that is accepted or off excuses no other") {
  const std::string both = loop("call CORINFO_HELP_NEWSFAST | div ecx");
  CHECK(loud(outcome_of(loop("nop"), both)) == "error allocation");
  CHECK(loud(outcome_of(loop("nop"), both, "[rules]\nallocation = 'off'")) == "error division");
  CHECK(outcome_of(loop("nop"), both, accepting(outcome_of(loop("nop"), both))).failed);
}

TEST_CASE("an accepted call covers the spills around it") {
  const std::string spills = loop("vmovups [rsp], ymm0 | call [A:Log()] | vmovups ymm0, [rsp]");
  const Outcome outcome = outcome_of(loop("nop"), spills);
  REQUIRE(loud(outcome) == "error call");
  CHECK_FALSE(outcome_of(loop("nop"), spills, accepting(outcome)).failed);
}

TEST_CASE("fingerprints of both earlier forms still accept their finding, and no larger one") {
  for (const Text stored : {"8d79004c8bab30b5", "ce7c63eb0eb60001"}) {
    CHECK_FALSE(outcome_of(loop("nop"), loop("div ecx"), accepting(stored)).failed);
    CHECK(outcome_of(loop("nop"), loop("div ecx | div ecx | div ecx"), accepting(stored)).failed);
  }
  CHECK_FALSE(grown(20, accepting("5e55e9fe93c40014")).failed);
  CHECK(grown(21, accepting("5e55e9fe93c40014")).failed);
  CHECK_FALSE(outcome_of(unrolled(8), unrolled(4), accepting("12c17a07ef1c0008")).failed);
}

TEST_CASE("a fingerprint that holds no size accepts nothing, and the report gives its replacement") {
  for (const Outcome& outcome : {grown(20, accepting("ca31e0f22f758ad4")),
                                 outcome_of(unrolled(8), unrolled(4), accepting("938cecc1908fa613"))}) {
    REQUIRE(outcome.failed);
    CHECK_HAS(outcome.notices.at(0), fmt::format("Replace it with {:016x}", outcome.findings[0].fingerprint));
  }
}

TEST_CASE("an acceptance does not cover the same change once more on top of it") {
  const std::string policy = accepting(with_divide(""));
  CHECK(outcome_of(loop("div esi"), loop("div esi | div esi"), policy).failed);
}

TEST_CASE("one cause in many methods, or in the instantiations of one, is one entry") {
  std::string base;
  std::string diff;
  for (const char* name : {"A:M[int]()", "A:M[long]()"}) {
    base += loop("nop", name);
    diff += loop("div ecx", name);
  }
  const Outcome outcome = outcome_of(base, diff);
  REQUIRE(group_findings(outcome, Severity::error).size() == 1);
  CHECK(group_findings(outcome, Severity::error)[0].others.size() == 1);
}

TEST_CASE("every rule is explained") {
  for (const Text rule : rule_names()) {
    std::string text;
    write_explanation(rule, [&](Text part) { text += part; });
    CHECK_HAS(text, "Try");
  }
}

}  // namespace
}  // namespace jitgate::test
