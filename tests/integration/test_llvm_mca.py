"""jitgate's cycles for an iteration of a loop, beside those of llvm-mca's simulation of a core.

Neither is the truth: jitgate models one generic core, and llvm-mca takes no load to wait for a store. So the test asks
for broad agreement over many loops, and not for any one figure.
"""
import itertools
import json
import os
import re
import shutil
import statistics
import unittest
from dataclasses import dataclass

import mca_loops
from support import FIXTURES, JITGATE, run

LLVM_MCA = "llvm-mca-19"
ITERATIONS = 300
CLOSE = 1.5  # the factor within which two estimates agree
DISTINCT = 1.25  # the factor by which llvm-mca must tell two loops apart for their order to count

# A loop that pushes clears a stackalloc, and jitgate gives it no estimate.
UNSUITABLE = re.compile(r"(call|bl|blr|br|ret|brk|int3|push)\b")
JUMP = re.compile(r"(j\w+|b|b\.\w+|cbn?z|tbn?z) ")


@dataclass
class Target:
    arch: str
    options: list
    preamble: str
    loop_end: list
    repairs: list  # of jitgate's text, for LLVM's assembler


X64 = Target("x64", ["-mtriple=x86_64", "-mcpu=znver4"], ".intel_syntax noprefix", ["dec ecx", "jne L1"],
             [(r"\[(ADDR|@\w+)\]", "[rip+64]"), (r"ADDR|COOKIE", "4096"),
              # The JIT prints the source of a broadcast as wide as its result.
              (r"^(vp?broadcast\w+ \w+), [yz]mm", r"\1, xmm")])
ARM64 = Target("arm64", ["-mtriple=aarch64", "-mcpu=neoverse-v2", "-mattr=+aes"], "",
               ["sub w15, w15, #1", "cbnz w15, L1"],
               [(r"^(adrp? \w+), .*", r"\1, L2"), (r"\[(ADDR|@\w+)\]$", "#64"), (r"#?(ADDR|COOKIE)", "#64")])


def output_of(*words, text=None):
    finished = run(*words, input=text, timeout=120)
    if finished.returncode != 0:
        raise AssertionError(f"{words[0]} failed: {finished.stderr}")
    return finished.stdout


def straight_loops(method):
    """The loops of a method's canonical text that have no call and one path, with L1 for the top and L2 for exits."""
    lines = [re.fullmatch(r"\s*(?:(L\d+):)?\s*(.*?)\s*(?:;.*)?", line).groups() for line in method.splitlines()]
    for start, (top, _) in enumerate(lines):
        body = []
        for label, text in lines[start:] if top else []:
            if (label and body) or not text or UNSUITABLE.match(text):
                break
            text = " ".join(text.split())
            closes = bool(JUMP.match(text)) and text.endswith(" " + top)
            body.append(re.sub(r"\S+$", "L1" if closes else "L2", text) if JUMP.match(text) else text)
            if closes:
                yield tuple(body)
            if closes or text.startswith(("jmp ", "b ")):
                break


def loops_in(paths):
    """Each distinct loop once, by the name of its method."""
    names = {}
    for path in paths:
        for method in output_of(JITGATE, "normalize", "--no-config", str(path)).split("; method: ")[1:]:
            name, _, text = method.partition("\n")
            for body in straight_loops(text):
                names.setdefault(body, f"{name} ({len(names)})")
    return {name: body for body, name in names.items()}


def jitgate_cycles(target, bodies):
    listing = f"; jitgate listing 1\n\n; origin: jit\n; arch: {target.arch}\n; system: Unix\n"
    for number, body in enumerate(bodies):
        code = "\n       ".join(body)
        listing += f"\n; method: Loops:Number{number}()\n; tier: FullOpts\n   L1: {code}\n   L2: ret\n; end\n"
    listing += "\n; end of listing\n"
    shown = output_of(JITGATE, "show", "-", "--no-config", "--count", str(len(bodies)), text=listing)
    cycles = {}
    for part in shown.split("\nLoops.Number")[1:]:
        estimate = re.search(r"estimate: ([\d.,]+) cycles per iteration", part)
        cycles[int(part.partition("(")[0])] = estimate and float(estimate[1].replace(",", ""))
    return [cycles.get(number) for number in range(len(bodies))]


def mca_cycles(target, bodies):
    source = [target.preamble, "L1:", "L2:"]
    for body in bodies:
        source.append("# LLVM-MCA-BEGIN")
        for text in body:
            for pattern, replacement in target.repairs:
                text = re.sub(pattern, replacement, text)
            source.append(text)
        source.append("# LLVM-MCA-END")
    report = output_of(LLVM_MCA, *target.options, f"-iterations={ITERATIONS}", "-json", "-all-views=false",
                       "-summary-view", text="\n".join(source) + "\n")
    return [region["SummaryView"]["TotalCycles"] / ITERATIONS for region in json.loads(report)["CodeRegions"]]


def factor(first, second):
    return max(first / second, second / first)


def share_close(estimates):
    return statistics.mean(factor(ours, theirs) <= CLOSE for ours, theirs in estimates)


def share_in_order(estimates):
    """A tie in jitgate counts against it."""
    return statistics.mean((ours - other_ours) * (theirs - other_theirs) > 0
                           for (ours, theirs), (other_ours, other_theirs) in itertools.combinations(estimates, 2)
                           if factor(theirs, other_theirs) >= DISTINCT)


@unittest.skipUnless(shutil.which(LLVM_MCA) or os.environ.get("JITGATE_REQUIRE_DOTNET"), f"needs {LLVM_MCA}")
class AgreementWithLlvmMca(unittest.TestCase):
    def check(self, target, patterns, written, least_compiled, least_close, least_in_order):
        compiled = loops_in(path for pattern in patterns for path in sorted(FIXTURES.glob(pattern)))
        self.assertGreaterEqual(len(compiled), least_compiled)
        loops = compiled | {name: text.split(" | ") + target.loop_end for name, text in written.items()}
        estimates = list(zip(jitgate_cycles(target, loops.values()), mca_cycles(target, loops.values()), strict=True))
        self.assertEqual([name for name, (ours, _) in zip(loops, estimates) if not ours], [], "without an estimate")

        close, in_order = share_close(estimates), share_in_order(estimates)
        median = statistics.median(factor(*pair) for pair in estimates)
        print(f"\n{target.arch}: {len(loops)} loops, {len(compiled)} of them from the JIT; {close:.1%} within a factor "
              f"of {CLOSE}, median factor {median:.2f}, {in_order:.1%} of pairs in the same order")
        outliers = "".join(f"\n{name}: jitgate {ours:g}, llvm-mca {theirs:.1f}"
                           for name, (ours, theirs) in zip(loops, estimates) if factor(ours, theirs) > CLOSE)
        self.assertGreaterEqual(close, least_close, outliers)
        self.assertGreaterEqual(in_order, least_in_order, outliers)

    def test_x64_beside_zen_4(self):
        self.check(X64, ["pairs/*.asm", "cross/avx512/*.asm", "jit/*/*.dasm"], mca_loops.X64,
                   least_compiled=45, least_close=0.82, least_in_order=0.88)

    def test_arm64_beside_neoverse_v2(self):
        self.check(ARM64, ["cross/arm64/*.asm"], mca_loops.ARM64,
                   least_compiled=17, least_close=0.86, least_in_order=0.92)
