"""A repository of fixtures/benchmarks, and jitgate's reports on it."""
import json
import shutil
from pathlib import Path

from support import FIXTURES, JITGATE, InOwnFolder, run

WRITTEN = [
    'Written.Parameters.Run(Size: 7, Text: "a\\"b", Shape: null)',
    'Written.Parameters.Run(Size: 7, Text: "a\\"b", Shape: Round)',
    "Written.Arguments.ByRef(value: 3, letter: 'x')",
    'Written.Arguments.Spans(bytes: [1, 2, 3, 4, 5, ...], text: "text")',
    'Written.Arguments.Array(items: ["one"])',
    "Written.Arguments.OfInstance(items: [0])",
    "Written.Steps.General", "Written.Steps.Iterated", "Written.Steps.Batched",
    "Written.Awaited.Task", "Written.Awaited.Value", "Written.Awaited.Compiles",
    "Written.Generic<Int32>.Run", "Written.Generic<String>.Run",
    "Written.Jobs.Run [BATCH=1 DOTNET_gcConcurrent=0]", "Written.Jobs.Run [default job]",
    "Written.Surroundings.Prints",
]


def by_name(report):
    return {benchmark["name"]: benchmark for benchmark in report["benchmarks"]}


def measured_findings(report):
    return {(finding["method"], finding["rule"]): finding for finding in report["findings"]
            if finding["rule"].startswith("measured-")}


class Measuring(InOwnFolder):
    def setUp(self):
        super().setUp()
        self.repository = Path(shutil.copytree(FIXTURES / "benchmarks", self.folder / "my repository"))
        self.settings["CLEANED"] = str(self.folder / "cleaned")
        self.git("init", "-qb", "main")
        self.commit()

    def git(self, *words):
        return run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words, cwd=self.repository,
                   check=True).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "base")

    def write(self, name, text):
        (self.repository / name).parent.mkdir(exist_ok=True)
        (self.repository / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.repository / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new, 1))

    def change_library(self):
        self.edit("Lib/Lib.cs", "", "#define DIFF\n")

    def jitgate(self, *words, statuses=(0, 1)):
        done = run(JITGATE, *map(str, words), cwd=self.repository, env=self.settings, timeout=900)
        self.assertIn(done.returncode, statuses, done.stdout + done.stderr)
        return done

    def report_of(self, *words, **options):
        self.done = self.jitgate(*words, "--json", self.folder / "report.json", **options)
        return json.loads((self.folder / "report.json").read_text())
