"""Compiling only what a change can affect, or what a filter needs, gives the result of compiling everything."""
import re

from repository import InRepository, errors_of, project
from support import needs

ONLY_AFFECTED = r"compiling what the change can affect in Lib\.dll \(\w+\): (\d+) of (\d+) method names"


@needs("dotnet")
class Reuse(InRepository):
    fixture = "reuse"

    def setUp(self):
        super().setUp()
        # So that no line moves.
        self.edit("Lib.cs", "", "#define BASE\n")
        self.commit()

    def change(self):
        self.edit("Lib.cs", "#define BASE", "#define DIFF")

    def compared(self, *options):
        report = self.report_of("compare", "main", "--out", self.folder / "out", "--id", "x", *options)
        return report, (self.folder / "out/diff_asm_x.asm").read_text()

    def check_same_again(self, *options):
        """The first run fills the cache. Returns the report and the progress of the second."""
        whole, whole_code = self.compared(*options)
        self.assertEqual(self.done.stderr.count("compiling every method"), 2)
        reused, reused_code = self.compared(*options)
        self.assertEqual(reused_code, whole_code)
        self.assertEqual((reused["findings"], reused["summary"]), (whole["findings"], whole["summary"]))
        return reused, self.done.stderr

    def test_every_way_in_which_an_edit_reaches_another_method(self):
        self.change()
        report, progress = self.check_same_again()
        self.assertRegex(progress, ONLY_AFFECTED)
        self.assertNotIn("every method", progress)
        self.assertIn("using the cached build", progress)
        self.assertEqual(progress.count(": building "), 1)
        self.assertIn(("division", "Reuse.Inlined:Run"), errors_of(report))
        difference = self.jitgate("compare", "main", "--unified", "--all").stdout
        for name in ("Inlined", "NoLongerRefused", "Layout", "Inherited", "Table", "Devirtualised",
                     "ThroughClassLibrary"):
            self.assertRegex(difference, rf"@@ {name}\.Run")

    def test_namesakes_keep_their_own_lines(self):
        self.jitgate("record", "-o", "run")
        source = (self.repository / "Lib.cs").read_text().splitlines()
        listed = re.findall(r"; method: Reuse\.Shared`(\d)\S*:Run(\[?)(?s:.*?); source: Lib\.cs:(\d+)",
                            (self.repository / "run/native.asm").read_text())
        self.assertEqual({(arity, generic, source[int(line) - 1].partition("=> ")[2][:8])
                          for arity, generic, line in listed},
                         {("1", "", "Make();"), ("2", "", "new Dict"), ("2", "[", "new List")})

    def test_one_edit_compiles_its_method_and_those_that_inline_it(self):
        self.edit("Lib.cs", "value ^ by", "value / by")
        self.assertIn("Lib.dll (arm64): 3 of ", self.check_same_again("--isa", "arm64")[1])

    def test_a_changed_value_can_be_folded_anywhere(self):
        self.edit("Lib.cs", '"3"', '"77"')
        self.assertIn("since the value of Reuse.Folded.Step changed", self.check_same_again()[1])

    def test_so_can_a_new_override(self):
        self.edit("Lib.cs", "public long Own;", 'public long Own; public override string ToString() => "";')
        self.assertIn("virtual methods of Reuse.Inherited+Derived changed", self.check_same_again()[1])

    def test_an_edit_in_a_referenced_library_reaches_its_users(self):
        self.write("User/User.csproj", project(items='<ProjectReference Include="../Lib.csproj"/>'))
        self.write("User/User.cs", "public static class User { public static int Run() => Reuse.Table.Run() + 1; }")
        self.edit("Lib.csproj", "</Project>", '<ItemGroup><Compile Remove="User/**"/></ItemGroup></Project>')
        self.commit()
        self.change()
        whole, reused = self.compared("--project", "User"), self.compared("--project", "User")
        self.assertIn("User.dll (native): any method may have changed, since Lib.dll changed too", self.done.stderr)
        self.assertEqual(reused[1], whole[1])

    def test_a_filter_compiles_less_and_finds_the_same(self):
        self.change()
        of_all = self.report_of("compare", "main", "--no-cache")["findings"]
        self.write("Many.cs", "public static class Many {" + "".join(
            f"public static int Add{number}(int to) => to + {number};" for number in range(50)) + "}")
        self.git("add", "Many.cs")
        self.git("commit", "-qm", "more methods", "Many.cs")
        selected = self.report_of("compare", "main", "--no-cache", "--filter", "Inlined.R*")["findings"]
        self.assertEqual(self.done.stderr.count("compiling what the filter needs"), 2)
        self.assertTrue(selected)
        self.assertEqual(selected, [found for found in of_all if found["method"].startswith("Reuse.Inlined:Run")])

    def test_the_cached_build_is_not_used_under_a_variable_that_the_project_reads(self):
        self.edit("Lib.csproj", "<ImplicitUsings>",
                  "<DefineConstants>$(BUILD_FLAVOUR)</DefineConstants><ImplicitUsings>")
        self.commit()
        self.edit("Lib.cs", "value * Step", "value + Step")
        self.assertEqual(self.report_of("compare", "main")["summary"]["changed"], 1)
        self.settings["BUILD_FLAVOUR"] = "DIFF"
        self.assertEqual(self.report_of("compare", "main")["summary"]["changed"], 1)
        self.assertNotIn("cached build", self.done.stderr)
