"""What is particular to Windows, under Wine and with the real .NET SDK for Windows. There is no git for it here."""
import json
import os
import pty
import shutil
import signal
import subprocess
import tempfile
import zipfile
from pathlib import Path

from measuring import POLICY_OF_WRITTEN, WRITTEN, by_name
from packages import DIST, InFolder, LINUX, UNUSUAL_NAME, VERSION, WINDOWS, environment, on_windows
from support import FIXTURES, run, wait_until

BASE, DIFF = FIXTURES / "jit/count/base.dasm", FIXTURES / "jit/count/diff.dasm"
DOTNET = ["wine", Path(os.environ["WINDOWS_DOTNET"], "dotnet.exe")]


class FilesAndStreams(InFolder):
    def test_drive_letters_backslashes_and_shares(self):
        prefix = Path(os.environ["WINEPREFIX"])
        for link in (prefix / "dosdevices/q:", prefix / "dosdevices/unc/server/share"):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(self.folder)
            self.addCleanup(link.unlink)
        shutil.copy(DIFF, self.folder / "diff.dasm")
        for number, folder in enumerate(["Q:", r"\\server\share", "."]):
            with self.subTest(folder=folder):
                self.output_of(*WINDOWS, "diff", on_windows(BASE), rf"{folder}\diff.dasm", "--out",
                               rf"{folder}\new\{number}", status=1)
                self.assertIn("narrowed from 256", (self.folder / f"new/{number}/report.md").read_text())

    def test_standard_input_is_binary(self):
        # As text, it would end at the first Ctrl-Z.
        packed = self.output_of("gzip", stdin=(FIXTURES / "pairs/base.asm").read_bytes())
        self.assertIn(b"\x1a", packed)
        self.assertEqual(self.output_of(*WINDOWS, "normalize", "-", stdin=packed),
                         self.output_of(*LINUX, "normalize", "-", stdin=packed))

    def test_a_report_is_replaced_whole_and_an_input_never(self):
        shutil.copy(DIFF, self.folder / "diff.dasm")
        (self.folder / "report.json").write_text("older and longer " * 10000)
        self.output_of(*WINDOWS, "diff", BASE, "diff.dasm", "--json", "report.json", "--md", "NUL", status=1)
        self.assertTrue(json.loads((self.folder / "report.json").read_text())["findings"])
        self.assertIn(b"input", self.output_of(*WINDOWS, "diff", BASE, "diff.dasm", "--json", r".\DIFF.DASM", status=2))
        self.assertEqual((self.folder / "diff.dasm").read_bytes(), DIFF.read_bytes())
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["diff.dasm", "report.json"])

    def test_two_spellings_of_one_report_are_refused(self):
        self.output_of(*WINDOWS, "diff", BASE, DIFF, "--json", "report", "--md", "REPORT", status=2)
        self.assertEqual(list(self.folder.iterdir()), [])

    def shown_in_console(self, *words):
        terminal, attached = pty.openpty()
        with subprocess.Popen([*WINDOWS, *words], stdin=attached, stdout=attached, stderr=attached, cwd=self.folder,
                              env=environment(TERM="xterm")):
            os.close(attached)
            shown = b""
            try:
                while part := os.read(terminal, 65536):
                    shown += part
            except OSError:
                pass  # That is how a terminal says that nobody has it open any more.
        os.close(terminal)
        return shown

    def test_a_console_gets_colour_and_unicode_and_a_pipe_no_colour(self):
        self.assertRegex(self.shown_in_console("diff", BASE, DIFF), rb"\[(1;)?31m")
        self.assertIn("größe".encode(), self.shown_in_console("show", "größe.asm"))
        self.assertNotIn(b"\x1b", self.output_of(*WINDOWS, "diff", BASE, DIFF, status=1))

    def test_the_dotnet_tool(self):
        self.output_of(*DOTNET, "tool", "install", "jitgate", "--tool-path", "tool", "--source", on_windows(DIST))
        self.output_of(*DOTNET, "new", "tool-manifest")
        # A local installation takes no --source.
        (self.folder / "nuget.config").write_text(f"""<configuration><packageSources><clear/>
            <add key="dist" value="{on_windows(DIST)}"/></packageSources></configuration>""")
        self.output_of(*DOTNET, "tool", "install", "jitgate")
        for command in (["wine", "tool/jitgate.exe"], [*DOTNET, "tool", "run", "jitgate", "--"]):
            with self.subTest(command=command):
                self.assertEqual(self.output_of(*command, "--version"), f"jitgate {VERSION}\n".encode())
                self.assertIn(b"HEAD^ & 100%.asm", self.output_of(*command, "show", "HEAD^ & 100%.asm", status=2))


class Recording(InFolder):
    @classmethod
    def setUpClass(cls):
        home = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / UNUSUAL_NAME
        cls.temporary, cls.local = home / "Temp", home / "Local"
        for key, name, folder in [("Environment", "TMP", cls.temporary),
                                  ("Volatile Environment", "LOCALAPPDATA", cls.local)]:
            folder.mkdir(parents=True)
            # Wine takes these from its registry.
            setting = ["wine", "reg", "add", rf"HKCU\{key}", "/f", "/v", name, "/d"]
            cls.addClassCleanup(run, *setting, run("wine", "cmd", "/c", "echo", f"%{name}%").stdout.strip())
            run(*setting, on_windows(folder), check=True)

    def setUp(self):
        super().setUp()
        for name in ("Pairs.csproj", "Pairs.cs", "Program.cs"):
            self.write(name, (FIXTURES / "source" / name).read_text())

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")

    def jitgate(self, *words, **options):
        return self.output_of(*WINDOWS, *words, **options)

    def findings_of(self, *words):
        report = json.loads(self.jitgate("compare", *words, "--json", "-", status=1))
        return {(finding["method"].partition("(")[0], finding["rule"], finding["scope"]): finding
                for finding in report["findings"]}

    def test_a_baseline_gives_lines_and_reasons_from_sources_with_crlf(self):
        options = ["--baseline", r"stored\codegen.asm", "--project", r".\Pairs.csproj", "--isa", "avx2,avx512"]
        self.jitgate("record", "--update-baseline", *options)
        baseline = (self.folder / "stored/codegen.asm").read_bytes()
        self.assertNotIn(b"\r", baseline)
        self.assertTrue((self.local / "jitgate").is_dir())
        self.assertRegex(baseline, rb"system: Windows(?s:.*)zmm")
        # Not "no change": Wine gives strings low addresses, which may be the same twice and then pass for constants.
        self.assertRegex(self.jitgate("compare", *options), rb"^PASS  no (change|findings)(?s:.*) 0 skipped")

        changed = "#define DIFF\n" + (FIXTURES / "source/Pairs.cs").read_text()
        self.write("Pairs.cs", changed)
        findings = self.findings_of(*options)
        division = findings["Pairs.MutableModulus:Place", "division", "avx2"]
        statement = "foreach (ref uint hash in hashes) hash %= buckets;"
        line = changed[:changed.index(statement)].count("\n") + 1
        self.assertEqual((division["source"], division["statement"], division["scopes"]),
                         (f"Pairs.cs:{line}", statement, ["avx2", "avx512"]))
        call = findings["Pairs.LostInlining:Digest", "call", "avx2"]
        self.assertIn("`LostInlining.Step` is not inlined: noinline", call["reason"])

    def offer_the_arm64_jit(self):
        """Not every mirror has Crossgen2 for Windows. Native AOT's package has the same JIT."""
        source, jit = "runtime.win-x64.microsoft.dotnet.ilcompiler", "tools/clrjit_universal_arm64_x64.dll"
        source_version = "10.0.10"
        feed = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (feed / "get.csproj").write_text(f"""<Project Sdk="Microsoft.NET.Sdk">
            <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
            <ItemGroup><PackageDownload Include="{source}" Version="[{source_version}]"/></ItemGroup></Project>""")
        run("dotnet", "restore", "--packages", "got", cwd=feed, check=True)
        name = "Microsoft.NETCore.App.Crossgen2.win-x64"
        version = next(DOTNET[1].parent.glob("shared/Microsoft.NETCore.App/*")).name
        with zipfile.ZipFile(feed / f"{name}.{version}.nupkg", "w") as package:
            package.write(feed / "got" / source / source_version / jit, jit)
            package.writestr("jit.nuspec", f"""<package><metadata><id>{name}</id><version>{version}</version>
                <authors>test</authors><description>test</description></metadata></package>""")
        self.write("nuget.config", f"""<configuration><packageSources><clear/>
            <add key="feed" value="{on_windows(feed)}"/></packageSources></configuration>""")

    def test_the_level_arm64(self):
        self.offer_the_arm64_jit()
        options = ["--baseline", "codegen.asm", "--project", "Pairs.csproj", "--isa", "arm64"]
        self.jitgate("record", "--update-baseline", *options)
        self.write("Pairs.cs", "#define DIFF\n" + (FIXTURES / "source/Pairs.cs").read_text())
        division = self.findings_of(*options)["Pairs.MutableModulus:Place", "division", "arm64"]
        self.assertIn("udiv", json.dumps(division))
        self.assertIn("hash %= buckets", division["statement"])

    def test_settings_as_sides_and_a_source_that_is_named_in_another_case(self):
        self.write("Directory.Build.targets", """<Project><ItemGroup>
            <Compile Remove="Pairs.cs"/><Compile Include="PAIRS.cs"/></ItemGroup></Project>""")
        findings = self.findings_of("--project", "Pairs.csproj", "--diff-env", "DOTNET_EnableAVX2=0")
        narrowed = findings["Pairs.NarrowedCount:CountSpaces", "vector-width", None]
        self.assertIn("narrowed from 256", narrowed["message"])
        self.assertRegex(narrowed["source"], r"^Pairs\.cs:\d+$")

    def test_benchmarks_with_settings_as_sides(self):
        shutil.rmtree(self.folder)
        shutil.copytree(FIXTURES / "benchmarks", self.folder)
        self.write("jitgate.toml", POLICY_OF_WRITTEN)
        cleaned = self.folder.parent / "cleaned"
        # Wine's SDK cannot check the signatures of packages, so this machine's fills the folder that both use.
        packages = self.folder.parent / "packages"
        run("dotnet", "restore", "Benchmarks", "--packages", packages, cwd=self.folder, check=True)
        for folder in list(self.folder.glob("*/obj")):
            shutil.rmtree(folder)
        report = json.loads(self.jitgate("bench", "--diff-env", "ROUNDS=3200", "--filter", "*BySetting*", "--filter",
                                         "Written.*", "--json", "-", status=1, CLEANED=on_windows(cleaned),
                                         NUGET_PACKAGES=on_windows(packages)))
        benchmarks = by_name(report)
        self.assertEqual({name: found["why"] for name, found in benchmarks.items() if not found["time"]}, {})
        self.assertEqual([benchmarks.pop(f"Gated.BySetting.{name}")["result"] for name in ("Mix", "Waits")],
                         ["slower", "slower"])
        self.assertEqual(sorted(benchmarks), sorted(WRITTEN))

    def test_a_lone_file_is_sampled(self):
        self.write("Mix.cs", """public class Mixing { [Benchmark] public long Run() {
            long sum = 0;
            for (int round = 0; round < 100; round++) sum += Mix(sum);
            return sum; }
            [System.Runtime.CompilerServices.MethodImpl(8)] static long Mix(long x) {
                for (int i = 0; i < 1000; i++) x = x * 31 + (x >> 7);
                return x; } }""")
        packages = self.folder.parent / "packages"
        run("dotnet", "restore", shutil.copytree(FIXTURES / "benchmarks", self.folder.parent / "other") / "Benchmarks",
            "--packages", packages, check=True)
        self.jitgate("bench", "Mix.cs", "--out", "out", NUGET_PACKAGES=on_windows(packages))
        benchmark = json.loads((self.folder / "out/report.json").read_text(encoding="utf-8"))["benchmarks"][0]
        self.assertIsNone(benchmark["why_no_profile"])
        hottest = max(benchmark["profile"]["parts"], key=lambda part: part["diff_ns"])
        self.assertEqual((hottest["what"], hottest["source"]), ("the loop in `Mixing.Mix`", "Mix.cs:6"))
        self.assertIn("Mixing.Run", next(self.folder.glob("out/diff_profile_*")).read_text(encoding="utf-8"))

    def test_a_broken_build_gives_the_compilers_message(self):
        self.write("Größe.cs", "class Größe { Unbekannt測定 field; }")
        errors = self.jitgate("record", "--project", "Pairs.csproj", status=2).decode()
        self.assertRegex(errors, r"\| Größe\.cs\(1,15\): error CS0246: .*Unbekannt測定")

    def test_an_assembly_and_a_command(self):
        self.jitgate("record", "-o", "command", "--filter", "Pairs.*", "--env", "DOTNET_TieredCompilation=0", "--",
                     "dotnet", "run", "-c", "Release", "--disable-build-servers", "--", "place", "0.5")
        listing = (self.folder / "command/native.asm").read_text()
        self.assertRegex(listing, r"; method: Pairs.MutableModulus:Place(?s:.*); line: .*Pairs.cs:\d+")
        self.assertNotIn("; method: Microsoft.", listing)

        self.jitgate("record", "-o", "assembly", "--assembly", on_windows(next(self.folder.glob("bin/*/*/Pairs.dll"))))
        self.assertIn("; method: Pairs.NarrowedCount:CountSpaces", (self.folder / "assembly/native.asm").read_text())

    def test_a_command_loses_no_method_to_threads_that_compile_at_once(self):
        kernels = "".join(f"public static class K{number} {{ public static uint Sum(uint[] all) {{ uint sum = 0; "
                          f"foreach (uint x in all) sum += x / {number + 3}; return sum; }} }}"
                          for number in range(300))
        self.write("Program.cs", """System.Threading.Tasks.Parallel.For(0, 300, new() { MaxDegreeOfParallelism = 8 },
            number => System.Type.GetType("K" + number)!.GetMethod("Sum")!.Invoke(null, [new uint[9]]));""" + kernels)
        self.output_of("dotnet", "build", "-c", "Release", "-o", "out", "--disable-build-servers")
        self.jitgate("record", "-o", "run", "--filter", "K*.Sum", "--env", "DOTNET_TieredCompilation=0", "--",
                     "dotnet", r"out\Pairs.dll")
        self.assertIn(b"300 paired, 0 changed, 0 added, 0 removed, 0 skipped", self.jitgate("diff", "run", "run"))

    def start_a_tree_of_children(self, *options):
        """Each of the three processes writes its id, and then ignores Ctrl-C."""
        self.write("Program.cs", """using System; using System.Diagnostics; using System.IO;
            Console.CancelKeyPress += (_, press) => press.Cancel = true;
            if (args.Length < 3)
                Process.Start(Environment.ProcessPath!, [typeof(Program).Assembly.Location, .. args, args[0]]);
            File.WriteAllText($"{args.Length}.started", "");
            System.Threading.Thread.Sleep(-1);""")
        self.output_of("dotnet", "build", "-o", "out", "--disable-build-servers")
        mark = self.folder.parent.name
        child = subprocess.Popen([*WINDOWS, "record", *options, "--", "dotnet", r"out\Pairs.dll", mark],
                                 cwd=self.folder, env=environment(), stderr=subprocess.PIPE, stdout=subprocess.DEVNULL)
        self.enterContext(child)
        self.addCleanup(child.kill)
        wait_until(lambda: len(list(self.folder.glob("*.started"))) == 3 or child.poll() is not None)
        return child, lambda: run("pgrep", "-f", f"Pairs.dll {mark}").stdout.split()

    def test_ctrl_c_ends_every_child_and_leaves_no_file(self):
        jitgate, running = self.start_a_tree_of_children()
        self.assertEqual(len(running()), 4)
        # Wine makes a Ctrl-C of it, for this process alone.
        jitgate.send_signal(signal.SIGINT)
        self.assertNotIn(jitgate.wait(60), (0, 1, 2))
        wait_until(lambda: not running())
        self.assertEqual(list(self.temporary.glob("jitgate*")), [])

    def test_the_children_do_not_outlive_a_killed_jitgate(self):
        jitgate, running = self.start_a_tree_of_children()
        self.assertEqual(len(running()), 4)
        jitgate.kill()
        wait_until(lambda: not running())
        for left in self.temporary.glob("jitgate*"):
            shutil.rmtree(left)
