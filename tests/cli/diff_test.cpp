#include <algorithm>

#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string base() { return fixture_path("perf/count/base.asm"); }
std::string diff() { return fixture_path("perf/count/diff.asm"); }

void check_refused(const Finished& run, const std::string& cause) {
  CHECK(run.status == 2);
  CHECK(std::ranges::count(run.errors, '\n') == 1);
  CHECK_HAS(run.errors, cause);
}

TEST_CASE("the exit status and the verdict follow --fail-on together") {
  const Sandbox box;
  const Finished failed = box.run({"diff", base(), diff()});
  CHECK(failed.status == 1);
  CHECK(failed.output.starts_with("FAIL"));
  CHECK(box.run({"diff", diff(), base()}).status == 0);
  const Finished excused = box.run({"diff", base(), diff(), "--fail-on", "never", "--json", "-"});
  CHECK(excused.status == 0);
  CHECK_HAS(excused.output, R"("verdict": "pass")");
}

TEST_CASE("bad input is exit 2 with one line, and leaves no stale report") {
  const Sandbox box;
  REQUIRE(box.run({"diff", base(), base(), "--json", "report.json"}).status == 0);
  check_refused(box.run({"diff", base(), "absent.asm", "--json", "report.json"}), "absent.asm: cannot read");
  CHECK_FALSE(box.has("report.json"));
  check_refused(box.run({"diff", base(), box.write("empty", "\n")}), "empty: the file is empty");
  check_refused(box.run({"diff", base(),
                         box.write("binary", std::string("\x7F"
                                                         "ELF\0\0",
                                                         6))}),
                "binary: binary data");
  check_refused(box.run({"diff", base(), box.write("prose", "Please add the listing.\nThanks.\n")}),
                "prose: not a disassembly listing");
  check_refused(box.run({"diff", base(), fixture_path("composed/arm64-perf.asm")}), "one architecture");
  check_refused(box.run({"diff", base(), fixture_path("composed/avx512-one-line.asm")}),
                "no optimised method in common");
  check_refused(box.run({"diff", base(), box.write("cut", before(fixture("perf/count/base.asm"), "vpmovmskb"))}),
                "cut: cannot compare Program::Count(): its listing is cut short");
  check_refused(box.run({"diff", base(), diff(), "--filter", "Nothing"}), "no method matches");
  check_refused(box.run({"diff", base(), diff(), "--bogus"}), "--bogus");
  check_refused(box.run({"diff", base(), box.write("long", std::string(17 << 20, 'x'))}), "limit of 16 MiB");
}

TEST_CASE("an input is never overwritten") {
  const Sandbox box;
  box.write("run.asm", fixture("perf/count/base.asm"));
  check_refused(box.run({"diff", "run.asm", diff(), "--json", "./run.asm"}), "one of the inputs");
  CHECK(box.read("run.asm") == fixture("perf/count/base.asm"));
}

TEST_CASE("the artifacts, compared again, give the same findings") {
  const Sandbox box;
  for (const char* pair : {"perf/digest/{base,diff}.asm", "jit/count/{base,diff}.dasm", "pairs/{base,diff}.asm"}) {
    const Finished run = box.shell("rm -rf out; jitgate diff $FIXTURES/" + std::string(pair) +
                                   " --out out --all >first; jitgate diff out --all >second; cat out/*.diff");
    CHECK_HAS(box.read("first"), "error");
    CHECK(box.read("first") == box.read("second"));
    CHECK_HAS(run.output, "\n+++ diff_asm_");
  }
}

TEST_CASE("colour marks only the changed operand, and only when asked for") {
  const Sandbox box;
  CHECK_FALSE(contains(box.run({"diff", base(), diff(), "-u"}).output, '\x1b'));
  CHECK_HAS(box.run({"diff", base(), diff(), "-y", "--color", "always"}).output, "vpmovmskb e");
  CHECK_HAS(box.run({"diff", base(), diff(), "-u", "--color", "always"}).output, ", \x1b[1;7;32mxmm");
  const std::string on_terminal = "script -qc 'jitgate diff " + base() + " " + diff() + "' /dev/null";
  CHECK_HAS(box.shell(on_terminal, {{"TERM", "xterm"}, {"NO_COLOR", ""}}).output, "\x1b[1;31mFAIL");
  CHECK_FALSE(contains(box.shell(on_terminal, {{"TERM", "xterm"}, {"NO_COLOR", "1"}}).output, '\x1b'));
}

TEST_CASE("pipes, archives and one argument with both sides") {
  const Sandbox box;
  const std::string setup =
      "rm -rf ./*; b=$FIXTURES/perf/count/base.asm d=$FIXTURES/perf/count/diff.asm; mkdir -p x/base x/diff; cp $b "
      "x/base/a.asm; cp $d x/diff/a.asm; ";
  for (const char* script :
       {"jitgate diff - <(gzip -c $d) <$b", "zstd -q $d -o d.zst; jitgate diff $b d.zst", "jitgate diff x/base x/diff",
        "jitgate diff x", "tar czf x.tgz x; jitgate diff x.tgz",
        "cmake -E tar cf x.zip --format=zip x; jitgate diff x.zip",
        "for n in A B; do mkdir -p e/$n; cp $b e/$n/main.asm; cp $d e/$n/PR_7.asm; done; jitgate diff e",
        "jitgate diff $FIXTURES/composed/two-jobs-asm.md",
        "diff -U 999 $FIXTURES/jit/count/{base,diff}.dasm | jitgate diff -"}) {
    const Finished run = box.shell(setup + script);
    CHECK_MESSAGE(run.status == 1, std::string(script), run.errors);
    CHECK_HAS(run.output, "narrowed from 256 to 128");
  }
}

TEST_CASE("a finding that does not hold in every run is unstable") {
  const Sandbox box;
  const Finished unstable = box.run({"diff", "--base", base(), "--diff", diff(), "--diff", base()});
  CHECK(unstable.status == 0);
  CHECK_HAS(unstable.output, "unstable vector-width");
  CHECK(box.run({"diff", "--base", base(), "--base", fixture_path("perf/count/again.asm"), "--diff", diff(), "--diff",
                 diff()})
            .status == 1);
}

TEST_CASE("--pair names a renamed method, and the policy is found upward") {
  const Sandbox box;
  box.write("a.dasm", x64_loop("imul r12d, ecx", "A:Old()"));
  box.write("b.dasm", x64_loop("imul r12d, ecx | cmp ecx, r14d | jae IG03", "B:New()"));
  CHECK(box.run({"diff", "a.dasm", "b.dasm", "--pair", "Old=New"}).status == 0);
  box.write("jitgate.toml", "fail_on = 'warning'");
  CHECK(box.shell("mkdir -p deep/er; cd deep/er; jitgate diff ../../{a,b}.dasm --pair Old=New").status == 1);
}

TEST_CASE("show gives a hot loop's cycles, the share outside loops, and the instruction before a sample") {
  const Sandbox box;
  box.write("run.asm",
            "Samples: 9K of event 'cpu-clock', [percent: local period]\n"
            "void [a] A::B()[OptimizedTier1]() /tmp/jitted-1-2.so\n"
            " 25.00  push rbp\n  10: vaddps zmm0,zmm0,ZMMWORD PTR [rdi]\n  add rdi,0x40\n  ↑ jne 10\n"
            "  5.00  20: imul rax,rcx\n 70.00  dec esi\n  ↑ jne 20\n  ← ret\n");
  const std::string output = box.run({"show", "run.asm"}).output;
  CHECK_HAS(output, "512-bit, 64 bytes per iteration, no samples, so it never runs");
  CHECK_HAS(output, "estimate: 3 cycles per iteration, bound by a dependency chain");
  CHECK_HAS(output, "outside loops: 25% of samples");
  CHECK_HAS(output, "probably the time of the one before: imul");
}

TEST_CASE("the estimate, its range and its assumption are in the reports, and survive a merge") {
  const Sandbox box;
  box.write("a.dasm", x64_loop("nop"));
  box.write("b.dasm", x64_loop("cmp ecx, r14d | jl IG04 | call CORINFO_HELP_NEWSFAST | IG04:"));
  const std::string terminal = box.run({"diff", "a.dasm", "b.dasm", "--out", "out", "--junit", "junit.xml"}).output;
  for (const std::string& text :
       {terminal, box.read("out/report.md"), box.read("out/report.html"), box.read("junit.xml"),
        box.run({"merge", "--expect", "1", "out/report.json"}).output}) {
    CHECK_HAS(text, "12x the time (0.75x to 23x)");
    CHECK_HAS(text, "Not an error, since");
  }
  CHECK(
      box.shell("jq -r '.findings[0] | .doubts[0].name, .estimate.base.cycles_per_turn == 1' out/report.json").output ==
      "rare-path\ntrue\n");
}

TEST_CASE("--rule and --callees say what is wrong with them, and --rule leaves the verdict alone") {
  const Sandbox box;
  const std::string diff = "jitgate diff $FIXTURES/pairs/{base,diff}.asm ";
  CHECK_HAS(box.shell(diff + "--rule divison").errors, "did you mean 'division'");
  CHECK_HAS(box.shell(diff + "--callees").errors, "--filter");
  CHECK(box.shell(diff + "--rule code-size").status == 1);
  CHECK_HAS(box.shell("jitgate show $FIXTURES/pairs/diff.asm --filter LostInlining.Digest --callees").output,
            "\nLostInlining.Step");
}

TEST_CASE("show describes loops and finds trouble") {
  const Sandbox box;
  CHECK_HAS(box.run({"show", base()}).output, ": 256-bit, 32 bytes per iteration, ");
  CHECK_HAS(box.run({"show", fixture_path("pairs/diff.asm"), "--filter", "VariableLane.*"}).output,
            "stores a vector to the stack");
  box.write("slow.asm", replace_all(fixture("perf/count/base.asm"), "OptimizedTier1", "QuickJitted"));
  CHECK_HAS(box.run({"show", "slow.asm"}).output, "never reached optimised code");
}

TEST_CASE("the output is the same for any number of threads") {
  const Sandbox box;
  CHECK(box.shell("for j in 1 7; do jitgate diff $FIXTURES/pairs/{base,diff}.asm -j $j -u -o out$j >text$j; done; test "
                  "-s text1 && cmp text1 text7 && diff -r out1 out7")
            .status == 0);
}

TEST_CASE("faults give a clear error or a clean stop") {
  const Sandbox box;
  const std::string compare = "jitgate diff $FIXTURES/pairs/{base,diff}.asm ";
  check_refused(box.shell(compare + ">/dev/full"), "standard output: cannot write");
  check_refused(box.shell("touch file; " + compare + "--out file/out"), "cannot create the folder");
  check_refused(box.shell("ulimit -f 8; " + compare + "--out small >/dev/null"), "cannot write");
  CHECK(fs::is_empty(box.path() / "small"));
  CHECK(box.shell(compare + "-u | true; exit ${PIPESTATUS[0]}").status == 1);
  check_refused(box.shell("mkdir loop; ln -s . loop/self; jitgate show loop"), "a loop of links");
  check_refused(box.shell("mkdir broken; ln -s gone broken/a.dasm; jitgate show broken"), "a.dasm: cannot read");
  check_refused(box.shell("yes 'nop' | head -c 400M | zstd -q >bomb.zst; jitgate show bomb.zst"),
                "times its packed size");
  check_refused(box.shell("gzip -c $FIXTURES/pairs/base.asm | head -c 900 >cut.gz; jitgate show cut.gz"),
                "damaged or cut short");
}

TEST_CASE("a signal in mid-write leaves no file") {
  const Sandbox box;
  // Opening the pipe blocks jitgate after it has written the first report.
  const Finished run = box.shell(
      "mkdir out; mkfifo pipe; jitgate diff $FIXTURES/pairs/{base,diff}.asm --json out/r.json --md pipe & "
      "until [ -n \"$(ls -A out)\" ]; do sleep 0.01; done; kill $!; wait $!");
  CHECK(run.status == 143);
  CHECK(fs::is_empty(box.path() / "out"));
}

TEST_CASE("an input that shrinks while it is read is an error") {
  const Sandbox box;
  std::string large;
  for (int index = 0; large.size() < (2 << 20); ++index)
    large += jit_method("ret", "A:M" + std::to_string(index) + "()");
  box.write("large.dasm", large);
  // With one thread the base is mapped before the pipe is opened.
  check_refused(
      box.shell(
          "cp large.dasm copy; mkfifo pipe; { : >large.dasm; cat copy; } >pipe & jitgate diff -j 1 large.dasm pipe"),
      "large.dasm: the file changed");
}

}  // namespace
}  // namespace jitgate::test
