// No input is lost, and no earlier verdict outlives a run.
#include "tests/support.h"

namespace jitgate::test {
namespace {

// b.dasm and d.dasm: one loop gains a division, beside one that stays.
struct PairBox : Sandbox {
  std::string other = x64_loop("imul r12d, ecx", "Lib.Demo:Other(int)");

  PairBox() {
    write("b.dasm", other + x64_loop("nop"));
    write("d.dasm", other + x64_loop("div r14d"));
  }
  std::string files_in(const std::string& folder) const {
    return shell("cd " + folder + "; LC_ALL=C ls -A | xargs").output;
  }
};

TEST_CASE("an error or a signal leaves no old report, however the options are spelled") {
  const PairBox box;
  for (const char* failure : {"jitgate diff b.dasm typo --json=r.json --md r.md -oout",
                              "jitgate diff --bogus b.dasm d.dasm --json r.json --md=r.md --out out",
                              "jitgate diff b.dasm d.dasm -j 0 --json r.json --md r.md -o out",
                              // Opening the pipe waits until jitgate reads it.
                              "jitgate diff b.dasm pipe --json r.json --md r.md -o out & "
                              "exec 3>pipe; kill $!; wait $!"}) {
    CAPTURE(failure);
    REQUIRE(box.shell("rm -f pipe; mkfifo pipe; jitgate diff b.dasm b.dasm --json r.json --md r.md -o out").status ==
            0);
    CHECK(box.shell(failure).status > 1);
    CHECK(box.files_in(".") == "b.dasm d.dasm out pipe\n");
    CHECK(box.files_in("out") == "\n");
  }
}

TEST_CASE("only the files of this command are removed") {
  const PairBox box;
  box.shell(
      "jitgate diff b.dasm b.dasm -o out --id kept; cd out; mv report.json report.v1.json; echo mine >report.md; echo "
      "'# PASS: x' >report.qa.md; rm *.html");
  const std::string before = box.files_in("out");
  CHECK(box.run({"diff", "b.dasm", "typo", "-o", "out", "--json", "d.dasm"}).status == 2);
  CHECK(box.files_in("out") == before);
  CHECK(box.has("d.dasm"));
}

TEST_CASE("a second run into one folder leaves nothing of the first") {
  const PairBox box;
  box.shell(
      "jitgate diff b.dasm b.dasm -o out; jitgate diff b.dasm b.dasm -o out --id one; jitgate diff b.dasm d.dasm -o "
      "out --id two");
  CHECK(box.files_in("out") ==
        "base_asm_two.asm diff_asm_two.asm diff_asm_two.diff report.html report.json report.md\n");
}

TEST_CASE("no input is written over, and no two reports share a file") {
  const PairBox box;
  box.shell(
      "mkdir B D legs; cp b.dasm B/a.txt; cp d.dasm D/a.txt; ln -s d.dasm link; touch jitgate.toml; "
      "jitgate diff b.dasm d.dasm -o out --json legs/x64.json");
  const std::string sums = "find . -type f | sort | xargs sha256sum";
  const std::string before = box.shell(sums).output;
  for (const char* command :
       {"diff B D --md D/a.txt", "diff b.dasm - --json d.dasm <d.dasm", "diff b.dasm d.dasm --json link",
        "diff b.dasm d.dasm --md jitgate.toml", "merge --expect 1 legs --json legs/x64.json",
        "merge --expect 1 - --md legs/x64.json <legs/x64.json", "record --assembly b.dasm --keep-listing b.dasm",
        "compare --baseline b.dasm --html b.dasm"}) {
    const Finished run = box.shell(std::string("jitgate ") + command);
    CHECK_HAS(run.errors, "one of the inputs");
    CHECK_MESSAGE(box.shell(sums).output == before, std::string(command));
  }
  CHECK_HAS(box.shell("jitgate diff out -o out").errors, "one of the inputs");
  CHECK(box.shell("jitgate diff out").status == 1);
  CHECK_FALSE(box.has("out/report.md"));
  CHECK_HAS(box.shell("jitgate diff b.dasm d.dasm --json r --md ./B/../r").errors, "two reports");
  CHECK_HAS(box.shell("jitgate diff b.dasm d.dasm --md new/report.json -o new/").errors, "two reports");
  CHECK(
      box.shell("jitgate diff b.dasm d.dasm --json ./new/report.json -o new --md /dev/null --html /dev/null").status ==
      1);
}

TEST_CASE("a report is written through a link, again and again") {
  const PairBox box;
  box.shell(
      "ln -s real.json link.json; jitgate diff b.dasm b.dasm --json link.json; jitgate diff b.dasm d.dasm --json "
      "link.json");
  CHECK(box.shell("test -L link.json && jq -r .verdict real.json").output == "fail\n");
}

TEST_CASE("merge does not take its own output for a leg") {
  const PairBox box;
  box.shell("mkdir legs; jitgate diff b.dasm b.dasm --json legs/a.json; cp legs/a.json legs/b.json");
  for (int run = 0; run < 2; ++run)
    CHECK(box.shell("jitgate merge --expect 2 legs/*.json --json legs/all.json").status == 0);
  CHECK(box.shell("cp legs/all.json other.json; jitgate merge --expect 2 legs/all.json other.json").status == 0);
  CHECK_HAS(box.shell("rm legs/b.json; jitgate merge --expect 2 legs").errors,
            "all.json is the output of a merge, and not of a leg");
  CHECK(box.shell("jq 'del(.legs)' other.json >old.json; jitgate merge --expect 2 legs/a.json old.json").status == 2);
}

TEST_CASE("--allow-partial goes on with the later run, and says what it left out") {
  const PairBox box;
  CHECK_HAS(box.shell("cat b.dasm d.dasm >both.dasm; jitgate diff b.dasm both.dasm").errors,
            "both.dasm: seems to hold two runs");
  CHECK(box.run({"normalize", "both.dasm"}).status == 2);
  const Finished later = box.run({"diff", "b.dasm", "both.dasm", "--allow-partial"});
  CHECK(later.status == 1);
  CHECK_HAS(later.output, "The earlier run, of 2 methods, was left out");
  CHECK_HAS(box.shell("mkdir B D; cp b.dasm B; cp b.dasm D; touch D/k.dasm; jitgate diff B D").errors,
            "D/k.dasm: the file is empty");
  const Finished partial = box.run({"diff", "B", "D", "--allow-partial"});
  CHECK(partial.status == 0);
  CHECK_HAS(partial.output, "warning  coverage  D/k.dasm");
}

TEST_CASE("a run that never reached a method says nothing about it") {
  const PairBox box;
  box.write("short.dasm", box.other);
  box.write("early.dasm", box.other + replace_all(x64_loop("nop"), "FullOpts", "Tier0"));
  for (const char* runs : {"-d d.dasm -d short.dasm", "-d short.dasm -d d.dasm", "-d early.dasm -d d.dasm"}) {
    const Finished run =
        box.shell(std::string("jitgate diff -b b.dasm --filter 'Demo.Run' --filter Demo.Other ") + runs);
    CHECK_MESSAGE(run.output.starts_with("FAIL  1 error"), run.output, run.errors);
    CHECK_FALSE(contains(run.output, "coverage"));
  }
  CHECK(
      box.shell("jitgate diff -b b.dasm --filter 'Demo.Run' --filter Demo.Other -d short.dasm -d short.dasm").status ==
      2);
  CHECK_HAS(box.run({"diff", "d.dasm", "./d.dasm"}).output, "the same file");
}

TEST_CASE("any compression level, names that are not ASCII, and EgorBot's logs") {
  const PairBox box;
  for (const char* script :
       {"bzip2 -1 <d.dasm >d.bz2; jitgate diff b.dasm d.bz2", "pzstd -q d.dasm -o d.zst; jitgate diff b.dasm d.zst",
        "python3 -c \"import zipfile; z = zipfile.ZipFile('u.zip', 'w'); z.write('b.dasm', 'base/Gr\\xf6\\xdfe.dasm'); "
        "z.write('d.dasm', 'diff/Gr\\xf6\\xdfe.dasm'); z.close()\"; LC_ALL=C jitgate diff u.zip",
        "mkdir -p e/Bench; cp b.dasm e/Bench/main.asm; cp d.dasm e/Bench/PR_12.asm; "
        "echo log | tee e/Bench/{main,PR_12}_bdn_profiling_run.log; jitgate diff e"}) {
    const Finished run = box.shell(script);
    CHECK_MESSAGE(run.status == 1, std::string(script), run.errors);
  }
}

TEST_CASE("nothing in a folder or an archive is passed over silently") {
  const PairBox box;
  box.shell("mkdir base diff; cp b.dasm base; cp b.dasm diff");
  CHECK_HAS(box.shell("ln -s ../d.dasm diff/k.dasm; tar cf x.tar base diff; rm diff/k.dasm; jitgate diff x.tar").errors,
            "k.dasm: is a link");
  CHECK_HAS(box.shell("gzip </dev/null >diff/E.ASM.gz; jitgate diff base diff; rm diff/E*").errors,
            "E.ASM.gz: the file is empty");
  CHECK_HAS(box.shell("grep '^ ' d.dasm >diff/loop.txt; jitgate diff base diff").output,
            "warning  coverage  diff/loop.txt");
  CHECK_HAS(box.shell("{ iconv -t UTF-16 b.dasm; cat d.dasm; } >mixed; jitgate diff b.dasm mixed").errors,
            "mixed: starts as UTF-16");
}

TEST_CASE("normalize prints no escape code, and running out of memory says so") {
  const PairBox box;
  box.write("odd.dasm", jit_method("call [A:\x1b]0;callee\a()] | ret", "A:\x1b]0;title\a()"));
  const Finished text = box.run({"normalize", "odd.dasm"});
  CHECK_HAS(text.output, "; method: A:\\x1b]0;title\\x07()");
  CHECK_FALSE(contains_any(text.output, {"\x1b", "\a"}));
#ifndef __SANITIZE_ADDRESS__
  CHECK_HAS(box.shell("ulimit -d 200000; yes 'a line' | jitgate show -").errors, "out of memory");
#endif
}

TEST_CASE("only record and compare take a command, and only after --") {
  const PairBox box;
  CHECK_HAS(box.run({"record", "--"}).errors, "no command follows");
  CHECK_HAS(box.run({"bogus"}).errors, "give a command");
  CHECK(box.run({"record", "dotnet", "x.dll"}).status == 2);
  CHECK_HAS(box.run({"diff", "b.dasm", "d.dasm", "--", "more"}).errors, "more: not expected");
}

TEST_CASE("--out replaces only its own files, keeps their permissions, and writes through no link") {
  const Sandbox box;
  const std::string diff = "jitgate diff $FIXTURES/jit/count/{base,diff}.dasm --out out";
  CHECK(box.shell(diff + " >/dev/null; chmod 600 out/*; " + diff + " >/dev/null; stat -c %a out/* | sort -u").output ==
        "600\n");
  box.write("notes.md", "mine");
  for (const std::string put :
       {"cp notes.md out/report.md", "ln -s ../notes.md out/report.md", "ln -s ../new out/report.html"}) {
    const Finished run = box.shell(fmt::format("rm -f out/*; {}; {}", put, diff));
    CHECK(run.status == 2);
    CHECK_HAS(run.errors, "out/report.");
    CHECK(box.read(contains(put, "cp") ? "out/report.md" : "notes.md") == "mine");
    CHECK_FALSE(box.has("new"));
  }
}

}  // namespace
}  // namespace jitgate::test
