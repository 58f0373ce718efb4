"""Assemblies and packages as the sides of a comparison, from a feed that the repository's nuget.config names."""
import shutil
import tempfile
from pathlib import Path

from measuring import Measuring, by_name
from repository import InRepository, errors_of, kernel, project
from support import needs, run

DIVISION = [("division", "Kernel:Scale")]


def pack(folder, version, feed, *options):
    done = run("dotnet", "pack", folder, f"-p:Version={version}", "-o", feed, "--disable-build-servers", *options)
    assert done.returncode == 0, done.stdout


@needs("dotnet")
class Packages(InRepository):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.feed = source / "feed"
        for name, items in (("Steps", ""), ("Lib", '<ProjectReference Include="../Steps/Steps.csproj"/>')):
            (source / name).mkdir()
            (source / name / f"{name}.csproj").write_text(project(f"<PackageId>Tried.{name}</PackageId>", items))
        (source / "Steps/Steps.cs").write_text("public static class Steps { public static int Next(int n) => n + 77; }")
        (source / "Lib/Uses.cs").write_text("public static class Uses { public static int Run() => Steps.Next(0); }")
        (source / "Lib/Kernel.cs").write_text(kernel())
        pack(source / "Steps", "1.0.0", cls.feed)
        pack(source / "Lib", "1.0.0", cls.feed)
        shutil.copytree(next((source / "Lib/bin/Release").glob("net*")), source / "old")
        (source / "Lib/Kernel.cs").write_text(kernel("/"))
        pack(source / "Steps", "2.0.0", cls.feed)
        pack(source / "Lib", "2.0.0", cls.feed, "-p:IncludeSymbols=true", "-p:SymbolPackageFormat=snupkg",
             "-p:EmbedAllSources=true")
        cls.assemblies = source / "old/Lib.dll", next((source / "Lib/bin/Release").glob("net*/Lib.dll"))

    def setUp(self):
        super().setUp()
        self.settings["NUGET_PACKAGES"] = str(self.folder / "packages")
        self.write("nuget.config", f"""<configuration><packageSources><clear/><add key="own" value="{self.feed}"/>
                                       </packageSources></configuration>""")

    def test_a_release_against_the_latest_has_its_line_from_the_symbols(self):
        report = self.report_of("compare", "nuget:tried.lib@1.0.0", "nuget:Tried.Lib", statuses=[1])
        self.assertEqual(errors_of(report), DIVISION)
        self.assertIn("Tried.Lib 1.0.0 with Tried.Lib 2.0.0", self.done.stdout)
        self.assertIn("all[i] /= by;", self.done.stdout)

    def test_a_dependency_is_restored_and_inlined(self):
        self.assertRegex(self.jitgate("show", "nuget:Tried.Lib", "--filter", "Uses.Run", "--code").stdout, r"0x4d")

    def test_files_are_sides_and_stay_out_of_the_users_packages(self):
        files = [self.feed / f"Tried.Lib.{version}.nupkg" for version in ("1.0.0", "2.0.0")]
        for sides in (files, self.assemblies):
            self.assertEqual(errors_of(self.report_of("compare", *sides)), DIVISION)
            self.assertIn("jitgate compare", self.refusal_of("diff", *sides))
        self.assertFalse((self.folder / "packages/tried.lib").exists())

    def test_one_side_alone_is_the_base_of_the_working_tree(self):
        self.write("Lib/Kernel.cs", kernel("/"))
        report = self.report_of("compare", "nuget:Tried.Lib@1.0.0")
        self.assertEqual(errors_of(report), DIVISION)
        self.assertIn("Lib/Kernel.cs:6", self.done.stdout)
        self.assertEqual(errors_of(self.report_of("compare", "main", self.assemblies[1])), DIVISION)

    def test_what_does_not_exist_is_refused_with_the_nearest_names(self):
        self.write("broken.nupkg", "text")
        for side, message in [("nuget:Tried.Lib@1.5.0", "the nearest are 1.0.0 and 2.0.0"),
                              ("nuget:Tried.Lob", "the nearest is Tried.Lib"),
                              ("nuget:Tried.Lib@latest", "write a package as nuget:NAME"),
                              ("broken.nupkg", "broken.nupkg: NuGet cannot read it"),
                              ("Missing.dll", "Missing.dll: no such assembly"),
                              ("mian", "the nearest is main")]:
            self.assertIn(message, self.refusal_of("compare", side, self.assemblies[0]))


@needs("dotnet")
class Benchmarks(Measuring):
    def test_the_working_trees_benchmarks_run_over_a_package(self):
        pack(shutil.copytree(self.repository, self.folder / "release") / "Lib", "1.0.0", self.folder)
        self.change_library()
        report = self.report_of("bench", self.folder / "Lib.1.0.0.nupkg", "--filter", "*.Digest(Size: 2000)")
        self.assertEqual([benchmark["result"] for benchmark in by_name(report).values()], ["slower"])
