// Each doubt excuses a change, and fails to excuse a real regression right next to it.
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

TEST_CASE("doubt: turns") {
  const std::string scan = x64_loop("nop");
  const auto halving = [](Text extra) {
    return jit_method(fmt::format("IG02: | {} | imul eax, eax | sar esi, 1 | test esi, esi | jg IG02 | ret", extra));
  };
  const auto walk = [](Text extra) {
    return jit_method(fmt::format("IG02: | {} | mov rbx, [rbx+8] | test rbx, rbx | jne IG02 | ret", extra));
  };
  CHECK_HAS(verdict(scan, walk("xor edx, edx | div r14 | popcnt ecx, edx | shl ecx, 2")), "(turns)");
  CHECK(verdict(scan, x64_loop("xor edx, edx | div r14")) == "error division");
  CHECK(outcome_of(halving("nop"), x64_loop("imul eax, eax")).failed);
}

TEST_CASE("doubt: margin") {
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

TEST_CASE("doubt: pgo") {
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

TEST_CASE("doubt: unknown-callee") {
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

TEST_CASE("doubt: tiers") {
  const auto at = [](Text tier, Text extra) { return replace_all(x64_loop(extra), "FullOpts", tier); };
  constexpr Text checks = "cmp ecx, r14d | jae IG03 | cmp ecx, r15d | jae IG03";
  CHECK(verdict(at("Tier1", "nop"), at("Tier1-OSR", checks), "[rules]\ntier = 'off'") ==
        "warning bounds-check (tiers)");
  CHECK(verdict(at("Tier1", "nop"), at("Tier1-OSR", "div r14d"), "[rules]\ntier = 'off'") == "error division");
}

TEST_CASE("doubt: rare-path") {
  CHECK(verdict(x64_loop("nop"), x64_loop("cmp ecx, r14d | jl IG04 | call CORINFO_HELP_NEWSFAST | IG04:")) ==
        "warning allocation (rare-path)");
  CHECK(verdict(x64_loop("nop"), x64_loop("call CORINFO_HELP_NEWSFAST")) == "error allocation");

  const std::string grows =
      x64_loop("cmp ecx, r14d | jl IG04 | call [System.Collections.Generic.Stack:Grow()] | IG04:");
  CHECK_FALSE(outcome_of(grows, x64_loop("cmp ecx, r14d | jl IG04 | call CORINFO_HELP_NEWARR_1_VC | jmp IG05 | IG04: | "
                                         "call [A:Push()] | IG05:"))
                  .failed);
  CHECK(verdict(grows, x64_loop("call CORINFO_HELP_NEWARR_1_VC")) == "error allocation");
}

TEST_CASE("doubt: branches") {
  const std::string base = x64_loop("cmp ecx, r14d | jle IG04 | mov r14d, ecx | IG04:");
  CHECK(verdict(base, x64_loop("cmp ecx, r14d | cmovg r14d, ecx")) == "warning dependency-chain (branches)");
  CHECK(verdict(base, x64_loop("cmp ecx, r14d | cmovg r14d, ecx | " + times(4, "imul r14d, r14d"))) ==
        "error dependency-chain");
}

TEST_CASE("doubt: paths") {
  const auto with_paths = [](int count, Text extra) {
    return x64_loop(times(count, "cmp ecx, # | jl IG# | xor r14d, ecx | IG#:") + " | " + std::string(extra));
  };
  CHECK(verdict(with_paths(6, "nop"), with_paths(9, "nop")) == "warning dependency-chain (paths)");
  CHECK(verdict(with_paths(6, "nop"), with_paths(6, "div r15d")) == "error division");
  CHECK(verdict(with_paths(6, "nop"), with_paths(7, "call CORINFO_HELP_NEWSFAST")) == "error allocation");
}

TEST_CASE("doubt: early-exit") {
  const auto search = [](Text extra) {
    return jit_method(fmt::format(
        "IG02: | movzx ecx, byte ptr [rdi] | {} | cmp ecx, edx | je IG03 | inc rdi | dec esi | jne IG02 | IG03: | ret",
        extra));
  };
  CHECK(verdict(search("nop"), search(times(4, "xor ecx, #"))) == "warning instruction-cost (early-exit)");
  CHECK(verdict(search("nop"), search(times(12, "xor ecx, #"))) == "error instruction-cost");
}

TEST_CASE("doubt: feature") {
  constexpr Text appends = "call [System.Text.StringBuilder:Append(byref,int):this]";
  const std::string base = x64_loop(appends);
  const std::string more = x64_loop(times(2, appends));
  CHECK(verdict(base, more) == "warning call (feature)");
  CHECK(verdict(base, more, "hot = ['Demo.Run']") == "error call");
  CHECK(verdict(base, x64_loop(std::string(appends) + " | lock | inc dword ptr [r14]")) == "error lock");
}

TEST_CASE("doubt: heat") {
  const auto getter = [](Text body) {
    return jit_method(fmt::format("{} | ret", body), "Lib.Ring:Slot(int):int:this");
  };
  const std::string base = getter(times(24, "add eax, [rdi+#]"));
  const std::string divides = getter(times(24, "add eax, [rdi+#]") + " | div esi | div esi");
  CHECK(verdict(base, divides) == "warning division (heat)");
  CHECK(verdict(base, divides, "hot = ['Ring.Slot']") == "error division");
  CHECK(verdict(base, getter(times(6, "div esi"))) == "error division");
}

}  // namespace
}  // namespace jitgate::test
