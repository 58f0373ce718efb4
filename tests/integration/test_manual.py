"""Runs every command of the README and the manual in the example repository, and holds it to the output shown."""
import re
import shlex
import subprocess

from support import JITGATE, ROOT, InOwnFolder, needs, run, wait_until

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def commands_of(page):
    """Each with the output that the page shows for it."""
    for block in blocks_of(page, "console"):
        yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def gist_of(output):
    """What is the same on any CPU: the verdict, the start of each unindented line, and the quoted source."""
    for line in output.splitlines():
        if quoted := re.search(r"\d+ \|  .*", line):
            yield quoted[0]
        elif line.startswith(("PASS", "FAIL")):
            yield line[:4]
        elif re.match(r"[A-Za-z=[]", line) and not re.match(r"IG\d", line):
            yield re.sub(r"\d[\d.a-f]*|\"\w+\"", "#", " ".join(line.split()[:3]))


class Manual(InOwnFolder):
    def test_no_command_of_jitgate_is_left_out_of_the_run(self):
        for page in PAGES:
            self.assertNotRegex("".join(blocks_of(page, "sh")), r"(?m)^jitgate ", page.name)

    def test_links_lead_to_files_and_headings(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            prose = re.sub(r"(?s)```.*?```", "", page.read_text())
            for path, anchor in re.findall(r"\]\((?!http)([^#)]*)#?(.*?)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                    anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                    self.assertIn(anchor, anchors, f"{page.name}: {path}")

    def watch(self, words, repository):
        """The manual's edit takes the branch's change back."""
        log, source = self.folder / "watch.log", repository / "Words/Words.cs"
        original = source.read_text()
        with log.open("w") as out, subprocess.Popen(words, cwd=repository, env=self.settings, stdout=out,
                                                    stderr=out) as watch:
            try:
                wait_until(lambda: "Waiting" in log.read_text() or watch.poll() is not None)
                source.write_text(original.replace("Separators.Contains(letter)", "letter is ' ' or ','"))
                wait_until(lambda: log.read_text().count("Waiting") == 2 or watch.poll() is not None)
            finally:
                watch.terminate()
        source.write_text(original)
        return log.read_text()

    def output_of(self, command, repository):
        program, *words = shlex.split(command, comments=True)
        self.assertEqual(program, "jitgate")
        if words[0] == "watch":
            return self.watch([JITGATE, *words], repository)
        done = run(JITGATE, *words, cwd=repository, env=self.settings, timeout=900)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stdout

    @needs("dotnet")
    def test_each_command_prints_what_is_shown(self):
        repository = self.folder / "words"
        run(ROOT / "scripts/make-example", repository, check=True)
        outputs = {}
        for page in PAGES:
            for command, shown in commands_of(page):
                with self.subTest(page=page.name, command=command):
                    key = command.partition("#")[0].strip()
                    outputs[key] = outputs.get(key) or self.output_of(command, repository)
                    self.assertEqual(set(gist_of(shown)) - set(gist_of(outputs[key])), set(), outputs[key])
        self.assertGreater(len(outputs), 10)
