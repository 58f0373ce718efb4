#include <algorithm>

#include "engine/cost/summary.h"
#include "engine/model/wording.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

// "6, a dependency chain"
std::string turn_of(Text body, Text arch = "X64") {
  const Text end = arch == "X64" ? "dec esi | jne IG02 | ret" : "sub w1, w1, #1 | cbnz w1, IG02 | ret lr";
  const Analysis analysis = analysed(jit_method(fmt::format("IG02: | {} | {}", body, end), "A:B()", "FullOpts", arch));
  const Work work = cost_of(analysis, no_callees).works.at(0);
  return fmt::format("{}, {}", rough_number(work.turn.total()), bound_text(work.bound));
}

std::string multiply_adds(const std::array<int, 4>& accumulators) {
  std::string body;
  for (size_t i = 0; i < accumulators.size(); ++i)
    body += fmt::format("vfmadd231ps ymm{}, ymm8, [rdi+{}] | ", accumulators[i], 32 * i);
  return jit_method("IG02: | " + body + "add rdi, 128 | cmp rdi, rsi | jb IG02 | ret");
}

std::string kernel(int bits, Text extra = "nop") {
  return jit_method(fmt::format("IG02: | vpaddd {0}0, {0}0, [rdi] | {1} | add rdi, {2} | cmp rdi, rsi | jb IG02 | ret",
                                bits == 512 ? "zmm" : "ymm", extra, bits / 8));
}

TEST_CASE("an iteration costs its longest chain or its busiest unit") {
  CHECK(turn_of("vaddps ymm0, ymm0, [rdi] | vaddps ymm0, ymm0, [rdi+32] | add rdi, 64") == "6, a dependency chain");
  CHECK(turn_of("vaddps ymm0, ymm0, [rdi] | vaddps ymm1, ymm1, [rdi+32] | add rdi, 64") == "3, a dependency chain");
  CHECK(turn_of("imul eax, [rdi] | xor eax, eax | add rdi, 4").starts_with("1, "));
  CHECK_HAS(turn_of("mov eax, [rdi] | xor edx, edx | div ecx | add rdi, 4"), "divi");
  CHECK_HAS(turn_of("lock | inc dword ptr [rdi]"), "atomic operations");
}

TEST_CASE("chains run through memory, flags and merged lanes") {
  CHECK_HAS(turn_of("vmovsd xmm0, [rcx] | vaddsd xmm0, xmm0, [rdi] | vmovsd [rcx], xmm0 | add rdi, 8"),
            "through memory");
  CHECK_HAS(turn_of("cmp eax, [rdi] | cmovl eax, [rdi] | add rdi, 4"), "2, a dependency chain");
  CHECK_HAS(turn_of("vmulps zmm0 {k1}, zmm1, [rdi] | add rdi, 64"), "3, a dependency chain");
  CHECK_HAS(turn_of("mov [rsp], eax | mov [rsp+4], eax | mov rcx, [rsp]"), "a store and its reload");
}

TEST_CASE("on arm64 an accumulator is needed later than the factors") {
  CHECK(turn_of("ldr q1, [x0], #16 | fmla v0.4s, v1.4s, v2.4s", "ARM64") == "2, a dependency chain");
  CHECK(turn_of("ldr q1, [x0], #16 | fmla v0.4s, v0.4s, v1.4s", "ARM64") == "4, a dependency chain");
}

TEST_CASE("one accumulator in place of four fails, with its estimate") {
  const Outcome outcome = outcome_of(multiply_adds({0, 1, 2, 3}), multiply_adds({0, 0, 0, 0}));
  REQUIRE(loud(outcome) == "error dependency-chain");
  const Estimate& estimate = *outcome.findings[0].estimate;
  CHECK(estimate.ratio == doctest::Approx(4));
  CHECK(estimate.text ==
        "Estimate: 4x the time (3.8x to 4x): 0.0312 -> 0.125 cycles per byte, bound by a dependency chain, on an input "
        "of 4096 bytes.");
}

TEST_CASE("a loop over the bits of an array makes an iteration for each, unless they stand for its bytes") {
  const auto over = [](Text body) {
    return jit_method(fmt::format("IG02: | {} | inc ecx | cmp ecx, esi | jl IG02 | ret", body));
  };
  const std::string by_bit = over("mov r8d, ecx | sar r8d, 6 | shrx rdx, [rdi+8*r8], rcx | and edx, 1 | add eax, edx");
  const Outcome outcome = outcome_of(over("popcnt rdx, qword ptr [rdi+8*rcx] | add eax, edx"), by_bit);
  REQUIRE(outcome.failed);
  CHECK(outcome.findings[0].estimate->ratio > 60);
  CHECK(outcome_of(over("movzx edx, byte ptr [rdi+rcx] | add eax, edx"), by_bit).findings.at(0).estimate->ratio < 2);
}

TEST_CASE("one allocation before a long loop is a warning, weighed against the whole call") {
  const std::string diff =
      replace_all(x64_loop("nop"), "G_M000_IG02:", "       call CORINFO_HELP_NEWSFAST\nG_M000_IG02:");
  const Outcome outcome = outcome_of(x64_loop("nop"), diff);
  REQUIRE(loud(outcome) == "warning allocation");
  CHECK_HAS(outcome.findings[0].estimate->text, "With the loops, that is 1x.");
}

TEST_CASE("a check beside a long chain is free, and only the policy makes it an error") {
  const std::string base = x64_loop("imul r12d, ecx");
  const std::string diff = x64_loop("imul r12d, ecx | cmp ecx, r14d | jae IG03");
  CHECK(loud(outcome_of(base, diff)) == "warning bounds-check (margin)");
  CHECK(loud(outcome_of(base, diff, "[rules]\nbounds-check = 'error'")) == "error bounds-check");
}

TEST_CASE("a narrower kernel fails only if it is slower, and is reported either way") {
  CHECK(loud(outcome_of(kernel(512), kernel(256))) == "error vector-width");
  CHECK(loud(outcome_of(kernel(512), kernel(256), "[thresholds]\nslower = 3")) == "warning vector-width");
  const Outcome faster = outcome_of(kernel(512, "vpcompressd [rdx] {k1}, zmm0"), kernel(256));
  CHECK_FALSE(faster.failed);
  CHECK(std::ranges::count(faster.findings, "vector-width", &Finding::rule) == 1);
}

TEST_CASE("a scalar loop in place of the class library's search fails, and the reverse passes") {
  const std::string search = jit_method("call [System.SpanHelpers:IndexOfValueType[byte](byref,byte,int):int] | ret");
  const std::string loop = jit_method(
      "xor eax, eax | IG02: | cmp byte ptr [rdi+rax], 10 | je IG03 | inc eax | cmp eax, esi | jl IG02 | IG03: | ret");
  CHECK(loud(outcome_of(search, loop)) == "error vector-width");
  CHECK(loud(outcome_of(loop, search)).empty());
}

}  // namespace
}  // namespace jitgate::test
