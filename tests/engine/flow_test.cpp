#include <algorithm>

#include "tests/support.h"

namespace jitgate::test {
namespace {

TEST_CASE("loops come from the graph, not from backward jumps") {
  CHECK(analysed(jit_method("test edi, edi | je IG03 | IG02: | ret | IG03: | xor eax, eax | jmp IG02")).loops.empty());
  const Analysis rotated =
      analysed(jit_method("jmp IG03 | IG02: | dec edi | IG03: | test edi, edi | js IG05 | IG04: | jne IG02 | ret | "
                          "IG05: | neg edi | jmp IG04"));
  REQUIRE(rotated.loops.size() == 1);
  CHECK(rotated.graph.loops[0].blocks.size() == 4);
}

TEST_CASE("loops nest, and may have two entries") {
  const Analysis nested =
      analysed(jit_method("IG02: | mov ecx, 8 | IG03: | dec ecx | jne IG03 | dec edi | jne IG02 | ret"));
  REQUIRE(nested.loops.size() == 2);
  CHECK(nested.graph.loops[1].parent == 0);
  CHECK(analysed(jit_method("test esi, esi | je IG03 | IG02: | inc eax | IG03: | dec edi | jne IG02 | ret"))
            .loops.size() == 1);
}

TEST_CASE("a jump table closes a loop") {
  const std::string code =
      "IG02: | lea rcx, [reloc @RWD00] | add rcx, rdx | jmp rcx | IG03: | jmp IG02 | IG04: | ret | RWD00 dd 1h ; case "
      "IG03 | dd 2h ; case IG04";
  CHECK(analysed(replace_all(jit_method(code), "       RWD00", "RWD00")).loops.size() == 1);
}

TEST_CASE("bytes per iteration and unrolling follow derived and spilled indexes") {
  const LoopFacts spilled =
      analysed(jit_method("push rbp | mov rbp, rsp | IG02: | mov eax, [rbp-4] | movsxd rcx, eax | add edx, [rdi+4*rcx] "
                          "| add edx, [rdi+4*rcx+4] | add eax, 2 | mov [rbp-4], eax | jne IG02 | ret"))
          .loops.at(0);
  CHECK(spilled.progress.bytes_per_turn == 8);
  CHECK(spilled.progress.unroll == 2);
  const LoopFacts paired =
      analysed(
          jit_method("IG02: | ldp q0, q1, [x0], #32 | add v2.4s, v0.4s, v1.4s | subs x1, x1, #8 | bne IG02 | ret lr",
                     "A:B()", "FullOpts", "ARM64"))
          .loops.at(0);
  CHECK(paired.progress.bytes_per_turn == 32);
  CHECK(paired.progress.unroll == 2);
}

TEST_CASE("a load that names no register is not unrolled") {
  const std::string text =
      jit_method("IG02: | ldr [x0] | add x0, x0, #16 | bne IG02 | ret lr", "A:B()", "FullOpts", "ARM64");
  CHECK(analysed(text).loops.at(0).progress.unroll == 1);
}

TEST_CASE("a copy that counts blocks is as wide as its moves") {
  const auto copy = [](Text reg, int bytes) {
    return jit_method(fmt::format(
        "IG02: | vmovups {0}, [rdi] | vmovups [rdx], {0} | add rdi, {1} | add rdx, {1} | dec esi | jne IG02 | ret", reg,
        bytes));
  };
  CHECK(loud(outcome_of(copy("ymm0", 32), copy("xmm0", 16))) == "error vector-width");
}

TEST_CASE("vector registers alone do not make a vector loop") {
  const auto bits = [](const std::string& body) {
    return analysed(jit_method("IG02: | " + body + " | dec esi | jne IG02 | ret")).loops.at(0).progress.bits;
  };
  CHECK(bits("vmovsd xmm1, [rdi] | vandpd xmm1, xmm1, xmm2 | vaddsd xmm0, xmm0, xmm1 | add rdi, 8") == 0);
  CHECK(bits("vcvttsd2si rax, xmm0 | vmovd xmm0, rax | vpbroadcastq xmm0, xmm0 | vpblendvb xmm0, xmm0, [reloc @RWD00], "
             "xmm1") == 0);
  CHECK(bits("mov rax, [rdi] | vmovups ymm0, [rax+12] | vpxor ymm0, ymm0, [reloc @RWD00] | vptest ymm0, ymm0 | add "
             "rdi, 8") == 0);
  CHECK(bits("vpxor ymm0, ymm0, [rdi] | add rdi, 32") == 256);
}

TEST_CASE("the prolog's zeroing loop only prepares the stack") {
  CHECK(analysed(jit_method("push rbp | mov rbp, rsp | mov rax, -96 | vmovdqa [rax+rbp], xmm8 | add rax, 16 | jne "
                            "SHORT -3 instr | ret"))
            .loops.at(0)
            .prepares_stack);
}

TEST_CASE("a constant start and end give the number of iterations, and a halved count is no scan") {
  const auto progress = [](Text code) { return analysed(jit_method(code)).loops.at(0).progress; };
  CHECK(progress("xor ecx, ecx | IG02: | add eax, [rdi+4*rcx] | inc ecx | cmp ecx, 8 | jl IG02 | ret").turns == 8);
  CHECK_FALSE(progress("xor ecx, ecx | IG02: | add eax, [rdi+4*rcx] | inc ecx | cmp ecx, esi | jl IG02 | ret").turns);
  CHECK(progress("IG02: | imul eax, eax | sar esi, 1 | test esi, esi | jg IG02 | ret").pace == Pace::halving);
  CHECK(progress("IG02: | mov rdi, [rdi+8] | test rdi, rdi | jne IG02 | ret").pace == Pace::open);
}

TEST_CASE("expensive work behind a condition is rare, unless it guards against zero or a profile put it in line") {
  const auto frequency_of_call = [](const std::string& text) {
    const Analysis analysis = analysed(text);
    const auto call = std::ranges::find(analysis.notes, Expense::call, &Note::expense);
    return analysis.block_at(static_cast<int>(call - analysis.notes.begin())).frequency;
  };
  const std::string logs = x64_loop("cmp ecx, r14d | je IG04 | call [Log:Write()] | IG04:");
  CHECK(frequency_of_call(logs) < 0.1);
  CHECK(frequency_of_call(x64_loop("test ecx, ecx | je IG04 | mov edi, ecx | call [A:Copy(int)] | jmp IG05 | IG04: | "
                                   "mov rax, [r14] | IG05:")) > 0.5);
  CHECK(frequency_of_call(
            x64_loop("test ecx, ecx | je IG04 | call [System.Array:IndexOf[int](int[],int,int,int)] | IG04:")) > 0.5);
  const std::string tier1 = replace_all(logs, "FullOpts", "Tier1");
  CHECK(frequency_of_call(replace_all(tier1, "Unix\n", "Unix\n; with Dynamic PGO: fgCalledCount is 36\n")) > 0.5);
  CHECK(frequency_of_call(replace_all(tier1, "Unix\n", "Unix\n; with Synthesized PGO: fgCalledCount is 100\n")) < 0.1);
}

TEST_CASE("a loop that flows on into one with fewer checks is not its slow copy") {
  const Analysis analysis = analysed(
      jit_method("test esi, esi | jl IG04 | IG02: | cmp esi, edx | jae IG09 | imul ecx, [rdi+4*rsi] | dec esi | jns "
                 "IG02 | IG04: | "
                 "imul ecx, [rdi+4*rdx] | dec edx | jns IG04 | ret | IG09: | call CORINFO_HELP_RNGCHKFAIL | int3"));
  CHECK(std::ranges::count(analysis.loops, true, &LoopFacts::slow_clone) == 0);
}

TEST_CASE("thousands of nested loops are all found") {
  constexpr int depth = 3000;
  std::string code;
  for (int level = 0; level < depth; ++level) code += fmt::format("IG{}: | inc eax | ", 100 + level);
  for (int level = depth - 1; level >= 0; --level) code += fmt::format("dec ecx | jne IG{} | ", 100 + level);
  const std::string base = jit_method(code + "ret");
  CHECK(analysed(base).graph.loops.back().depth == depth);
  CHECK(outcome_of(base, jit_method(code + "neg eax | ret")).summary.changed == 1);
}

}  // namespace
}  // namespace jitgate::test
