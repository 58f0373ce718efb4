"""What real disassemblers print for one program, in each of their spellings."""
import json
import tempfile
import unittest
from pathlib import Path

from support import JITGATE, needs, run

THROW = "S_P_CoreLib_Internal_Runtime_CompilerHelpers_ThrowHelpers__ThrowIndexOutOfRangeException"
X64 = """.intel_syntax noprefix
Lib_K__Sum: test esi, esi; jle 2f; movabs r8, 0x123456789abcdef
1: cmp esi, r9d; jae 3f; add eax, [rdi]; {work}; add rdi, 4; dec esi; jne 1b
2: ret
3: call {throw}; int3
Lib_K__Next: lea rdi, [rip+Lib_K__Sum]; jmp RhpNewFast
"""
ARM64 = """Lib_K__Sum: cbz w1, 2f
1: cmp w1, w9; b.hs 3f; ldr w2, [x0], #4; add w3, w3, w2; {work}; subs w1, w1, #1; b.ne 1b
2: ret
3: bl {throw}; brk #0
Lib_K__Next: adrp x0, Lib_K__Sum; b RhpNewFast
"""
HELPERS = f"{THROW}: ret\nRhpNewFast: ret\n"


@needs("objdump")
@needs("llvm-objdump-19")
class Objdump(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def dump(self, source, work, triple, disassembler):
        """With -r the helpers are left to the linker."""
        text = source.format(work=work, throw=THROW) + ("" if "-r" in disassembler.split() else HELPERS)
        run("llvm-mc-19", "-triple", triple, "-filetype=obj", "-o", self.folder / "code.o", input=text, check=True)
        return run(*disassembler.split(), "-d", self.folder / "code.o", check=True).stdout

    def errors_between(self, base, diff):
        for name, text in (("base.txt", base), ("diff.txt", diff)):
            (self.folder / name).write_text(text)
        done = run(JITGATE, "diff", "base.txt", "diff.txt", "--json", "-", cwd=self.folder)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(report["summary"]["changed"], 1)
        return [finding["rule"] for finding in report["findings"] if finding["severity"] == "error"]

    def test_every_spelling_has_its_loops_and_callees(self):
        of_llvm = ["llvm-objdump-19", "llvm-objdump-19 --no-show-raw-insn", "llvm-objdump-19 -r"]
        of_gnu = ["objdump", "objdump -M intel", "objdump --no-show-raw-insn", "objdump -r -M intel",
                  "objdump --visualize-jumps"]
        for source, triple, call, disassemblers in [(X64, "x86_64-linux", "call", of_gnu + of_llvm),
                                                    (ARM64, "aarch64-linux", "bl", of_llvm)]:
            for disassembler in disassemblers:
                with self.subTest(triple=triple, disassembler=disassembler):
                    base, diff = (self.dump(source, work, triple, disassembler)
                                  for work in ("nop", f"{call} RhpNewFast"))
                    self.assertEqual(self.errors_between(base, diff), ["allocation"])
                    self.assertIn("CORINFO_HELP_RNGCHKFAIL", run(JITGATE, "normalize", "-", input=base).stdout)

    def test_rows_without_their_heading(self):
        def loop_of(work):
            rows = self.dump(X64, work, "x86_64-linux", "objdump -M intel").splitlines(keepends=True)
            first, last = (next(at for at, row in enumerate(rows) if word in row) for word in ("\tcmp", "\tjne"))
            return "".join(rows[first:last + 1])
        self.assertEqual(self.errors_between(loop_of("nop"), loop_of("div ecx")), ["division"])
