"""`compare --measure` and `bench` on real processes. A result is only asserted for a fourfold change or more."""
import contextlib
import json
import shutil

from browsers import Chromium
from measuring import POLICY_OF_WRITTEN, WRITTEN, Measuring, by_name, measured_findings
from support import JITGATE, ROOT, dotnet_with_runtime, needs, run, wait_until


@needs("dotnet")
class Gate(Measuring):
    def check_selection(self, benchmarks):
        results = {name.removeprefix("Gated."): benchmark["result"] for name, benchmark in benchmarks.items()}
        self.assertEqual([name for name, result in results.items() if result == "not-reached"],
                         ["Mixed.Overload", "Mixed.Renumbered", "BySetting.Mix", "BySetting.Waits"])
        for name in ("Sizes.Digest(Size: 500)", "Sizes.Digest(Size: 2000)", "Mixed.Widened", "Mixed.Literal",
                     "Mixed.Tabled", "Mixed.Sized", "Mixed.Defaulted", "Reflected.Mix"):
            self.assertEqual(results[name], "slower", name)
        self.assertLess(benchmarks["Gated.Sizes.Digest(Size: 50)"]["time"]["ratio"], 3)
        self.assertEqual([benchmarks["Gated.Mixed.Overload"][key] for key in ("time", "allocated", "reaches")],
                         [None, None, []])
        self.assertEqual(benchmarks["Gated.Sizes.Digest(Size: 500)"]["reaches"], ["Lib.Changed:Digest(int):long"])

    def check_page(self, page):
        with contextlib.ExitStack() as cleanups:
            browser = Chromium(cleanups)
            browser.open(page.as_uri())
            self.assertIn("slower", browser.texts(".benchmark strong")[0])
            left_of = "one('.benchmark ' + first).getBoundingClientRect()[second]"
            self.assertGreater(browser.value(left_of, ".interval", "left"),
                               browser.value(left_of, ".tolerance", "right"))
            self.assertGreaterEqual(browser.value("one('.benchmark').querySelectorAll('.launch').length"), 4)
            row = browser.texts(".benchmark code").index("Gated.Sizes.Digest(Size: 500)")
            browser.value("all('.benchmark')[first].id = 'chosen'", row)
            browser.click("#chosen summary")
            browser.click("#chosen a.reached")
            self.assertEqual(browser.texts("h1"), ["Changed.Digest(int)"])
            self.assertEqual(browser.send("Log", type="browser"), [])

    def test_what_reaches_the_change_is_timed_and_a_slowdown_has_its_line(self):
        self.change_library()
        report = self.report_of("compare", "main", "--measure", "--bench-filter", "gated.*", "--out",
                                self.folder / "out", "--junit", self.folder / "junit.xml", statuses=[1])
        self.check_selection(by_name(report))
        findings = measured_findings(report)
        slower = findings["Gated.Sizes.Digest(Size: 2000)", "measured-time"]
        self.assertEqual(slower["severity"], "error")
        self.assertRegex(slower["source"], r"^Lib/Lib\.cs:\d+$")
        self.assertIn("`Changed.Digest`", slower["reason"])
        self.assertEqual(slower["cause"], findings["Gated.Sizes.Digest(Size: 500)", "measured-time"]["cause"])
        self.assertIn("200 * (Text[0]", findings["Gated.Mixed.Literal", "measured-time"]["statement"])
        first = findings["Gated.Mixed.Remember", "measured-allocation"]
        self.assertEqual((first["severity"], first["message"]), ("error", "Allocates 0 B -> 24 B per operation."))
        self.assertRegex(str(report["measurement"]["untimed_hot_methods"]), r"^\['Lib.Changed:Unbenchmarked[^']*'\]$")

        self.assertRegex(self.done.stdout, r"^FAIL .*; timed 10 of 14 benchmarks, 4 not reached\n")
        self.assertRegex(self.done.stderr, r"timing 10 of 10, \d+ s of the budget left: Gated\.")
        self.assertRegex(self.done.stdout, r"Cause: the loop in `Work.Mix` .*, at Lib/Lib.cs:\d+\. It runs the edited "
                                           r"`Changed.Digest` \(Lib/Lib.cs:23\)\.\n +23 \|  int rounds")
        row = r"Digest\(Size: 500\)\W+[\d.]+ [nu]s\W+[\d.]+ [nu]s\W+[\d.]+x \([\d.]+x to [\d.]+x\)\W+0 B\W+0 B\W+slower"
        for text in (self.done.stdout, *((self.folder / name).read_text() for name in ("out/report.md", "junit.xml"))):
            self.assertRegex(text, row)
        run("/usr/bin/python3", "-m", "jsonschema", "-i", self.folder / "report.json", ROOT / "docs/report.schema.json",
            check=True)
        self.assertEqual(self.git("status", "--short", "--ignored"), " M Lib/Lib.cs\n")
        if shutil.which("chromedriver"):
            self.check_page(self.folder / "out/report.html")

    def test_the_policy_turns_it_on_and_shards_merge(self):
        self.write("jitgate.toml", "[measure]\nenabled = true\nproject = 'Benchmarks'\nfilter = 'Sizes.*'\n"
                   "[[measure.override]]\nbenchmarks = '*2000*'\nslower = 500\n")
        self.commit()
        self.change_library()
        for index in (1, 2):
            self.jitgate("compare", "main", "--shard", f"{index}/2", "--json", self.folder / f"legs/{index}.json")
        merged = self.report_of("merge", "--expect", 2, self.folder / "legs", statuses=[1])
        self.assertEqual({name: benchmark["result"] for name, benchmark in by_name(merged).items() if "00" in name},
                         {"Gated.Sizes.Digest(Size: 500)": "slower", "Gated.Sizes.Digest(Size: 2000)": "same"})
        self.assertEqual(len(merged["benchmarks"]), 3)
        self.assertEqual(merged["summary"], json.loads((self.folder / "legs/1.json").read_text())["summary"])
        self.assertIn("--shard 2/2", self.jitgate("merge", "--expect", 1, self.folder / "legs/1.json",
                                                  statuses=[2]).stderr)
        unmeasured = self.report_of("compare", "main", "--no-measure")
        self.assertEqual(unmeasured["benchmarks"], [])
        self.assertIn("--measure runs those of the benchmarks in Benchmarks/Benchmarks.csproj", self.done.stdout)

    def test_a_benchmark_that_is_edited_or_new_is_no_regression_even_with_a_new_version(self):
        self.change_library()
        self.edit("Lib/Lib.csproj", " />", "><PropertyGroup><Version>2.0.0</Version></PropertyGroup></Project>")
        self.edit("Benchmarks/Gated.cs", '?? "200"', '?? "20000"')
        self.edit("Benchmarks/Gated.cs", "[Benchmark] public void Waits",
                  "[Benchmark] public int Added() => Changed.Added(); void Waits")
        # The base cannot compile these, and so runs them with the change's default.
        defaulted = self.report_of("bench", "main", "--filter", "*Defaulted", "--allow-partial")["benchmarks"][0]
        self.assertIn(defaulted["result"], ("not-measured", "unsure"))
        self.edit("Benchmarks/Gated.cs", "[Benchmark] public long Defaulted() => Data.Defaulted();", "")
        benchmarks = by_name(self.report_of("bench", "main", "--filter", "*BySetting*"))
        self.assertLess(benchmarks["Gated.BySetting.Mix"]["time"]["ratio"], 3)
        self.assertEqual(benchmarks["Gated.BySetting.Added"]["result"], "not-measured")
        self.assertIn("It has no base", benchmarks["Gated.BySetting.Added"]["why"])

    def test_source_that_is_compiled_into_the_benchmarks_has_a_base(self):
        self.edit("Benchmarks/Benchmarks.csproj", '<ProjectReference Include="../Lib/Lib.csproj" />',
                  '<Compile Include="../Lib/Lib.cs" />')
        self.commit()
        self.change_library()
        benchmarks = by_name(self.report_of("bench", "main", "--filter", "*Size: 500*", statuses=[1]))
        self.assertEqual([benchmark["result"] for benchmark in benchmarks.values()], ["slower"])

    def test_settings_as_sides_at_two_levels(self):
        report = self.report_of("compare", "--measure", "--diff-env", "ROUNDS=1600", "--isa", "native,v128",
                                "--bench-filter", "*BySetting*", statuses=[1])
        self.assertEqual([(benchmark["name"], benchmark["scope"], benchmark["result"], benchmark["time"]["clock"])
                          for benchmark in report["benchmarks"]],
                         [(f"Gated.BySetting.{name}", scope, "slower", clock) for scope in (None, "v128")
                          for name, clock in (("Mix", "cpu"), ("Waits", "wall"))])


@needs("dotnet")
class WhatPeopleWrite(Measuring):
    def check_all_run(self, *options):
        self.write("jitgate.toml", POLICY_OF_WRITTEN)
        self.commit()
        benchmarks = by_name(self.report_of("bench", "--filter", "Written.*", *options))
        self.assertEqual({name: found["why"] for name, found in benchmarks.items() if not found["time"]}, {})
        self.assertEqual(sorted(benchmarks), sorted(WRITTEN))
        self.assertEqual(benchmarks["Written.Steps.Batched"]["allocated"]["diff"], 100)
        self.assertEqual(benchmarks["Written.Steps.Iterated"]["allocated"]["diff"], 0)
        self.assertEqual((self.folder / "cleaned").read_text(), "one")

    def test_benchmarkdotnet_0_15_on_dotnet_10_and_11(self):
        self.check_all_run("--diff-runtime", dotnet_with_runtime(11))

    def test_benchmarkdotnet_0_13_on_dotnet_8_and_9(self):
        self.settings.update(FIXTURE_FRAMEWORK="net8.0", FIXTURE_BENCHMARKDOTNET="0.13.2")
        self.check_all_run("--base-runtime", dotnet_with_runtime(8), "--diff-runtime", dotnet_with_runtime(9))


@needs("dotnet")
class BadInput(Measuring):
    def start_to_hang(self, **settings):
        """Returns jitgate, and a function that lists the benchmark's processes and what they started."""
        self.change_library()
        mark = self.folder / "mark"
        mark.touch()
        jitgate = self.start("bench", "main", "-q", "--filter", "*Hangs", output=None, MARK=str(mark), **settings)
        wait_until(lambda: mark.read_text() or jitgate.poll() is not None)
        return jitgate, lambda: run("pgrep", "-f", f"{self.folder}/(mark|tmp.*JitgateBench)").stdout.split()

    def test_what_fails_only_with_the_change_is_an_error_and_the_others_still_run(self):
        self.change_library()
        report = self.report_of("compare", "main", "--measure", "--budget", 120, "--bench-filter", "Failing.*",
                                "--bench-filter", "*Literal", "--md", self.folder / "report.md", statuses=[1])
        benchmarks, findings = by_name(report), measured_findings(report)
        for name, why, is_error in [("WithChange.Throws", "it throws FormatException: no <b>good</b>", True),
                                    ("WithChange.Crashes", "it ends its process with status", True),
                                    ("Stuck.Hangs", "it does not return within 20 s", True),
                                    ("SourceWithChange.Run", "making its cases throws InvalidOperation", True),
                                    ("Exclusive.Run", "It runs by itself, but not beside", False),
                                    ("Unclosed.Run", "has no [GenericTypeArguments]", False),
                                    ("Always.NeedsMain", "Main is not run", False),
                                    ("BadSource.Run", "InvalidOperationException: no values", False)]:
            with self.subTest(name=name):
                benchmark = benchmarks[f"Failing.{name}"]
                self.assertEqual((benchmark["result"], benchmark["time"]), ("not-measured", None))
                self.assertIn(why, benchmark["why"])
                self.assertNotIn("jitgate-", benchmark["why"])
                self.assertEqual((f"Failing.{name}", "measured-time") in findings, is_error)
        self.assertEqual(benchmarks["Gated.Mixed.Literal"]["result"], "slower")
        self.assertNotIn("<b>", run("cmark-gfm", "--unsafe", "-e", "table", self.folder / "report.md").stdout)

    def test_nothing_to_time_is_no_pass(self):
        for options, message in [(["--filter", "*NeedsMain"], "Failing.Always.NeedsMain: could not be timed"),
                                 (["--filter", "*Nowhere*"], "*Nowhere*: no benchmark matches"),
                                 (["--benchmarks", "Lib/Lib.csproj"], "has no public method with BenchmarkDotNet's"),
                                 (["--benchmarks", "Missing.csproj"], "Missing.csproj: no such project"),
                                 (["--shard", "3/2"], "--shard 3/2: write it as I/N")]:
            self.assertIn(message, self.jitgate("bench", "main", *options, statuses=[2]).stderr)
        self.change_library()
        self.jitgate("compare", "main", "--measure", "--bench-filter", "*BadSource*", statuses=[0])
        self.assertIn("add --measure", self.jitgate("compare", "main", "--budget", 9, statuses=[2]).stderr)
        shutil.rmtree(self.repository / "Benchmarks")
        self.assertIn("no project that uses BenchmarkDotNet", self.jitgate("bench", "main", statuses=[2]).stderr)

    def test_what_falls_outside_the_budget_is_not_the_same(self):
        self.write("Benchmarks/Many.cs", "public class Many { public static IEnumerable<int> All => "
                   "Enumerable.Range(0, 500); [Benchmark, ArgumentsSource(nameof(All))] public int Run(int x) => x; }")
        last = self.report_of("bench", "main", "--filter", "Many.*", "--budget", 3, "--allow-partial")["benchmarks"][-1]
        self.assertEqual((last["name"], last["result"]), ("Many.Run(x: 499)", "not-measured"))
        self.assertIn("The budget of 3 s ran out", last["why"])

    def test_a_reader_that_the_shell_started_is_no_orphan(self):
        done = run("bash", "-c", 'exec "$0" bench --filter "*BySetting*" > >(cat)', JITGATE, cwd=self.repository,
                   env=self.settings, timeout=900)
        self.assertIn("timed 2 of 2 benchmarks", done.stdout)

    def test_ctrl_c_leaves_no_process_and_no_file(self):
        jitgate, running = self.start_to_hang(STARTS_CHILD="1")
        self.assertTrue(running())
        self.check_ctrl_c(jitgate)
        self.assertEqual(running(), [])

    def test_a_hanging_benchmark_does_not_outlive_a_killed_jitgate(self):
        jitgate, running = self.start_to_hang()
        self.assertTrue(running())
        jitgate.kill()
        wait_until(lambda: not running())
