"""A repository of fixtures/benchmarks, and jitgate's reports on it."""
from repository import InRepository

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
# Only that they run is tested, and a ratio near the threshold would take five times the launches.
POLICY_OF_WRITTEN = "[[measure.override]]\nbenchmarks = 'Written.*'\nslower = 100\n"


def by_name(report):
    return {benchmark["name"]: benchmark for benchmark in report["benchmarks"]}


def measured_findings(report):
    return {(finding["method"], finding["rule"]): finding for finding in report["findings"]
            if finding["rule"].startswith("measured-")}


class Measuring(InRepository):
    fixture = "benchmarks"

    def setUp(self):
        super().setUp()
        self.settings["CLEANED"] = str(self.folder / "cleaned")

    def change_library(self):
        self.edit("Lib/Lib.cs", "", "#define DIFF\n")
