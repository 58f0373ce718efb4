"""A git repository in which a test edits, commits and runs jitgate."""
import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from support import FIXTURES, JITGATE, InOwnFolder, run


def project(properties="", items="", frameworks="net$(BundledNETCoreAppTargetFrameworkVersion)"):
    element = "TargetFrameworks" if ";" in frameworks else "TargetFramework"
    return f"""<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><{element}>{frameworks}</{element}>
<NuGetAudit>false</NuGetAudit>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"""


def kernel(operator="*", name="Kernel"):
    """Its loop is much slower with `/`."""
    return f"""public static class {name}
{{
    public static void Scale(uint[] all, uint by)
    {{
        for (int i = 0; i < all.Length; i++)
            all[i] {operator}= by;
    }}
}}
"""


def errors_of(report):
    return [(found["rule"], found["method"].partition("(")[0]) for found in report["findings"]
            if found["severity"] == "error"]


class InRepository(InOwnFolder):
    """It starts with one commit on main: of the fixture, or else of a library with `kernel()`."""

    fixture = None

    def setUp(self):
        super().setUp()
        self.repository = self.folder / "my repository"
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        if self.fixture:
            shutil.copytree(FIXTURES / self.fixture, self.repository)
        else:
            self.write("Lib/Lib.csproj", project())
            self.write("Lib/Kernel.cs", kernel())
        self.git("init", "-qb", "main")
        self.commit()

    def git(self, *words):
        return run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words, cwd=self.repository,
                   check=True).stdout

    def commit(self, subject="base"):
        self.git("add", "-A")
        self.git("commit", "-qm", subject)
        return self.git("rev-parse", "HEAD")[:8]

    def write(self, name, text):
        (self.repository / name).parent.mkdir(parents=True, exist_ok=True)
        (self.repository / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.repository / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new, 1))

    def jitgate(self, *words, statuses=(0, 1)):
        done = run(JITGATE, *map(str, words), cwd=self.repository, env=self.settings, timeout=900)
        self.assertIn(done.returncode, statuses, done.stdout + done.stderr)
        return done

    def refusal_of(self, *words):
        return self.jitgate(*words, statuses=[2]).stderr

    def report_of(self, *words, **options):
        self.done = self.jitgate(*words, "--json", self.folder / "report.json", **options)
        return json.loads((self.folder / "report.json").read_text())

    def start(self, *words, output, **variables):
        """In the background, with `temporary` for its files. That also marks all that it starts."""
        # A compiler server of its own, which it has to end.
        variables["SharedCompilationId"] = self.folder.name
        jitgate = subprocess.Popen([JITGATE, *words], cwd=self.repository, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=output, env={**self.settings, "TMPDIR": str(self.temporary), **variables})
        self.addCleanup(self.kill_what_is_left)
        self.addCleanup(jitgate.wait)
        self.addCleanup(jitgate.terminate)
        return jitgate

    def running_by_id(self):
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if str(self.temporary).encode() in (process / "environ").read_bytes():
                    found[int(process.name)] = (process / "cmdline").read_text()
        return found

    def running(self):
        return list(self.running_by_id().values())

    def kill_what_is_left(self):
        for process in self.running_by_id():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)

    def check_ctrl_c(self, jitgate):
        self.assertTrue(self.running())
        jitgate.send_signal(signal.SIGINT)
        self.assertEqual(jitgate.wait(60), -signal.SIGINT)
        self.assertEqual((self.running(), list(self.temporary.iterdir())), ([], []))
