"""Source lines, reasons and instruction-set levels, on real runtimes of four versions and on emulated CPUs."""
import json
import re
import shutil
from pathlib import Path

from support import FIXTURES, JITGATE, InOwnFolder, dotnet_with_runtime, needs, run

PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>{framework}</TargetFramework>
<AllowUnsafeBlocks>true</AllowUnsafeBlocks><NuGetAudit>false</NuGetAudit>{more}</PropertyGroup></Project>"""
NEWEST = "net$(BundledNETCoreAppTargetFrameworkVersion)"

# A comment `// then: TEXT` is what the change puts in the place of its line.
LIBRARY = """using System; using System.Numerics; using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics; using System.Runtime.Intrinsics.Arm; using System.Runtime.Intrinsics.X86;
public static class K
{
    static int Step(int x)
    { return x * 3; } // then: { try { return checked(x * 3); } catch (OverflowException) { return 0; } }
    public static int Sum(int[] values)
    {
        int sum = 0;
        foreach (int value in values)
            sum += Step(value);
        return sum;
    }
    public static int SumAgain(int[] all) { int sum = 1; foreach (int value in all) sum ^= Step(value); return sum; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Scale(long x) => (int)x;
    static int Scale(uint x)
    { return (int)x; } // then: { try { return checked((int)x); } catch (OverflowException) { return 0; } }
    public static int Scaled(uint[] all)
    {
        int sum = Scale(1L);
        foreach (uint value in all) sum += Scale(value);
        return sum;
    }
    public static uint Mix(uint[] values, uint buckets)
    {
        uint sum = 0, low = 0;
        foreach (uint value in values)
        {
            low ^= value;
            sum += value & buckets; // then: sum += value % buckets;
        }
        return sum + low;
    }
    [MethodImpl(MethodImplOptions.NoInlining)] static void Log(int at) => Console.WriteLine(at);
    public static double Moments(double[] values)
    {
        double first = 0, second = 1;
        for (int at = 0; at < values.Length; at++)
        {
            first += values[at];
            // then: if (values[at] < -1e300) Log(at);
            second += values[at] * 2;
        }
        return first + second;
    }
    public static int Guarded(int[] values)
    {
        int sum = 0;
        // then: try {
        for (int at = 0; at < values.Length; at++) sum += values[at];
        // then: } catch (NullReferenceException) { return -sum; }
        return sum;
    }
    public static long Bits(ulong[] words)
    {
        long count = 0;
        foreach (ulong word in words)
            count += (long)(word & 1); // then: count += BitOperations.PopCount(word);
        return count;
    }
    public static void Flip(ref byte data, nuint length)
    {
        if (Vector512.IsHardwareAccelerated)
            for (nuint at = 0; at < length; at += 64) (~Vector512.LoadUnsafe(ref data, at)).StoreUnsafe(ref data, at);
        else if (AdvSimd.IsSupported || Sse2.IsSupported) // then: else if (Sse2.IsSupported)
            for (nuint at = 0; at < length; at += 16) (~Vector128.LoadUnsafe(ref data, at)).StoreUnsafe(ref data, at);
        else
            for (nuint at = 0; at < length; at++) Unsafe.Add(ref data, at) ^= 255;
    }
}
"""
CHANGED = re.sub(r"(?m)^( *).*?// then: ", r"\1", LIBRARY)


def place_of(text):
    return f"Lib.cs:{CHANGED[:CHANGED.index(text)].count(chr(10)) + 1}"


def bodies(canonical_text):
    methods = re.findall(r"^; method: (.*?)\n(.*?)^; end$", canonical_text, re.S | re.M)
    return {name: body for name, body in methods}


class Targets(InOwnFolder):
    def succeed(self, *words, folder=".", status=0, **settings):
        done = run(*map(str, words), cwd=self.folder / folder, timeout=900,
                   env={**self.settings, **settings})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout if status < 2 else done.stderr

    def project(self, name, source, framework=NEWEST, more=""):
        (self.folder / name).mkdir()
        (self.folder / name / f"{name}.csproj").write_text(PROJECT.format(framework=framework, more=more))
        (self.folder / name / f"{name}.cs").write_text(source)

    def commit_library(self):
        self.succeed("sh", "-c", "git init -qb main && git add . && "
                     "git -c user.name=test -c user.email=test@example.com commit -qm base", folder="Lib")

    def change_library(self, framework=NEWEST):
        self.project("Lib", LIBRARY, framework)
        self.commit_library()
        (self.folder / "Lib/Lib.cs").write_text(CHANGED)

    def compare(self, *options):
        report = json.loads(self.succeed(JITGATE, "compare", "main", "--json", "-", *options, folder="Lib", status=1))
        return report, {(finding["method"].partition("(")[0], finding["rule"], finding["scope"]): finding
                        for finding in report["findings"]}

    def check_lines_and_reasons(self, findings, levels):
        for level in levels:
            with self.subTest(level=level):
                division = findings["K:Mix", "division", level]
                self.assertEqual((division["source"], division["statement"], division["scopes"]),
                                 (place_of("sum += value %"), "sum += value % buckets;", sorted(levels)))
                loop_line = place_of("foreach (uint value in values").partition(":")[2]
                self.assertIn("The loop at line " + loop_line, division["message"])
                self.assertEqual(findings["K:Sum", "call", level]["source"], place_of("sum += Step"))
                # The JIT gives its real reason only for the first call that it meets.
                for method in ("K:Sum", "K:SumAgain"):
                    self.assertIn("`K.Step` is no longer inlined: has exception handling",
                                  findings[method, "call", level]["reason"])
                self.assertIn("has exception handling", findings["K:Scaled", "call", level]["reason"])
        self.assertEqual(findings["K:Flip", "vector-width", "arm64"]["source"],
                         place_of("for (nuint at = 0; at < length; at++)"))


@needs("dotnet")
class OnThisCpu(Targets):
    def test_all_levels_have_lines_and_reasons(self):
        self.change_library()
        report, findings = self.compare("--isa", "all")
        self.check_lines_and_reasons(findings, ["avx512", "avx2", "v128", "sse", "arm64"])
        self.assertEqual([key[2] for key in findings if key[:2] == ("K:Flip", "vector-width")], ["arm64"])
        spills = findings["K:Moments", "stack-traffic", "avx2"]
        self.assertIn("(`K.Log`) on a cold path", spills["reason"])
        self.assertEqual(spills["source"], place_of("Log(at);"))
        self.assertIn("`try`", findings["K:Guarded", "stack-traffic", "avx2"]["reason"])
        fallback = findings["K:Bits", "call", "arm64"]
        self.assertEqual((fallback["severity"], fallback["doubts"][0]["name"]), ("warning", "foreign-code"))
        self.assertRegex("\n".join(report["notices"]), r"PopCount: `K\.Bits`")
        self.assertNotIn("Not checked", "\n".join(report["notices"]))

    def test_other_runtimes_have_them_too(self):
        for major in (8, 9, 11):
            with self.subTest(major=major):
                self.setUp()
                self.change_library("net8.0")
                _, findings = self.compare("--isa", "avx512,avx2,arm64", "--runtime", dotnet_with_runtime(major))
                self.check_lines_and_reasons(findings, ["avx512", "avx2", "arm64"])

    def test_runtime_async_has_its_lines_in_the_body_and_not_in_the_thunk(self):
        source = """public static class K {
            public static async System.Threading.Tasks.Task<uint> Mix(uint[] all, uint by) {
                await System.Threading.Tasks.Task.Delay(1);
                uint sum = 0;
                foreach (uint value in all)
                    sum += value & by;
                return sum; } }"""
        self.project("Lib", source, more="<Features>runtime-async=on</Features><NoWarn>SYSLIB5007</NoWarn>")
        self.commit_library()
        (self.folder / "Lib/Lib.cs").write_text(source.replace("&", "%"))
        report, findings = self.compare("--isa", "avx512,avx2,arm64", "--runtime", dotnet_with_runtime(11))
        self.assertEqual({key[2]: finding["source"] for key, finding in findings.items() if key[1] == "division"},
                         {"avx512": "Lib.cs:6", "avx2": "Lib.cs:6", "arm64": "Lib.cs:6"})
        self.assertNotIn("same machine code", "\n".join(report["notices"]))

    def test_avx512_has_the_vector_of_t_of_a_real_cpu(self):
        self.project("Lib", "using V = System.Numerics.Vector<int>; "
                     "public static class K { public static void Double(V[] rows) => rows[0] += rows[0]; }")
        self.succeed(JITGATE, "record", "--isa", "avx512", "-o", "../run", folder="Lib")
        self.assertRegex((self.folder / "run/avx512.asm").read_text(), r"system: Unix(?s:.*)vpaddd +ymm")

    def test_avx512_has_512_bits_where_the_runtime_prefers_256(self):
        self.project("Lib", LIBRARY)
        self.succeed(JITGATE, "record", "--isa", "avx512", "-o", "../run", folder="Lib",
                     DOTNET_PreferredVectorBitWidth="256")
        self.assertIn("zmm", (self.folder / "run/avx512.asm").read_text())

    def levels_recorded(self, *options):
        self.succeed(JITGATE, "record", "-o", "../run", *options, folder="Lib")
        return sorted(json.loads((self.folder / "run/jitgate-run.json").read_text())["levels"])

    def test_auto_takes_the_levels_that_have_paths_or_requirements(self):
        self.project("Lib", LIBRARY)
        self.assertEqual(self.levels_recorded("--default-isa", "auto"), ["arm64", "avx2", "avx512"])
        (self.folder / "Lib/Lib.cs").write_text("public static class K { public static int One() => 1; }")
        (self.folder / "Lib/jitgate.toml").write_text("[[require]]\nmethods = 'K.One'\nisa = 'sse'\nmin_bits = 0")
        self.assertEqual(self.levels_recorded("--default-isa", "auto"), ["avx2", "sse"])
        (self.folder / "Lib/jitgate.toml").write_text("[record]\nisa = ['v128']\nbaseline = 'codegen.asm'")
        self.assertEqual(self.levels_recorded("--default-isa", "auto"), ["v128"])
        self.succeed(JITGATE, "record", "--update-baseline", folder="Lib")
        self.assertIn("no change", self.succeed(JITGATE, "compare", "--isa", "auto", folder="Lib"))

    def test_without_the_package_a_named_level_is_refused_and_an_automatic_one_left_out(self):
        self.project("Lib", LIBRARY)
        self.succeed("dotnet", "build", "-c", "Release", "-o", "../out", "--disable-build-servers", folder="Lib")
        (self.folder / "nuget.config").write_text(
            "<configuration><packageSources><clear/></packageSources></configuration>")
        record = [JITGATE, "record", "--assembly", "out/Lib.dll", "-o", "run", "--isa"]
        empty = {"JITGATE_CACHE": str(self.folder / "cache")}
        self.assertIn("NuGet could not restore", self.succeed(*record, "arm64", status=2, **empty))
        self.succeed(*record, "auto", **empty)
        self.assertEqual(sorted(path.name for path in (self.folder / "run").glob("*.asm")), ["avx2.asm", "avx512.asm"])

    def test_an_assembly_quotes_only_the_source_that_it_was_built_from(self):
        self.project("Lib", LIBRARY)
        self.succeed("dotnet", "build", "-c", "Release", "-o", "../out", "--disable-build-servers", folder="Lib")

        def recorded():
            self.succeed(JITGATE, "record", "--assembly", "out/Lib.dll", "-o", "run")
            return (self.folder / "run/native.asm").read_text()
        self.assertIn("; line: Lib/Lib.cs:29 | low ^= value;\n", recorded())
        (self.folder / "Lib/Lib.cs").write_text("\n" + LIBRARY)
        self.assertIn("; line: Lib/Lib.cs:29\n", recorded())
        (self.folder / "out/Lib.pdb").unlink()
        self.assertNotIn("; line:", recorded())

    def test_a_command_has_lines_and_reasons(self):
        self.project("App", CHANGED.replace("public static class", "K.Sum(new int[9]);\npublic static class"),
                     more="<OutputType>Exe</OutputType>")
        self.succeed("dotnet", "build", "-c", "Release", "-o", "../out", "--disable-build-servers", folder="App")
        self.succeed(JITGATE, "record", "--filter", "K.*", "--env", "DOTNET_TieredCompilation=0", "-o", "run", "--",
                     "dotnet", "out/App.dll")
        listing = (self.folder / "run/native.asm").read_text()
        self.assertIn("; line: App/App.cs:12 | sum += Step(value);\n", listing)
        self.assertIn("; not inlined: has exception handling\n", listing)


@needs("dotnet")
@needs("qemu-aarch64-static")
class OnEmulatedCpus(Targets):
    def record_pairs(self, levels, *options):
        if not (self.folder / "source").exists():
            shutil.copytree(FIXTURES / "source", self.folder / "source")
        self.succeed(JITGATE, "record", "--project", "Pairs.csproj", "--isa", levels, "--constructor-timeout", "120",
                     "-o", "../run", *options, folder="source")
        return self.succeed(JITGATE, "normalize", "run")

    def script(self, path, command):
        path.write_text(f'#!/bin/sh\n{command} "$@"\n')
        path.chmod(0o755)
        return path

    def test_arm64_is_the_code_of_the_real_runtime(self):
        self.project("Start", "return System.AppDomain.CurrentDomain.ExecuteAssembly(args[0], args[1..]);",
                     more="<OutputType>Exe</OutputType><InvariantGlobalization>true</InvariantGlobalization>")
        self.succeed("dotnet", "publish", "-r", "linux-arm64", "--self-contained", "-o", "../arm64",
                     "--disable-build-servers", folder="Start")
        corerun = self.script(self.folder / "arm64/corerun", "exec qemu-aarch64-static -cpu neoverse-n1 "
                              f"-L /usr/aarch64-linux-gnu {self.folder}/arm64/Start")
        real = bodies(self.record_pairs("arm64", "--runtime", corerun))
        cross = bodies(self.record_pairs("arm64"))
        self.assertEqual(real.keys(), cross.keys())

        def instructions(body):
            return re.sub(r"(?m)^; .*\n| ; .*", "", body)
        unequal = [name for name in real if instructions(real[name]) != instructions(cross[name])]
        print(f"\narm64: {len(real) - len(unequal)} of {len(real)} methods equal those of the real runtime")
        self.assertLessEqual(len(unequal), 0.15 * len(real), unequal)
        # The others are of the class library's code for x64, or call a helper directly and not through a cell.
        self.assertEqual([name for name in unequal if name.startswith("Pairs.")
                          and not re.search("; foreign-code|_STRCNS", cross[name])], [])

    def test_each_level_is_the_same_on_a_cpu_without_avx512(self):
        own = Path(shutil.which("dotnet")).resolve()
        root = self.folder / "haswell"
        root.mkdir()
        for part in ("host", "shared"):
            (root / part).symlink_to(own.parent / part)
        # jitgate copies this script along with the runtime, and the real host has to find that copy.
        host = self.script(root / "dotnet", f'mkdir "$0$$"; ln -s ../host ../shared "$0$$"; cp {own} "$0$$"; '
                           'exec qemu-x86_64-static -cpu Haswell "$0$$/dotnet"')
        native = self.record_pairs("native", "--runtime", host)
        self.assertIn("; isa: AVX2 with 256-bit vectors", native)
        # qemu gives two processes the same addresses, so those among the constants of Main would not be masked.
        levels = ["avx512,avx2,sse,arm64", "--filter", "Pairs.*"]
        emulated = self.record_pairs(*levels, "--runtime", host)
        self.assertIn("zmm", emulated)
        (self.folder / "emulated.asm").write_text(emulated)
        self.record_pairs(*levels)
        self.assertIn("no change in the code", self.succeed(JITGATE, "diff", "emulated.asm", "run"))
