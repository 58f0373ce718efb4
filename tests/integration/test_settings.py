"""A runtime ignores a setting that it does not know, so each that jitgate makes is tried by its effect."""
import os
import re
import shutil
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import CACHE, JITGATE, ROOT, dotnet_with_runtime, needs, run

PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework>
<OutputType>Exe</OutputType><RollForward>Major</RollForward><ImplicitUsings>enable</ImplicitUsings>
<UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit></PropertyGroup></Project>"""
PROBE = """var facts = new List<string> { $"cores={Environment.ProcessorCount}",
    $"latency={System.Runtime.GCSettings.LatencyMode}",
    $"width={System.Numerics.Vector<byte>.Count}",
    $"wide={System.Runtime.Intrinsics.Vector256.IsHardwareAccelerated}", $"sum={new Stack<int>([1]).Pop()}",
    $"mapped-twice={File.ReadAllText("/proc/self/maps").Contains("doublemapper")}" };
facts.AddRange(GC.GetConfigurationVariables().Select(entry => $"{entry.Key}={entry.Value}"));
facts.AddRange(from type in typeof(object).Assembly.GetExportedTypes()
               where type.Namespace == "System.Runtime.Intrinsics.X86" && type.Name != "X64"
               where type.GetProperty("IsSupported")?.GetValue(null) is true select "has=" + type.FullName![30..]);
facts.AddRange(Directory.GetFiles(Path.GetTempPath(), $"dotnet-diagnostic-{Environment.ProcessId}-*")
    .Select(path => "file=" + path));
bool IsTiering() => Directory.GetDirectories("/proc/self/task").Any(task =>
    { try { return File.ReadAllText(task + "/comm").Contains("Tiered"); } catch (IOException) { return false; } });
for (int left = int.Parse(args[1]); left > 0; left--)
{
    if (IsTiering()) Thread.Sleep(1000); else { facts.Add("tiering has stopped"); break; }
}
File.WriteAllLines(args[0], facts);
"""
LISTED = {"JitDisasm": "*", "JitStdOutFile": "listing"}
SUMMARY = {"JitDisasmSummary": "1", "JitStdOutFile": "listing"}
# A setting, its value, what shows with it (or, after a `!`, no longer shows), and the settings that it needs. Where
# those are None, some machines show the effect without the setting too.
EFFECTS = [
    ("JitStdOutFile", "listing", "!^; Assembly listing(?s:.*)^standard output ends", {"JitDisasm": "*"}),
    ("JitDisasm", "*", "; Assembly listing for method Program", {}),
    ("JitDisasmSummary", "1", "JIT compiled Program", {}),
    ("JitDisasmOnlyOptimized", "1", r"!Program:<Main>.*Tier0\)", LISTED),
    ("JitDisasmWithCodeBytes", "1", "^ +55 +push", LISTED),
    ("TieredCompilation", "0", "Program:<Main>.*FullOpts", SUMMARY),
    ("JITMinOpts", "1", "Program:<Main>.*MinOpts", {**SUMMARY, "TieredCompilation": "0"}),
    ("ReadyToRun", "0", "JIT compiled System.IO.File:ReadAllText", SUMMARY),
    ("ReadyToRunExcludeList", "System.Linq", "JIT compiled System.Linq.Enumerable:Where", SUMMARY),
    ("PROCESSOR_COUNT", "61", "cores=61", {}),
    ("EnableWriteXorExecute", "0", "mapped-twice=False", {}),
    ("EnableDiagnostics", "0", "!file=.*diagnostic", {}),
    ("gcServer", "1", r"^ServerGC=True", {}),
    ("gcConcurrent", "0", "latency=Batch", {}),
    ("GCRetainVM", "1", "RetainVM=True", {}),
    ("GCHeapCount", "1", "^HeapCount=1$", {"gcServer": "1", "GCDynamicAdaptationMode": "0"}),
    ("GCNoAffinitize", "1", "NoAffinitize=True", {}),
    ("GCHeapAffinitizeMask", "1", "GCHeapAffinitizeMask=1$", {}),
    ("GCCpuGroup", "1", "GCCpuGroup=True", {}),
    ("MaxVectorTBitWidth", "128", "width=16", None),
    ("PreferredVectorBitWidth", "128", "wide=False", None),
    ("EnableHWIntrinsic", "0", "!has=Sse42", {}),
]
# Without these, the tests of levels, source lines, commands and profiles fail. The last four are the SDK's.
TRIED_ELSEWHERE = r"AltJit.*|Cross.*|EnableEventPipe|EventPipe.*|EnableArm64Sve|JitConstCSE|STARTUP_HOOKS|" \
                  r"RichDebugInfo|Enable|EnableAVX|SYSTEM_|CLI_.*|NOLOGO|ROOT"
OF_SSE = "X86Base Sse Sse2 Sse3 Ssse3 Sse41 Sse42 Popcnt Aes Pclmulqdq".split()
MOST_OF_LEVEL = {"sse": OF_SSE, "v128": OF_SSE + "Avx Fma Bmi1 Bmi2 Lzcnt".split(),
                 "avx2": OF_SSE + "Avx Fma Bmi1 Bmi2 Lzcnt Avx2".split()}


@needs("dotnet")
class Settings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "Probe.csproj").write_text(PROJECT)
        (cls.folder / "Probe.cs").write_text(PROBE)
        run("dotnet", "build", "-c", "Release", "-o", "out", "--disable-build-servers", cwd=cls.folder, check=True)
        cls.hosts = {major: dotnet_with_runtime(major) for major in (8, 9, 10, 11)}

    def probe(self, host, settings, before=(), seconds=0):
        work = Path(tempfile.mkdtemp(dir=self.folder))
        done = run(*before, host, self.folder / "out/Probe.dll", work / "facts", str(seconds), cwd=work, timeout=300,
                   env={**os.environ, "JITGATE_CACHE": CACHE, "TMPDIR": str(self.folder),
                        **{f"DOTNET_{name}": value for name, value in settings.items()}})
        self.assertEqual(done.returncode, 0, done.stderr)
        seen = done.stdout + "\nstandard output ends\n" + "".join(
            f"written={path.name}\n" + (path.read_text() if path.name in ("facts", "listing") else "")
            for path in work.iterdir())
        shutil.rmtree(work)
        return seen

    def check_effect(self, host, name, value, pattern, needed):
        def shows(settings):
            return bool(re.search(pattern.lstrip("!"), self.probe(host, settings), re.M)) != pattern.startswith("!")
        return shows({**(needed or {}), name: value}) and (needed is None or not shows(needed))

    def test_each_setting_has_its_effect(self):
        with ThreadPoolExecutor(8) as pool:
            works = {(major, effect[0]): pool.submit(self.check_effect, host, *effect)
                     for major, host in self.hosts.items() for effect in EFFECTS}
        # .NET 8 lists the other tiers too, which only takes longer.
        self.assertEqual([setting for setting, work in works.items() if not work.result()],
                         [(8, "JitDisasmOnlyOptimized")])

    def test_the_tiering_thread_stays_as_long_as_it_is_told(self):
        def stops(host, timeout, seconds):
            return "tiering has stopped" in self.probe(host, {"TC_BackgroundWorkerTimeoutMs": timeout}, seconds=seconds)
        # By default it leaves after 4 seconds without work.
        with ThreadPoolExecutor(8) as pool:
            works = {major: [pool.submit(stops, host, "0", 200), pool.submit(stops, host, "FFFFFF", 12)]
                     for major, host in self.hosts.items()}
        self.assertEqual({major: [work.result() for work in both] for major, both in works.items()},
                         {major: [True, False] for major in self.hosts})

    def test_a_level_has_no_instruction_set_of_a_later_one(self):
        for major, host in self.hosts.items():
            for level, most in MOST_OF_LEVEL.items():
                with self.subTest(major=major, level=level):
                    seen = self.probe(host, {}, before=[JITGATE, "record", "--isa", level, "-o", self.folder / "run",
                                                        "--filter", "Program.*", "--"])
                    self.assertIn("has=Sse42", seen)
                    self.assertEqual(set(re.findall("^has=(.*)", seen, re.M)) - set(most), set())

    def test_no_setting_is_left_untried(self):
        named = {name for source in ROOT.glob("cli/**/*.c*")
                 for name in re.findall(r'"DOTNET_(\w+)', source.read_text())}
        untried = named - {effect[0] for effect in EFFECTS} - {"TC_BackgroundWorkerTimeoutMs"}
        self.assertEqual([name for name in untried if not re.fullmatch(TRIED_ELSEWHERE, name)], [])
