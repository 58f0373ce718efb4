#include <fmt/core.h>

#include <algorithm>

#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string as_profile(Text first_share, Text second_share, Text extra = "") {
  return fmt::format(
      "Samples: 9K of event 'cpu-clock', [percent: local period]\nvoid [a] A::B()[OptimizedTier1]() "
      "/tmp/jitted-1-2.so\n"
      "{}  10: add eax,DWORD PTR [rdi]\n{}\n  ↑ jne 10\n{}  20: imul rax,rcx\n  ↑ jne 20\n  ← ret\n  30: → call 7000\n "
      "int3\n",
      first_share, extra, second_share);
}

TEST_CASE("each cost is one error on x64 and arm64, and its removal an improvement") {
  struct Case {
    const char *rule, *x64, *arm64;
  };
  for (const Case& change :
       {Case{"bounds-check", "cmp ecx, r14d | jae IG03 | cmp ecx, r15d | jae IG03",
             "cmp w1, w22 | bhs IG03 | cmp w1, w23 | bhs IG03"},
        Case{"lock", "lock | inc dword ptr [r14]", "ldaddal w22, w23, [x24]"},
        Case{"call", "call [Lib.Demo:Step(int):int]",
             "movz x8, #0x10 | movk x8, #0xC09 LSL #16 | movk x8, #1 LSL #32 | ldr x8, [x8] | blr x8"},
        Case{"allocation", "call CORINFO_HELP_NEWSFAST", "bl CORINFO_HELP_NEWSFAST"},
        Case{"stack-traffic", "mov [rbp-8], r12d | mov r12d, [rbp-8]", "str w20, [fp, #16] | ldr w20, [fp, #16]"},
        Case{"division", "div r14d", "udiv w1, w1, w22"},
        Case{"runtime-helper", "call CORINFO_HELP_CHKCASTCLASS", "bl CORINFO_HELP_ASSIGN_REF"}}) {
    for (const auto& [base, diff] :
         {std::pair(x64_loop("nop"), x64_loop(change.x64)), std::pair(arm64_loop("nop"), arm64_loop(change.arm64))}) {
      CHECK(loud(outcome_of(base, diff)) == fmt::format("error {}", change.rule));
      const Outcome undone = outcome_of(diff, base);
      CHECK(loud(undone).empty());
      CHECK(undone.findings.at(0).rule == change.rule);
      CHECK(undone.findings.at(0).direction == Direction::improvement);
    }
  }
}

TEST_CASE("recorded pull requests get the expected finding first, and no other error") {
  const Listing base = listing_of(fixture("pairs/base.asm"));
  const Listing diff = listing_of(fixture("pairs/diff.asm"));
  const Comparison comparison = compare(base, diff, {});
  const Outcome& outcome = comparison.outcome;
  const std::string table = fixture("source/expected.tsv");
  int rows = 0;
  for (Text rest = after(table, "\n"); !rest.empty(); ++rows) {
    const std::string owner = fmt::format("Pairs.{}:", take_until(rest, '\t'));
    const Text expected = take_line(rest);
    // "none" must mean that its methods were judged, not that they were missing.
    int judged = 0;
    for (const PairResult& pair : comparison.pairs) {
      if (pair.base < 0 || !base.methods[pair.base].name.starts_with(owner)) continue;
      CHECK_MESSAGE((expected != "none" || comparison.was_judged(pair)), std::string(base.methods[pair.base].name));
      judged += pair.was_compared() ? 1 : 0;
    }
    CHECK_MESSAGE(judged > 0, owner);
    const Severity least = expected.starts_with("warning") ? Severity::warning : Severity::error;
    std::string found;
    for (const Finding& finding : outcome.findings) {
      if (finding.severity >= least && finding.method.starts_with(owner))
        found += fmt::format("{} {}", name_of(finding.severity), finding.rule);
    }
    CHECK_MESSAGE((found.empty() ? "none" : found) == std::string(expected), owner);
  }
  CHECK(rows >= 30);
}

TEST_CASE("recorded profiles and listings") {
  for (const char* kind : {"perf/{}/{}.asm", "jit/{}/{}.dasm"}) {
    const auto run = [&](Text kernel, Text side) { return fixture(fmt::format(fmt::runtime(kind), kernel, side)); };
    const Outcome narrowed = outcome_of(run("count", "base"), run("count", "diff"));
    REQUIRE(narrowed.failed);
    CHECK_HAS(narrowed.findings[0].message, "narrowed from 256 to 128 bits: 32 -> 16 bytes per iteration");
    CHECK(loud(outcome_of(run("digest", "base"), run("digest", "diff"))).starts_with("error call"));
    // Whether an inlined kernel also reaches Tier1 by itself differs from run to run, and in one of these two
    // threads wrote into each other.
    for (const Text kernel : {"count", "digest"}) {
      CHECK(loud(outcome_of(run(kernel, "base"), run(kernel, "again"), "[rules]\ntier = 'off'\ncoverage = 'off'"))
                .empty());
    }
  }
}

TEST_CASE("real arm64 and AVX-512 code") {
  std::string errors;
  for (const Text target : {"arm64", "avx512"}) {
    const Outcome outcome = outcome_of(fixture(fmt::format("cross/{}/base.asm", target)),
                                       fixture(fmt::format("cross/{}/diff.asm", target)));
    for (const Finding& finding : outcome.findings) {
      if (finding.severity == Severity::error)
        errors += fmt::format("{} {} {} {}\n", target, before(finding.method, ":"), finding.rule, finding.message);
    }
  }
  for (const char* expected : {"arm64 Pairs.VariableLane stack-traffic", "arm64 Pairs.BoxedLast allocation",
                               "gained 1 call (`LostInlining.Step`)", "arm64 Pairs.DivideInsteadOfMultiply division",
                               "from 128 to 64 bits", "from 512 to 256 bits"}) {
    CHECK_HAS(errors, expected);
  }
  CHECK(std::ranges::count(errors, '\n') == 6);
}

TEST_CASE("with samples, only code that ran gates, and a check is known by its shape") {
  CHECK(loud(outcome_of(as_profile("60.01", "39.99"), as_profile("60.01", "39.99", "  ↓ jae 30\n  ↓ jae 30"))) ==
        "error bounds-check");
  CHECK(loud(outcome_of(as_profile(" 0.01", "99.99"), as_profile(" 0.01", "99.99", "  ↓ jae 30"))).empty());
}

TEST_CASE("with samples, a generic method's hot instantiation is compared with the one that took its place") {
  const auto instantiated = [](Text method, int bits, Text work) {
    return fmt::format(
        "; jitgate listing 1\n; origin: jit\n; arch: x64\n; method: A:{}[Vector{}`1[int]](byref)\n; tier: Tier1\n"
        "; share: 100\n; samples: 2000\n 50.00 IG02: {}\n add rdi, {}\n cmp rdi, rsi\n 50.00 jne IG02\n ret\n; end\n"
        "; end of listing\n",
        method, bits, work, bits / 8);
  };
  const std::string wide = instantiated("Sum", 256, "vpaddd ymm0, ymm0, [rdi]");
  constexpr Text unlike =
      "vmovups xmm1, [rdi]\n vpxor xmm1, xmm1, xmm2\n vpsubd xmm0, xmm0, xmm1\n vpor xmm0, xmm0, xmm3";
  CHECK_HAS(loud(outcome_of(wide, instantiated("Sum", 128, unlike))), "error vector-width");
  CHECK_THROWS_WITH(outcome_of(wide, instantiated("Other", 128, unlike)),
                    doctest::Contains("no optimised method in common"));
}

TEST_CASE("a shift must exceed both the floor and sampling error") {
  CHECK(loud(outcome_of(as_profile("60.01", "39.99"), as_profile("20.01", "79.99"))) == "warning hot-spot-shift");
  CHECK(loud(outcome_of(as_profile("60.01", "39.99"), as_profile("50.01", "49.99"))).empty());
  CHECK(loud(outcome_of(as_profile("60.00", "40.00"), as_profile("20.00", "80.00"))).empty());
}

TEST_CASE("a check is the same check when it branches over a jump") {
  CHECK(loud(outcome_of(x64_loop("cmp ecx, r14d | jb IG04 | jmp IG03 | IG04:"), x64_loop("cmp ecx, r14d | jae IG03")))
            .empty());
}

TEST_CASE("a check that comes out of the array store helper is not new") {
  CHECK(loud(outcome_of(x64_loop("call CORINFO_HELP_ARRADDR_ST"),
                        x64_loop("cmp ecx, r14d | jae IG03 | call CORINFO_HELP_ASSIGN_REF")))
            .empty());
}

TEST_CASE("the remainder of a newly vectorised loop is not hot") {
  const std::string vectorised = replace_all(
      x64_loop("cmp ecx, r14d | jae IG03"), "G_M000_IG02:",
      "G_M000_IG08:\n       vpaddd ymm0, ymm0, [rbx]\n       add rbx, 32\n       jne G_M000_IG08\nG_M000_IG02:");
  CHECK(loud(outcome_of(x64_loop("nop"), vectorised)).empty());
}

TEST_CASE("a loop that drops a search of the class library has not lost its vectors") {
  const Outcome outcome =
      outcome_of(x64_loop("call [System.Array:IndexOf[char](char[],char,int,int):int]"), x64_loop("cmp ecx, 32"));
  CHECK(loud(outcome).empty());
  CHECK(outcome.findings.at(0).direction == Direction::improvement);
}

TEST_CASE("a vector loop that gains a call is still a vector loop") {
  const auto with = [](Text extra) {
    return jit_method(
        fmt::format("IG02: | vpaddd ymm0, ymm0, [rcx] | {} | add rcx, 32 | cmp rcx, rbx | jb IG02 | ret", extra));
  };
  CHECK(loud(outcome_of(with("nop"), with("call [A:Log()]"))) == "error call");
}

TEST_CASE("a cloned loop is judged by its fast copy") {
  const std::string checked =
      "IG05: | cmp eax, esi | jae IG09 | imul ecx, [rdi+4*rax] | inc eax | cmp eax, edx | jl IG05 | ret | IG09: | call "
      "CORINFO_HELP_RNGCHKFAIL | int3";
  const std::string cloned = jit_method(
      "cmp edx, esi | jg IG05 | IG02: | imul ecx, [rdi+4*rax] | inc eax | cmp eax, edx | jl IG02 | ret | " + checked);
  // Beside the chain of multiplications the check costs nothing.
  CHECK(loud(outcome_of(cloned, jit_method(checked))) == "warning bounds-check (margin)");
  CHECK(loud(outcome_of(jit_method(checked), cloned)).empty());
}

TEST_CASE("tiers") {
  const auto at = [](Text tier) { return jit_method("ret", "A:B()", tier); };
  CHECK(loud(outcome_of(at("Tier1"), at("Tier0-MinOpts"))) == "error tier");
  CHECK(loud(outcome_of(at("Tier1"), at("Tier0"))) == "warning tier");
  CHECK(loud(outcome_of(at("Tier0") + at("Tier1-OSR") + at("Tier1"), at("Tier1"))).empty());
  CHECK_HAS(error_of([&] { outcome_of(at("Tier0"), at("Tier0")); }), "no optimised method");
}

TEST_CASE("a finding about a whole hot method has an estimate too") {
  const auto estimate = [](const std::string& base, const std::string& diff, Text rule) {
    const Outcome outcome = outcome_of(base, diff);
    const auto found = std::ranges::find(outcome.findings, rule, &Finding::rule);
    REQUIRE(found != outcome.findings.end());
    return found->estimate ? found->estimate->ratio : 0;
  };
  const std::string through_memory = x64_loop("mov eax, [rbp-8] | imul eax, ecx | mov [rbp-8], eax");
  CHECK(estimate(x64_loop("nop"), replace_all(through_memory, "FullOpts", "MinOpts"), "tier") > 2);
  CHECK(estimate(as_profile("60.01", "39.99"), as_profile("20.01", "79.99"), "hot-spot-shift") == doctest::Approx(1));
  CHECK(estimate(x64_loop("cmovl ecx, edx"), x64_loop("jl IG04 | mov ecx, edx | IG04:"), "conditional-move") > 0);
  CHECK(estimate(jit_method("ret", "A:B()"), jit_method("ret", "A:B()", "MinOpts"), "tier") == 0);
}

TEST_CASE("a vectorised method that vanishes is a warning") {
  const std::string other = jit_method("ret", "A:Other()");
  CHECK(loud(outcome_of(as_recorded(other + x64_loop("vpaddd ymm0, ymm0, [rbx]")), as_recorded(other))) ==
        "warning vector-width");
}

TEST_CASE("notes") {
  const auto notes = [](const std::string& base, const std::string& diff) {
    std::string rules;
    for (const Finding& finding : outcome_of(base, diff).findings) rules.append(finding.rule).append(" ");
    return rules;
  };
  CHECK_HAS(notes(x64_loop("cmovl ecx, edx"), x64_loop("jl IG04 | mov ecx, edx | IG04:")), "conditional-move");
  CHECK_HAS(
      notes(jit_method("vaddps ymm0, ymm1, ymm2 | vzeroupper | ret"), jit_method("vaddps ymm0, ymm1, ymm2 | ret")),
      "vzeroupper");
  CHECK_HAS(notes(jit_method("sub rsp, 8 | ret"), jit_method("sub rsp, 200 | ret")), "frame-size");
  CHECK_HAS(notes(jit_method("ret"), replace_all(jit_method("inc eax | ret"), "code 100", "code 180")), "code-size");
  const auto at = [](Text offset, Text extra) {
    return replace_all(x64_loop(extra), "IG02:", fmt::format("IG02: ;; offset={}", offset));
  };
  CHECK_HAS(notes(at("0x20", "nop"), at("0x24", "inc edx")), "loop-alignment");
}

}  // namespace
}  // namespace jitgate::test
