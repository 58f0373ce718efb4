"""Samples of real processes, and `bench` on lone files. A result is only asserted for a fourfold change or more."""
import contextlib
import ctypes
import errno
import json
import os
import re
import shutil
import struct
from pathlib import Path

from browsers import Chromium
from support import FIXTURES, JITGATE, ROOT, InOwnFolder, dotnet_with_runtime, needs, run

OLD = """public class Walks
{
    readonly int[] edges = Enumerable.Range(0, 2000).Select(i => i * 7 % 1500).ToArray();
    readonly Graph graph = new();
    [Benchmark] public int Visit() => graph.Visit(edges);
}
class Graph
{
    readonly bool[] flags = new bool[1500];
    readonly List<int> seen = new();
    public int Visit(int[] edges)
    {
        Array.Clear(flags);
        seen.Clear();
        foreach (int edge in edges)
            if (!flags[edge]) { flags[edge] = true; seen.Add(edge); }
        return seen.Count;
    }
}
"""
NEW = OLD.replace("!flags[edge]", "!seen.Contains(edge)")
MIXING = """public class Mixing
{
    [Benchmark] public long Run() => Mix(3);
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.AggressiveInlining)]
    static long Mix(long x)
    {
        for (int i = 0; i < 20000; i++)
            x = x * 31 + (x >> 7);
        return x;
    }
}
"""
THREE_SHARES = """for (var clock = System.Diagnostics.Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 5;) {
    var other = new System.Threading.Thread(() => Work.Third(Work.Second(1)));
    other.Start();
    Work.First(1);
    other.Join();
}
static class Work {""" + "".join(
    f"[System.Runtime.CompilerServices.MethodImpl(8)] public static long {name}(long x) "
    f"{{ for (int i = 0; i < {rounds}; i++) x = x * 31 + (x >> 7); return x; }}"
    for name, rounds in (("First", 600_000_000), ("Second", 300_000_000), ("Third", 100_000_000))) + "}"


def forbid_perf_event_open():
    """With a filter of system calls, as a container's."""
    load_number, jump_if_equal, give, fail, allow = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
    number = {"x86_64": 298, "aarch64": 241}[os.uname().machine]
    steps = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, number), (give, 0, 0, fail | errno.EPERM),
             (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    libc = ctypes.CDLL(None)
    assert libc.prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert libc.prctl(set_seccomp, by_filter, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


def hottest_part(benchmark):
    return max(benchmark["profile"]["parts"], key=lambda part: part["diff_ns"])


def findings_on_code(report):
    return sorted((finding["rule"], finding["method"], finding["severity"], finding["source"])
                  for finding in report["findings"] if not finding["rule"].startswith("measured-"))


class Sampling(InOwnFolder):
    def jitgate(self, *words, status=0, **options):
        done = run(JITGATE, *map(str, words), cwd=self.folder, timeout=900, env=self.settings, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout if status < 2 else done.stderr

    def bench(self, files, *options, **settings):
        for name, text in files.items():
            (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.printed = self.jitgate("bench", *files, *options, "--out", "out", **settings)
        return json.loads((self.folder / "out/report.json").read_text())

    def artifact(self, pattern):
        [path] = self.folder.glob(f"out/{pattern}")
        return path


@needs("dotnet")
class LoneFiles(Sampling):
    def check_page(self):
        with contextlib.ExitStack() as cleanups:
            browser = Chromium(cleanups)
            browser.open((self.folder / "out/report.html").as_uri())
            self.assertEqual(browser.texts(".parts .name")[0], "List.Contains, called at New.cs:16")
            base, diff = browser.value("all('.parts .bar').map(bar => bar.getBoundingClientRect().width)")[:2]
            self.assertGreater(diff, 50 * base)
            browser.click(".parts a.name")
            self.assertIn("IndexOf", browser.texts("h1")[0])
            self.assertGreater(len(browser.texts(".row")), 5)
            self.assertEqual(browser.send("Log", type="browser"), [])

    def check_profile(self, benchmark):
        profile = json.loads(self.artifact("diff_profile_*.speedscope.json").read_text())
        [only] = profile["profiles"]
        self.assertEqual(only["name"], "Walks.Visit")
        self.assertAlmostEqual(sum(only["weights"]) / benchmark["time"]["diff_ns"], 1, 3)
        heaviest = only["samples"][only["weights"].index(max(only["weights"]))]
        self.assertEqual([profile["shared"]["frames"][frame]["name"] for frame in heaviest[:3]],
                         ["Walks.Visit", "Graph.Visit", "System.Collections.Generic.List.Contains"])

    def share_of(self, method):
        profile = json.loads(self.artifact("diff_profile_*").read_text())
        [only] = profile["profiles"]
        names = [frame["name"] for frame in profile["shared"]["frames"]]
        return sum(weight for stack, weight in zip(only["samples"], only["weights"])
                   if any(names[frame] == method for frame in stack)) / sum(only["weights"])

    def test_two_files_give_the_cause_and_artifacts_that_read_back(self):
        report = self.bench({"Old.cs": OLD, "New.cs": NEW}, status=1)
        self.assertRegex(self.printed, r"Cause: `List.Contains` 0 -> [\d.]+ [nu]s, called at New.cs:16\.")
        self.assertEqual(report["findings"][0]["source"], "New.cs:16")
        self.assertGreaterEqual(report["benchmarks"][0]["profile"]["on_instructions"], 95)
        listing = self.artifact("diff_asm_*.asm").read_text()
        self.assertRegex(listing, r"; scope: Walks.Visit\n(?s:.*); tier: Tier1\n(?s:.*); line: New.cs:16 \| if")
        self.assertRegex(listing, r"\n +\d+\.\d\d +\w+ ")
        self.assertNotRegex(self.artifact("base_asm_*").read_text(), r"; tier: Instrumented.*\n(;.*\n)*; samples: 0\n")
        again = self.jitgate("diff", self.artifact("base_asm_*"), self.artifact("diff_asm_*.asm"), "--json", "-",
                             "--fail-on", "never")
        self.assertEqual(findings_on_code(json.loads(again)), findings_on_code(report))
        self.assertIn("call", [finding[0] for finding in findings_on_code(report)])
        self.assertRegex((self.folder / "out/report.md").read_text(),
                         r"\| `Walks.Visit` \|(?s:.*)The hottest loop that changed.*\n\n```diff\n(?s:.*)\n\+")
        self.check_profile(report["benchmarks"][0])
        run("/usr/bin/python3", "-m", "jsonschema", "-i", self.folder / "out/report.json",
            ROOT / "docs/report.schema.json", check=True)
        merged = json.loads(self.jitgate("merge", "--expect", 1, "out/report.json", "--json", "-", status=1))
        self.assertEqual(merged["benchmarks"][0]["profile"], report["benchmarks"][0]["profile"])
        if shutil.which("chromedriver"):
            self.check_page()

    def test_one_file_as_it_was_posted_gives_its_time_and_its_hot_code(self):
        posted = "```cs\n#:property CheckForOverflowUnderflow=false\nBenchmarkRunner.Run<Mixing>(); // no Main\n"
        report = self.bench({"Mix.cs": (posted + MIXING + "```\n").replace("\n", "\r\n").encode("utf-16")})
        self.assertEqual((report["findings"], report["measurement"]["has_base"]), ([], False))
        self.assertRegex(self.printed, r"Benchmark +Time +Allocated\n +Mixing.Run +[\d.]+ us +0 B\n")
        self.assertRegex(self.printed, r"us  the loop in `Mixing.Mix`, at Mix.cs:10\n(?s:.*); 11 \|  x = x \* 31.*\n")
        self.assertRegex(self.printed, r"\n +\d+\.\d +(\w+:)? +(sar|asr|add|mov|imul|sub|shl) ")

    def test_inlined_code_has_its_own_lines_on_each_runtime(self):
        with_main = MIXING + "static class Program { static void Main() => throw new Exception(); }"
        self.bench({"Mix.cs": with_main}, "--fail-on", "never",
                   "--base-runtime", dotnet_with_runtime(8), "--diff-runtime", dotnet_with_runtime(11))
        for side, runtime in (("base", "8"), ("diff", "11")):
            self.assertRegex(self.artifact(f"{side}_asm_*.asm").read_text(),
                             rf"; runtime: .NET {runtime}.0(?s:.*); method: Mixing:Run(?s:.*); line: Mix.cs:8 ")

    def test_the_file_is_built_for_the_class_library_of_a_corerun(self):
        """No package has a corerun, so a script starts the runtime that it lies beside."""
        host = shutil.copytree(Path(dotnet_with_runtime(8)).parent, self.folder / "8") / "dotnet"
        [runtime] = self.folder.glob("8/shared/Microsoft.NETCore.App/*")
        framework = {"name": "Microsoft.NETCore.App", "version": runtime.name}
        (self.folder / "8.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
        (runtime / "corerun").write_text('#!/bin/sh\nwhile [ "$1" = -p ]; do shift 2; done\n'
                                         f'exec {host} exec --runtimeconfig {self.folder}/8.json "$@"\n')
        (runtime / "corerun").chmod(0o755)
        report = self.bench({"Mix.cs": MIXING}, "--fail-on", "never", "--base-runtime", runtime / "corerun")
        self.assertGreater(hottest_part(report["benchmarks"][0])["base_ns"], 0)

    def test_without_perf_event_open_a_timer_takes_the_samples(self):
        if shutil.which("perf"):
            self.assertNotEqual(run("perf", "stat", "true", preexec_fn=forbid_perf_event_open).returncode, 0)
        report = self.bench({"Mix.cs": MIXING}, preexec_fn=forbid_perf_event_open)
        self.assertEqual(hottest_part(report["benchmarks"][0])["source"], "Mix.cs:7")

    def test_a_benchmark_that_waits_still_has_its_time_and_a_setup_has_no_samples(self):
        report = self.bench({"Wait.cs": MIXING.replace("[Benchmark]", """
            [Benchmark] public void Sleep() => Thread.Sleep(40);
            [IterationSetup(Target = nameof(Run))] public void Prepare() => Thread.SpinWait(2000);
            [Benchmark]""")})
        sleep, mixing = report["benchmarks"]
        self.assertEqual((bool(sleep["time"]), sleep["profile"]), (True, None))
        self.assertIn("Mixing.Sleep has no samples", self.printed)
        self.assertEqual(hottest_part(mixing)["method"], "Mixing.Mix")
        # The setup gets most of the samples. One whose stack is cut short cannot be told from the benchmark's.
        self.assertLess(self.share_of("Mixing.Prepare"), 0.02)
        self.assertGreater(self.share_of("Mixing.Mix"), 0.5)

    def test_bad_input(self):
        (self.folder / "Broken.cs").write_text(MIXING.replace("return x;", "return y;"))
        self.assertRegex(self.jitgate("bench", "Broken.cs", status=2),
                         r"Broken.cs\(9,16\): error CS0103: The name 'y'.*\n.*Broken.cs: it does not build")
        self.assertIn("Missing.cs: no such file", self.jitgate("bench", "Missing.cs", status=2))
        self.assertIn("give two files, or none", self.jitgate("bench", "main", "Broken.cs", status=2))
        self.assertIn("one of the inputs", self.jitgate("bench", "Broken.cs", "--md", "Broken.cs", status=2))


@needs("dotnet")
class Commands(Sampling):
    def build(self, source):
        shutil.copy(FIXTURES / "source/Pairs.csproj", self.folder / "App.csproj")
        (self.folder / "Program.cs").write_text(source)
        run("dotnet", "build", "-c", "Release", "-o", "app", "--disable-build-servers", cwd=self.folder, check=True)

    def test_the_shares_are_those_of_perf(self):
        perf = ["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "2999", "-o", self.folder / "perf.data", "--"]
        if not shutil.which("perf") or run(*perf, "true").returncode != 0:
            self.skipTest("perf cannot sample here")
        self.build(THREE_SHARES)
        settings = ["DOTNET_TieredCompilation=0", "DOTNET_PerfMapEnabled=3", "DOTNET_EnableWriteXorExecute=0"]
        self.jitgate("record", "--profile", "--warm-up", 0, "-o", "run", *(f"--env={each}" for each in settings), "--",
                     *perf, "dotnet", "app/App.dll")
        rows = run("perf", "report", "-i", self.folder / "perf.data", "--stdio", "--sort", "pid,symbol").stdout
        # perf looks for the map in /tmp, and nowhere else.
        for process in set(re.findall(r"% +(\d+):", rows)):
            for name in (f"perf-{process}.map", f"perfinfo-{process}.map"):
                Path("/tmp", name).unlink(missing_ok=True)
        listing = (self.folder / "run/native.asm").read_text()
        for name in ("First", "Second", "Third"):
            of_perf = sum(map(float, re.findall(rf"([\d.]+)% .*Work::{name}\(", rows)))
            own = float(re.search(rf"; method: Work:{name}\((?s:.*?); share: (.*)", listing)[1])
            print(f"\n{name}: {own:.1f}% of the samples, and {of_perf:.1f}% of perf's")
            self.assertAlmostEqual(own, of_perf, delta=3)
