// Each assumption keeps one change from failing, and not a real regression right next to it.
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string verdict(const std::string& base, const std::string& diff, Text policy = "") {
  return loud(outcome_of(base, diff, policy));
}

std::string times(int count, Text instructions) {
  std::string text = "nop";
  for (int i = 0; i < count; ++i) text.append(" | ").append(replace_all(instructions, "#", std::to_string(10 + i)));
  return text;
}

TEST_CASE("assumption: turns") {
  const std::string scan = x64_loop("nop");
  const auto halving = [](Text extra) {
    return jit_method(fmt::format("IG02: | {} | imul eax, eax | sar esi, 1 | test esi, esi | jg IG02 | ret", extra));
  };
  const auto walk = [](Text extra) {
    return jit_method(fmt::format("IG02: | {} | mov rbx, [rbx+8] | test rbx, rbx | jne IG02 | ret", extra));
  };
  CHECK_HAS(verdict(scan, walk("imul edx, r14d | popcnt ecx, edx | shl ecx, 2")), "(turns)");
  CHECK(verdict(scan, x64_loop("xor edx, edx | div r14")) == "error division");
  CHECK(outcome_of(halving("nop"), x64_loop("imul eax, eax")).failed);
}

TEST_CASE("a jump that skips the top of a loop does not multiply its iterations") {
  const auto decoding = [](Text top, Text again, Text extra) {
    return jit_method(
        fmt::format("IG02: | {} | IG03: | movzx ecx, byte ptr [rdi] | imul edx, ecx | popcnt r8d, edx | add eax, r8d | "
                    "imul eax, eax | {} | add rdi, rcx | {} | cmp rdi, rsi | jb IG02 | ret",
                    top, extra, again));
  };
  const std::string base = decoding("nop", "nop", "nop");
  const Text skip = "cmp rdi, r10 | jb IG03";
  CHECK_FALSE(outcome_of(base, decoding("mov r9d, [rdi]", skip, "nop")).failed);
  CHECK(outcome_of(base, decoding("mov r9d, [rdi]", skip, times(4, "xor edx, edx | div r#"))).failed);
}

TEST_CASE("extracting a method with many loops is no regression") {
  std::string body = "IG02: | movzx ecx, byte ptr [rdi]";
  for (int loop = 10; loop < 24; ++loop)
    body +=
        fmt::format(" | mov r8, [rdi+8] | IG{0}: | imul eax, eax | mov r8, [r8+{0}] | test r8, r8 | jne IG{0}", loop);
  body += " | add rdi, rcx | cmp rdi, rsi | jb IG02 | ret";
  const std::string extracted =
      jit_method("call [Lib.Demo:Core(int)] | nop | ret") + jit_method(body, "Lib.Demo:Core(int)");
  CHECK(verdict(jit_method(body), extracted, "hot = ['*']").empty());
}

TEST_CASE("assumption: margin") {
  const auto copying = [](Text extra) {
    return jit_method(
        fmt::format("IG02: | mov rax, [rdi] | mov [rsi], rax | mov rax, [rdi+8] | mov [rsi+8], rax | add rsi, 16 | "
                    "add rdi, 16 | {} | cmp rsi, rdx | jb IG02 | ret",
                    extra));
  };
  CHECK(verdict(copying("nop"), copying("mov r8, rcx | sub r8, rsi")) == "warning instruction-cost (margin)");
  CHECK(verdict(copying("nop"),
                copying("mov r8, rcx | sub r8, rsi | lea r9, [rsi+1] | xor r9, r8 | lea r10, [rdi+1] | and r10, r9")) ==
        "error instruction-cost");
}

TEST_CASE("assumption: pgo") {
  const auto ahead = [](const std::string& loop, Text callee, bool is_small) {
    std::string text = canonical(loop + jit_method(fmt::format("{} | ret", callee), "Lib.Demo:Step(int)"));
    text = replace_all(text, "; origin: jit\n", "; origin: jit\n; compiled-ahead: yes\n");
    return is_small ? replace_all(text, "; method: Lib.Demo:Step(int)\n",
                                  "; method: Lib.Demo:Step(int)\n; may-inline: yes\n")
                    : text;
  };
  const auto gains_call = [&](Text callee, bool is_small) {
    return verdict(ahead(x64_loop("nop"), callee, is_small),
                   ahead(x64_loop("call [Lib.Demo:Step(int)]"), callee, is_small));
  };
  CHECK(gains_call("nop", true) == "warning call (pgo)");
  CHECK(gains_call("nop", false) == "error call");
  CHECK(gains_call("div esi", true).starts_with("error"));
}

TEST_CASE("assumption: unknown-callee") {
  const std::string base = x64_loop("call [Log:Write(int)]");
  CHECK(verdict(base, x64_loop("call [Log:Write(int)] | call [Log:Flush()]")) == "warning call (unknown-callee)");
  CHECK(verdict(base, x64_loop("call [Log:Write(int)] | call CORINFO_HELP_NEWSFAST")) == "error allocation");
  CHECK(verdict(x64_loop("nop"), base) == "error call");
  const std::string formatting =
      x64_loop("call [System.Text.StringBuilder:Append(ulong):System.Text.StringBuilder:this]");
  CHECK_FALSE(
      outcome_of(formatting, x64_loop("IG04: | mul r14 | shr rdx, 3 | mov rax, rdx | cmp rdx, 100 | jae IG04")).failed);
  CHECK(outcome_of(formatting, x64_loop("IG04: | imul eax, [r15] | add r15, 4 | cmp r15, r14 | jb IG04")).failed);
}

TEST_CASE("assumption: inlining") {
  const auto on = [](Text runtime, Text extra) {
    const std::string callee = jit_method(times(12, "vsqrtpd xmm0, xmm1") + " | ret", "Lib.Demo:Step(int)");
    return replace_all(canonical(x64_loop(fmt::format("{} | {}", times(8, "vsqrtpd xmm2, xmm3"), extra)) + callee),
                       ".NET 10 or later", runtime);
  };
  constexpr Text call = "call [Lib.Demo:Step(int)]";
  CHECK(verdict(on(".NET 9.0", "nop"), on(".NET 10.0", call)) == "warning call (inlining)");
  CHECK(verdict(on(".NET 10 or later", "nop"), on(".NET 10.0", call)) == "error call");
  CHECK(verdict(on(".NET 9.0", "nop"), on(".NET 10.0", "call CORINFO_HELP_NEWSFAST")) == "error allocation");
}

TEST_CASE("assumption: tiers") {
  const auto at = [](Text tier, Text extra) { return replace_all(x64_loop(extra), "FullOpts", tier); };
  constexpr Text checks = "cmp ecx, r14d | jae IG03 | cmp ecx, r15d | jae IG03";
  CHECK(verdict(at("Tier1", "nop"), at("Tier1-OSR", checks), "[rules]\ntier = 'off'") ==
        "warning bounds-check (tiers)");
  CHECK(verdict(at("Tier1", "nop"), at("Tier1-OSR", "div r14d"), "[rules]\ntier = 'off'") == "error division");
}

TEST_CASE("assumption: rare-path") {
  CHECK(verdict(x64_loop("nop"), x64_loop("cmp ecx, r14d | jl IG04 | call CORINFO_HELP_NEWSFAST | IG04:")) ==
        "warning allocation (rare-path)");
  CHECK(verdict(x64_loop("nop"), x64_loop("call CORINFO_HELP_NEWSFAST")) == "error allocation");

  const std::string grows =
      x64_loop("cmp ecx, r14d | jl IG04 | call [System.Collections.Generic.Stack:Grow()] | IG04:");
  CHECK(verdict(grows, x64_loop("call CORINFO_HELP_NEWARR_1_VC")) == "error allocation");
}

TEST_CASE("a buffer's growth is a slow path behind any number of conditions") {
  constexpr Text grows =
      "cmp ecx, r14d | jl IG04 | cmp ecx, r15d | jl IG05 | IG04: | call [System.Collections.Generic.Stack:Grow()] | "
      "IG05:";
  constexpr Text work = "xor edx, edx | div r14d | div r14d";
  CHECK(verdict(x64_loop(work), x64_loop(fmt::format("{} | {}", grows, work))).empty());
}

TEST_CASE("assumption: branches") {
  const std::string base = x64_loop("cmp ecx, r14d | jle IG04 | mov r14d, ecx | IG04:");
  CHECK(verdict(base, x64_loop("cmp ecx, r14d | cmovg r14d, ecx")) == "warning dependency-chain (branches)");
  CHECK(verdict(base, x64_loop("cmp ecx, r14d | cmovg r14d, ecx | " + times(4, "imul r14d, r14d"))) ==
        "error dependency-chain");
}

TEST_CASE("assumption: paths") {
  constexpr Text power = "call [System.Math:Pow(double,double):double]";
  const auto behind = [&](Text tests, Text extra) {
    return x64_loop(fmt::format("{} | {} | jmp IG05 | IG04: | call [System.Math:Exp(double):double] | IG05: | {}",
                                tests, power, extra));
  };
  const std::string base = behind("cmp ecx, 10 | jl IG04 | cmp ecx, 20 | jg IG04", "nop");
  constexpr Text range_test = "lea edx, [rcx-10] | cmp edx, 11 | jae IG04";
  CHECK_FALSE(outcome_of(base, behind(range_test, "nop")).failed);
  CHECK(outcome_of(base, behind(range_test, times(2, power))).failed);
}

TEST_CASE("an inner loop runs as often with its test at the top as behind a guard") {
  const auto nest = [](Text inner) {
    return x64_loop(fmt::format("call [Lib.List:Count()] | xor r14d, r14d | {} | IG06:", inner));
  };
  constexpr Text work = "vsqrtpd xmm2, [r15+8*r14] | vaddpd xmm1, xmm1, xmm2 | inc r14d";
  const std::string guarded =
      nest(fmt::format("test eax, eax | jle IG06 | IG04: | {} | cmp r14d, eax | jl IG04", work));
  const std::string at_top = nest(fmt::format("jmp IG05 | IG04: | {} | IG05: | cmp r14d, eax | jl IG04", work));
  CHECK(verdict(guarded, at_top).empty());
}

TEST_CASE("assumption: early-exit") {
  const auto search = [](Text extra) {
    return jit_method(fmt::format(
        "IG02: | movzx ecx, byte ptr [rdi] | {} | cmp ecx, edx | je IG03 | inc rdi | dec esi | jne IG02 | IG03: | ret",
        extra));
  };
  CHECK(verdict(search("nop"), search(times(5, "xor ecx, #"))) == "warning instruction-cost (early-exit)");
  CHECK(verdict(search("nop"), search(times(16, "xor ecx, #"))) == "error instruction-cost");
}

TEST_CASE("assumption: other-code") {
  const auto passes = [](Text first) {
    return jit_method(
        fmt::format("IG02: | add eax, [rdi] | {} | add rdi, 4 | cmp rdi, r8 | jb IG02 | IG03: | mov eax, [rsi] | div "
                    "r14d | div r14d | div r14d | add rsi, 4 | cmp rsi, r9 | jb IG03 | ret",
                    first));
  };
  CHECK(verdict(passes("nop"), passes("imul eax, eax")) == "warning dependency-chain (other-code)");
  CHECK(verdict(passes("nop"), passes(times(12, "imul eax, eax"))) == "error dependency-chain");
}

TEST_CASE("loops that all get slower do not hide behind each other") {
  const auto passes = [](Text work) {
    return jit_method(times(12, fmt::format("mov rdi, rsi | IG#: | {} | add rdi, 4 | cmp rdi, r8 | jb IG#", work)) +
                      " | ret");
  };
  CHECK(outcome_of(passes("imul eax, [rdi]"), passes("imul eax, [rdi] | imul eax, eax")).failed);
}

TEST_CASE("more of what a loop did already fails like any other cost") {
  constexpr Text appends = "call [System.Text.StringBuilder:Append(byref,int):this]";
  CHECK(verdict(x64_loop(appends), x64_loop(times(3, appends))) == "error call");
}

TEST_CASE("a throw that is certain has its cost") {
  constexpr Text fails = "Lib.Demo:TryParse(int):bool";
  const std::string caller = x64_loop(fmt::format("call [{}]", fails));
  CHECK(outcome_of(caller + jit_method("xor eax, eax | ret", fails),
                   caller + jit_method("call CORINFO_HELP_THROW | int3", fails))
            .failed);
}

TEST_CASE("a throw helper is not hot, though a loop calls it") {
  constexpr Text helper = "Lib.Throw:TooLong(int)";
  const std::string caller = x64_loop(fmt::format("call [{}]", helper));
  CHECK(loud(outcome_of(caller + jit_method("call [Other.Throw:Argument(int)] | int3", helper),
                        caller + jit_method("call CORINFO_HELP_NEWSFAST | call CORINFO_HELP_THROW | int3", helper)))
            .empty());
}

TEST_CASE("assumption: heat") {
  const auto getter = [](Text body) {
    return jit_method(fmt::format("{} | ret", body), "Lib.Ring:Slot(int):int:this");
  };
  const std::string base = getter(times(24, "add eax, [rdi+#]"));
  const std::string divides = getter(times(24, "add eax, [rdi+#]") + " | div esi");
  CHECK(verdict(base, divides) == "warning division (heat)");
  CHECK(verdict(base, divides, "hot = ['Ring.Slot']") == "error division");
  CHECK(verdict(base, getter(times(8, "div esi"))) == "error division");
}

}  // namespace
}  // namespace jitgate::test
