// Listings in the shapes that people post.
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string names_in(Text text) {
  std::string names;
  for (const Method& method : listing_of(text).methods) names += fmt::format("[{}]", method.name);
  return names;
}

bool is_same_code(Text base, Text diff) {
  const Summary summary = outcome_of(base, diff).summary;
  return summary.paired > 0 && summary.changed + summary.skipped + summary.added + summary.removed == 0;
}

constexpr Text first_body = "; Lib.Bench.First()\n       mov       eax,1\n       ret\n; Total bytes of code 6\n";
constexpr Text second_body =
    "; Lib.Bench.Second(Int32)\n       lea       eax,[rdx+10]\n       ret\n; Total bytes of code 4\n";

TEST_CASE("posted: several methods in one fence, in none, and in two formats") {
  const std::string both = fmt::format("{}{}", first_body, second_body);
  CHECK(names_in("```assembly\n" + both + "```\n") == "[Lib.Bench.First()][Lib.Bench.Second(Int32)]");
  CHECK(names_in("Before my change:\n" + both) == "[Lib.Bench.First()][Lib.Bench.Second(Int32)]");
  CHECK(names_in(fmt::format("```assembly\n{}```\nAnd the callee:\n```\n{}```\n", first_body,
                             jit_method("ret", "A:B()"))) == "[Lib.Bench.First()][A:B()]");
  CHECK(names_in("G_M1_IG01:\n  inc eax\n  ret\n\nG_M2_IG01:\n  dec eax\n  ret\n") == "[][]");
}

TEST_CASE("posted: headings that are short, generic or missing") {
  CHECK(names_in("; Method Program:Sum\nG_M1_IG01:\n       inc eax\n       ret\n") == "[Program:Sum]");
  CHECK(names_in("C.Add[[System.Int32, System.Private.CoreLib]](Int32)\n    L0000: inc eax\n    L0002: ret\n") ==
        "[C.Add[[System.Int32, System.Private.CoreLib]](Int32)]");
  CHECK(names_in("G_M1_IG02:\n       inc      eax\n       ret\n; Total bytes of code 3, prolog size 0, PerfScore 1.25, "
                 "instruction count 2 (MethodHash=0a1b2c3d) for method A:B(int):int (FullOpts)\n") == "[A:B(int):int]");
}

TEST_CASE("posted: addresses, remarks and elisions are not code") {
  const Text plain = "again:\nadd eax, ecx\ndec ecx\njne again\nret\n";
  CHECK(is_same_code(plain,
                     "00007FFB12340010  add eax,ecx\n00007FFB12340012  dec ecx\n00007FFB12340014  jne "
                     "00007FFB12340010\n00007FFB12340016  ret\n"));
  CHECK(is_same_code(plain, "again:\nadd eax, ecx   <-- the sum\ndec ecx\njne again  <--- hot\nret\n"));
  CHECK_HAS(respelled("call [A+<<-ctor>b__7_0>d:Run()] | call [A+<<<Main>$>g__F>d:Run()] | ret"),
            "<<<Main>$>g__F>d:Run()");
  CHECK(analysed(fmt::format("push rbp\n...\n{}", plain)).loops.size() == 1);
  const Text short_addresses =
      "```assembly\n; A.B()\nM00_L00:\n       add       eax,ecx\n       dec       ecx\n       jne       short "
      "0000000000000010\n       ret\n"
      "; Total bytes of code 7\n```\n";
  CHECK(analysed(short_addresses).loops.size() == 1);
}

TEST_CASE("posted: a jump out of a fragment is no call, and survives normalising") {
  const std::string fragment = "G_M1_IG04:\n  mov ecx, edx\n  add eax, ecx\n";
  const std::string leaving = fragment + "  jmp SHORT G_M1_IG09\n";
  CHECK(loud(outcome_of(fragment, leaving)).empty());
  CHECK(canonical(canonical(leaving)) == canonical(leaving));
  CHECK(is_same_code(leaving, canonical(leaving)));
}

TEST_CASE("posted: code that cannot be read is reported") {
  const std::string method = x64_loop("nop");
  const Outcome outcome =
      outcome_of(method, method + "| 12 | vpaddd ymm0, ymm0, ymm1 |\n| 13 | add rax, qword ptr [rdi+8] |\n");
  CHECK(loud(outcome) == "warning coverage");
  CHECK_HAS(outcome.findings.at(0).message, "2 lines look like code");
}

TEST_CASE("posted: LINQPad's rows, with and without their title") {
  const Text rows = "L0000\tadd\teax, ecx\nL0002\tdec\tecx\nL0004\tjne\tshort L0000\nL0006\tret\t\n";
  CHECK(names_in(fmt::format("Sums.Add (Int32)\n{}", rows)) == "[Sums.Add(Int32)]");
  CHECK(analysed(fmt::format("Sums.Add (Int32)\n{}", rows)).loops.size() == 1);
  CHECK(analysed(rows).loops.size() == 1);
}

TEST_CASE("posted: perf's screen is a window, which needs most of the samples") {
  const auto screen = [](Text hottest, Text work) {
    return fmt::format(
        "Percent│    ↓ jle    4c\n {} │1a:┌─→{}\n  5.00 │   │  add    rdi,0x4\n       │   ├──dec    esi\n"
        "  5.00 │   └──jne    1a\nPress 'h' for help on key bindings\n",
        hottest, work);
  };
  const std::string title =
      "Samples: 9K of event 'cpu-clock', 4000 Hz\nvoid [a] A::B()[OptimizedTier1]  /tmp/jitted-1-2.so [Percent: local "
      "period]\n";
  for (const std::string& above : {title, std::string()}) {
    const std::string base = above + screen("85.00", "add    eax,edx");
    CHECK(loud(outcome_of(base, above + screen("85.00", "div    ecx"))) == "error division");
    CHECK(outcome_of(base, base).unaccounted.size() == 1);
    CHECK_HAS(error_of([&] { outcome_of(base, above + screen("20.00", "add    eax,edx")); }), "cut short");
  }
}

TEST_CASE("posted: on one line, an instruction survives a name that perf cut at any place") {
  std::string name = "void [a] A::B(";
  for (int count = 0; count < 12; ++count) name += "valuetype Lib.Mode,";
  name += "int32)[OptimizedTier1]";
  for (size_t kept = 160; kept < 200; ++kept) {
    const std::string lines = fmt::format(
        "Samples: 9K of event 'cpu-clock', [percent: local period]\n{}() /tmp/jitted-1-2.so\n"
        "100.00  vxorps xmm2,xmm1,XMMWORD PTR [rip+0x286]  # af0 <{}\n  vaddss xmm0,xmm0,xmm2\n  ← ret\n",
        name, trim(name.substr(0, kept)));
    CHECK_MESSAGE(is_same_code(lines, replace_all(lines, "\n", " ")), kept);
  }
}

TEST_CASE("posted: .NET 11 names an arm64 callee on the call") {
  CHECK(loud(outcome_of(arm64_loop("nop"), arm64_loop("blr x3 // code for CORINFO_HELP_NEWSFAST"))) ==
        "error allocation");
}

TEST_CASE("posted: the instructions and helpers of newer runtimes") {
  CHECK(loud(outcome_of(x64_loop("vaddsh xmm0, xmm0, xmm1"), x64_loop("vdivsh xmm0, xmm0, xmm1"))) == "error division");
  CHECK(analysed(x64_loop("vaddsh xmm0, xmm0, xmm1")).loops.at(0).progress.bits == 0);
  CHECK_HAS(respelled("add r16, r17, r31 | ccmpne {dfv=of,zf} r18d, 1 | push2 r20, r21"), "add r16, r17, r31 | ccmpne");
  const auto managed = [](Text extra) {
    return replace_all(x64_loop(extra), "CORINFO_HELP_RNGCHKFAIL",
                       "[Internal.Runtime.CompilerHelpers.ThrowHelpers:ThrowIndexOutOfRangeException()]");
  };
  CHECK(loud(outcome_of(managed("nop"), managed("cmp ecx, r14d | jae IG03 | cmp ecx, r15d | jae IG03"))) ==
        "error bounds-check");
}

TEST_CASE("scrubbing: what differs between runs, and what does not") {
  const auto same = [](Text pattern, Text base, Text diff) {
    return is_same_code(jit_method(fmt::format(fmt::runtime(pattern), base)),
                        jit_method(fmt::format(fmt::runtime(pattern), diff)));
  };
  CHECK(same("mov eax, {} | mov eax, dword ptr [rax] | ret", "0x4A3C1020", "0x5B7D2040"));
  CHECK_FALSE(same("mov eax, dword ptr [rdi+{}] | ret", "0x10000000", "0x20000000"));
  CHECK(same("call [BenchmarkDotNet.Autogenerated.Runnable_{}:Work():int:this] | ret", "0", "3"));
  CHECK_FALSE(same("call [Lib.Runnable_{}:Work()] | ret", "0", "3"));
  CHECK(same("mov edi, {} | mov rsi, 0x7F1234567000 | call [CORINFO_HELP_STRCNS] | ret", "0x1D", "0x4F"));
}

}  // namespace
}  // namespace jitgate::test
