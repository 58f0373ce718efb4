#include "tests/support.h"

namespace jitgate::test {
namespace {

TEST_CASE("every x86 dialect has one spelling") {
  for (const char* line : {"add eax, dword ptr [rdi+4*rcx+0x10]", "add eax,DWORD PTR [rdi+rcx*4+0x10]",
                           "add 0x10(%rdi,%rcx,4),%eax", "add eax, dword ptr [rdi + 4*rcx + 10H]"}) {
    CHECK(respelled(line) == "add eax, [rdi+rcx*4+0x10]");
  }
  CHECK(respelled("add ecx,0xfffffff0") == "add ecx, -0x10");
  CHECK(respelled("cmpl $0x0,0x8(%rax)") == "cmp dword ptr [rax+8], 0");
  CHECK(respelled("movzbl (%rax),%ecx") == respelled("movzx rcx, byte  ptr [rax]"));
  CHECK(respelled("rep movs QWORD PTR es:[rdi],QWORD PTR ds:[rsi]") == "rep movsq");
  CHECK(respelled("lock | xadd dword ptr [rax], ecx") == "lock xadd [rax], ecx");
  CHECK(respelled("vaddps (%rax){1to16},%zmm1,%zmm0{%k1}{z}") == respelled("vaddps zmm0{k1}{z},zmm1,DWORD BCST [rax]"));
  CHECK(respelled("idiv edx:eax, esi") == "idiv esi");
}

TEST_CASE("every arm64 dialect has one spelling") {
  CHECK(respelled("stp fp, lr, [sp,#-16]!", "ARM64") == "stp x29, x30, [sp, #-0x10]!");
  CHECK(respelled("ldr w5, [x0, w5, UXTW #2]", "ARM64") == "ldr w5, [x0, w5, uxtw #2]");
  CHECK(respelled("ld1 {v0.16b-v1.16b}, [x0]", "ARM64") == "ld1 {v0.16b, v1.16b}, [x0]");
  CHECK(respelled("movz w0, #0xCCCD | movk w0, #0x1CCC LSL #16", "ARM64") == "mov w0, #0x1ccccccd");
}

TEST_CASE("an unknown mnemonic is kept and compared") {
  CHECK(respelled("frobnicate rax, 5") == "frobnicate rax, 5");
  CHECK(outcome_of(jit_method("frob rax | ret"), jit_method("grob rax | ret")).summary.changed == 1);
}

TEST_CASE("a large immediate is an address by its use") {
  CHECK(respelled("mov rax, 0x7F12AB340010 | mov rax, [rax]") == "mov rax, ADDR | mov rax, [rax]");
  CHECK(respelled("mov rdi, 0x55D2AB340010 | call CORINFO_HELP_NEWSFAST") ==
        "mov rdi, ADDR | call CORINFO_HELP_NEWSFAST");
  CHECK(respelled("mov rbx, 0x7F12AB400008 | test rbx, rbx") == "mov rbx, ADDR | test rbx, rbx");
  CHECK_HAS(respelled("mov rcx, 0x7F12AB340010 | and rax, rcx"), "0x7f12ab340010");
  CHECK_HAS(respelled("mov rcx, 0x6C00610048 | mov [rsi], rcx"), "0x6c00610048");
  CHECK_HAS(respelled("mov rcx, 0x5AF3107A4000 | cmp rax, rcx"), "0x5af3107a4000");
}

TEST_CASE("a changed constant that looks like an address is a change") {
  const auto with = [](Text value, Text use) {
    return jit_method("mov rcx, " + std::string(value) + " | " + std::string(use) + " | ret");
  };
  CHECK(outcome_of(with("0x7F12AB340010", "xor rax, rcx"), with("0x7F12AB340018", "xor rax, rcx")).summary.changed ==
        1);
  CHECK(
      outcome_of(with("0x7F12AB340010", "mov rax, [rcx]"), with("0x7F12AB340018", "mov rax, [rcx]")).summary.changed ==
      0);
}

TEST_CASE("an address is one value however many parts it took") {
  CHECK(respelled("movz x1, #0x72B8 | movk x1, #0xC09 LSL #16 | movk x1, #1 LSL #32 | ldr x1, [x1]", "ARM64") ==
        respelled("movz x1, #0xC09 LSL #16 | movk x1, #1 LSL #32 | ldr x1, [x1]", "ARM64"));
}

TEST_CASE("the stack cookie is scrubbed, and another stored constant is not") {
  CHECK_HAS(respelled("mov qword ptr [rbp-8], 0x12A7F1 | cmp qword ptr [rbp-8], 0x12A7F1 | je IG02 | call "
                      "CORINFO_HELP_FAIL_FAST | IG02: | ret"),
            "[rbp-8], COOKIE | cmp qword ptr [rbp-8], COOKIE");
  CHECK_HAS(respelled("mov qword ptr [rbp-8], 0x12A7F1 | ret"), "0x12a7f1");
}

TEST_CASE("only the last operand can name a label") { CHECK(respelled("lea first, rax") == "lea first, rax"); }

TEST_CASE("padding is dropped") {
  CHECK(respelled("nop | align [3 bytes for IG02] | xchg ax,ax | data16 cs nop WORD PTR [rax] | ret") == "ret");
}

}  // namespace
}  // namespace jitgate::test
