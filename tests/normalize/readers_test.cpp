#include <algorithm>

#include "normalize/read/formats.h"
#include "normalize/read/perf_report.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string each_line(Text text, Text prefix, Text suffix) {
  std::string out;
  while (!text.empty()) out.append(prefix).append(take_until(text, '\n')).append(suffix);
  return out;
}

std::string one_line(Text text) {
  std::string out;
  while (!text.empty()) out.append(take_token(text)).append(" ");
  return out;
}

TEST_CASE("perf: one recording is the same code in every dialect") {
  const std::string expected = canonical(fixture("perf/count/base.asm"));
  CHECK_HAS(expected, "vpcmpeqb ymm");
  for (const char* dialect : {"att", "stdio", "stdio-att", "counts", "bytes"}) {
    CAPTURE(dialect);
    CHECK(canonical(fixture(std::string("perf/count/base.") + dialect + ".asm")) == expected);
  }
  CHECK(canonical(fixture("perf/count/again.asm")) == expected);
}

TEST_CASE("perf: a listing on one line is the same code") {
  for (const char* name :
       {"perf/count/base.asm", "perf/count/base.att.asm", "perf/digest/diff.asm", "composed/arm64-perf.asm"}) {
    CHECK(canonical(one_line(fixture(name))) == canonical(fixture(name)));
  }
  const Analysis wide = analysed(fixture("composed/avx512-one-line.asm"));
  REQUIRE(wide.loops.size() == 1);
  CHECK(wide.loops[0].progress.bits == 512);
  CHECK(wide.loops[0].progress.bytes_per_turn == 64);
  CHECK(wide.loops[0].share == doctest::Approx(100));
  CHECK_HAS(canonical(fixture("composed/avx512-one-line.asm")), "vfuture  zmm1{k1}{z}, zmm0");
}

TEST_CASE("perf: event groups, source lines and the newer disassemblers") {
  const std::string head =
      "Samples: 2K of events 'anon group { a, b }', 4999 Hz, Event count (approx.): 9, [percent: local period]\nint32 "
      "[a] A::B()[Optimized]() /tmp/jitted-1-2.so\n";
  const Analysis group =
      analysed(head +
               "Percent   xor eax, eax\n   for (int i = 0; i < n; i++)\n  25.00  90.00  2:  add eax, dword ptr [rdi + "
               "4*rcx]\n  75.00  10.00   ↑ jl 2\n   → call *7dad08f0\n   ← ret\n");
  REQUIRE(group.code.size() == 5);
  CHECK(group.code[1].samples == 25);
  CHECK(group.notes[3].expense == Expense::call);
}

TEST_CASE("perf: an operand that one dialect cuts is no change") {
  const auto with = [](Text line) {
    return "Samples: 9  of event 'cpu-clock', [percent: local period]\nvoid [a] A::B()[Optimized]() "
           "/tmp/jitted-1-2.so\n100.00  push rbp\n  " +
           std::string(line) + "\n  ← ret\n";
  };
  CHECK(outcome_of(with("inc DWORD"), with("incl 0x8(%rsi)")).summary.changed == 0);
  CHECK(outcome_of(with("incl 0xc(%rsi)"), with("incl 0x8(%rsi)")).summary.changed == 1);
}

TEST_CASE("perf: a --stdio header that is cut short has no code") {
  CHECK(analysed("Percent | Source code & Disassembly of \n").code.size() == 0);
}

TEST_CASE("perf: the report gives each method's share") {
  Listing listing = listing_of(fixture("perf/digest/diff.asm"));
  apply_perf_report(fixture("perf/digest/diff_functions.txt"), listing);
  REQUIRE(listing.methods.size() == 2);
  CHECK(listing.methods[0].share > listing.methods[1].share);
  CHECK(listing.methods[0].share + listing.methods[1].share > 80);
}

TEST_CASE("perf, samply and a checked JIT give the same arm64 code") {
  for (const char* name : {"composed/samply.annotated-asm.txt", "composed/arm64-checked.dasm"}) {
    const Outcome outcome = outcome_of(fixture("composed/arm64-perf.asm"), fixture(name));
    CHECK(outcome.summary.paired == 1);
    CHECK(outcome.summary.changed == 0);
    CHECK_HAS(outcome.notices.at(0), "differ in format");
    CHECK(analysed(fixture(name)).loops.at(0).progress.bits == 128);
  }
}

TEST_CASE("jit: size, PerfScore and weights are kept") {
  const std::string text = canonical(fixture("composed/arm64-checked.dasm"));
  for (const char* part : {"; size: 52\n", "; perf-score: 34.5\n", "; weight: 4\n"}) CHECK_HAS(text, part);
}

TEST_CASE("jit: .NET 7 on x86, with code bytes") {
  const std::string text = canonical(fixture("composed/x86-net7.dasm"));
  for (const char* part : {"; arch: x86", "; tier: Tier1", "mov      eax, [ADDR]", "[eax+ecx*4+8]"})
    CHECK_HAS(text, part);
}

TEST_CASE("jit: interleaved and cut listings are skipped by name, and the rest is compared") {
  const std::string a = jit_method("ret", "T:A()");
  const std::string b = jit_method("ret", "T:B()");
  const std::string c = jit_method("ret", "T:C()");
  const size_t middle = a.find("et\n");
  const Outcome mixed = outcome_of(a + b + c, a.substr(0, middle) + b + a.substr(middle) + c);
  CHECK(mixed.summary.skipped == 2);
  CHECK(mixed.summary.paired == 1);
  CHECK_HAS(mixed.skipped.at(0).reason, "two JIT threads");
  const Outcome appended = outcome_of(a + b + c, a.substr(0, middle) + b + c);
  CHECK(appended.summary.paired == 2);
  CHECK(appended.skipped.at(0).method == "T:A()");
}

TEST_CASE("jit: the program's own lines are ignored") {
  const std::string text = fixture("jit/count/base.dasm");
  CHECK(canonical("Starting\n" + replace_all(text, "G_M000_IG02: ", "add 3 items to the list\nG_M000_IG02: ") +
                  "Done\n") == canonical(text));
}

TEST_CASE("jit: a log line is no instruction, and hides none") {
  const std::string text = jit_method("inc eax | idiv edx:eax, esi | ret");
  CHECK(canonical(replace_all(text, "       idiv", "      call completed\n       idiv")) == canonical(text));
  for (const Text output : {"Working...", "..."})
    CHECK(canonical(replace_all(text, "       idiv", fmt::format("{}       idiv", output))) == canonical(text));
  CHECK_HAS(canonical(replace_all(text, "esi", "esiDone.")), "; skipped: other output");
}

TEST_CASE("perf: blank values, IPC columns and capstone's arm64 targets") {
  const std::string head =
      "Samples: 2K of event 'cycles', [percent: local period]\nvoid [a] A::B()[Optimized]() /tmp/jitted-1-2.so\n";
  CHECK_FALSE(analysed(head + "Percent  inc eax\n  ret\n").code.sampled);
  const Analysis branches =
      analysed(head + "Percent  IPC Cycle\n         1.25        inc eax\n100.00   2.50     7  ret\n");
  CHECK(branches.code[0].samples == 0);
  CHECK(branches.code[1].samples == 100);
  CHECK(analysed(head + "  mov x2, xzr\n100.00  subs x1, x1, #1\n  b.hi #0x84\n  ret\n").loops.size() == 1);
}

TEST_CASE("BenchmarkDotNet: jobs pair by heading, and a snippet keeps its radix") {
  const std::string text = fixture("composed/two-jobs-asm.md");
  const size_t second = text.rfind("## ");
  CHECK(outcome_of(text, text.substr(second) + text.substr(0, second)).summary.changed == 0);
  CHECK_HAS(canonical("mov rax,[rcx+10]\nret\n"), "[rcx+0x10]");
}

TEST_CASE("BenchmarkDotNet: numbers are hexadecimal, and jobs are kept apart") {
  const std::string text = fixture("composed/two-jobs-asm.md");
  CHECK(listing_of(text).origins.size() == 2);
  CHECK_HAS(canonical(text), "cmp      rcx, 0x400");
  CHECK_HAS(canonical(text), "mov      rax, ADDR");
}

TEST_CASE("SharpLab, Compiler Explorer and a bare snippet") {
  CHECK(analysed(fixture("composed/sharplab.asm")).loops.size() == 1);
  CHECK_HAS(canonical(fixture("composed/sharplab.asm")), "; skipped: SharpLab");
  CHECK(outcome_of(fixture("composed/explorer.asm"), "xor eax, eax\nagain:\nadd eax, edi\ndec edi\njne again\nret")
            .summary.changed == 0);
  CHECK(analysed("top:\nld1w { z1.s }, p7/z, [x0]\nadd z0.s, p7/m, z0.s, z1.s\nsubs w3, w3, w2\nbgt top")
            .loops.at(0)
            .progress.bits == scalable_bits);
}

TEST_CASE("text as people save it gives the same result") {
  for (const char* name :
       {"perf/count/base.asm", "perf/count/base.stdio.asm", "jit/count/base.dasm", "composed/two-jobs-asm.md",
        "composed/samply.annotated-asm.txt", "composed/sharplab.asm", "pairs/base.asm"}) {
    CAPTURE(name);
    const std::string text = fixture(name);
    const std::string expected = canonical(text);
    CHECK(canonical("\xEF\xBB\xBF" + each_line(text, "", "\r\n")) == expected);
    CHECK(canonical(each_line(text, "2026-03-04T05:06:07.1234567Z ", "\n")) == expected);
    CHECK(canonical(each_line(text, "\x1b[1;31m", "\x1b[0m\n")) == expected);
    for (const Text quote : {"> ", "> > "}) CHECK(canonical(each_line(text, quote, "\n")) == expected);
    CHECK(canonical(replace_all(text, "  ", "\xC2\xA0 ")) == expected);
    CHECK(canonical(replace_all(text, "    ", "\t")) == expected);
    CHECK(canonical(replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;")) == expected);
    CHECK(canonical("Here it is:\n\n```\n" + text + "```\nAny ideas?\n") == expected);
  }
  std::string wide = "\xFF\xFE";
  for (const char c : fixture("jit/count/base.dasm")) wide.append({c, '\0'});
  CHECK(canonical(wide) == canonical(fixture("jit/count/base.dasm")));
}

TEST_CASE("normalising twice changes nothing") {
  for (const std::string& name : list_files(fixture_path(""))) {
    if (!name.ends_with("asm") && !name.ends_with("-asm.md")) continue;
    CAPTURE(name);
    const std::string once = canonical(fixture(name));
    CHECK(canonical(once) == once);
  }
}

TEST_CASE("canonical text of a later version, or cut short, is refused") {
  const std::string text = canonical(fixture("perf/count/base.asm"));
  CHECK_HAS(error_of([&] { listing_of(replace_all(text, "listing 1", "listing 2")); }), "upgrade");
  CHECK_HAS(error_of([&] { listing_of(text.substr(0, text.size() - 12)); }), "cut short");
}

}  // namespace
}  // namespace jitgate::test
