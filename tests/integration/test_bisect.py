"""`bisect` on real histories."""
from measuring import Measuring
from repository import InRepository, errors_of, kernel
from support import needs, wait_until

ALLOCATING = """public static class Boxes
{{
    public static object Last;
    public static void Keep(int[] all) {{ foreach (int value in all) Last = {}; }}
}}"""


@needs("dotnet")
class History(InRepository):
    def commit_file(self, name, text):
        self.write(f"Lib/{name}.cs", text)
        return self.commit(f"Edit {name}")

    def commit_harmless(self, name):
        return self.commit_file(name, kernel("+", name))

    def first_bad(self, *words):
        self.done = self.jitgate("bisect", *words, statuses=[1])
        return self.done.stdout.splitlines()[-1]

    def test_the_commit_has_its_own_report_and_the_checkout_stays(self):
        good = self.commit_file("Boxes", ALLOCATING.format("all"))
        self.commit_harmless("First")
        divides = self.commit_file("Kernel", kernel("/"))
        allocates = self.commit_file("Boxes", ALLOCATING.format("value"))
        self.commit_harmless("Second")
        self.write("Lib/Kernel.cs", "an edit that is not committed")
        before = self.git("status", "--porcelain", "--ignored"), self.git("reflog"), self.git("worktree", "list")
        report = self.report_of("bisect", good, "--rule", "allocation", statuses=[1])
        self.assertIn(allocates, self.done.stdout.splitlines()[-1])
        self.assertEqual(errors_of(report), [("allocation", "Boxes:Keep")])
        self.assertIn("using the cached build", self.done.stderr)
        self.assertIn(divides, self.first_bad(good, "--filter", "Kernel.Scale"))
        self.assertIn("no commit to find", self.jitgate("bisect", allocates, statuses=[0]).stdout)
        self.assertEqual((self.git("status", "--porcelain", "--ignored"), self.git("reflog"),
                          self.git("worktree", "list")), before)

    def test_a_commit_that_does_not_build_leaves_a_range(self):
        broken = self.commit_file("Kernel", kernel("/") + "broken")
        mended = self.commit_file("Kernel", kernel("/"))
        self.assertRegex(self.first_bad("main~2"), f"is one of 2, .*{mended}")
        self.assertRegex(self.done.stdout, f"Skipped {broken}.*build failed")

    def test_a_merge_is_followed_into_its_branch(self):
        self.git("checkout", "-qb", "topic")
        divides = self.commit_file("Kernel", kernel("/"))
        self.commit_harmless("OfTopic")
        self.git("checkout", "-q", "main")
        good = self.commit_harmless("OfMain")
        self.git("merge", "-q", "topic", "-m", "Merge topic")
        self.assertIn(divides, self.first_bad(good))

    def test_ends_that_make_no_sense_are_refused(self):
        self.commit_harmless("First")
        self.assertIn("give the older commit first", self.refusal_of("bisect", "main", "main~1"))
        self.assertIn("the nearest is main", self.refusal_of("bisect", "mian"))
        self.assertIn("did you mean", self.refusal_of("bisect", "main~1", "--rule", "divison"))

    def test_ctrl_c_in_a_build_leaves_nothing(self):
        self.commit_file("Kernel", kernel("/"))
        with open(self.folder / "log", "w") as log:
            jitgate = self.start("bisect", "main~1", output=log)
        wait_until(lambda: any("-t:Build" in words for words in self.running()))
        self.check_ctrl_c(jitgate)


@needs("dotnet")
class Measured(Measuring):
    def test_the_stopwatch_finds_what_the_code_does_not_show(self):
        self.edit("Lib/Lib.cs", 'Text = "1"', 'Text = "8"')
        slower = self.commit("Change a literal")
        self.edit("Lib/Lib.cs", "sum += value", "sum -= value")
        self.commit("Change what no benchmark runs")
        done = self.jitgate("bisect", "main~2", "--bench-filter", "*Mixed.Literal", statuses=[1])
        self.assertRegex(done.stdout.splitlines()[-1], f"measured-time regression in Gated.Mixed.Literal is {slower}")
