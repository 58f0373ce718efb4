"""The terminal and Markdown reports, byte for byte. scripts/refresh-golden writes them again."""
import os
import unittest

from support import FIXTURES, JITGATE, ROOT, run

GOLDEN = ROOT / "tests/golden"
PROFILE, PAIRS = ["perf/count/base.asm", "perf/count/diff.asm"], ["pairs/base.asm", "pairs/diff.asm"]
REPORTS = {
    "pass.txt": ["perf/count/base.asm", "perf/count/again.asm"],
    "profile.txt": [*PROFILE, "-u"],
    "profile.md": [*PROFILE, "--md", "-"],
    "large.txt": [*PAIRS, "--count", "4"],
    "large.md": [*PAIRS, "--md", "-", "--md-bytes", "9000"],
    "improvements.txt": [*PAIRS, "--improvements", "--count", "3"],
    "one-rule.txt": [*PAIRS, "--rule", "division", "-u"],
    "callees.txt": [*PAIRS, "--filter", "LostInlining.Digest", "--callees", "-y"],
    "arm64.txt": ["cross/arm64/base.asm", "cross/arm64/diff.asm", "--filter", "Digest", "-u"],
}


class Golden(unittest.TestCase):
    def test_reports_are_as_stored(self):
        self.maxDiff = None
        for name, arguments in REPORTS.items():
            with self.subTest(name):
                done = run(JITGATE, "diff", "--no-config", "--ci", "none", *arguments, cwd=FIXTURES,
                           env={**os.environ, "COLUMNS": "160"})
                self.assertIn(done.returncode, (0, 1), done.stderr)
                if os.environ.get("JITGATE_REFRESH_GOLDEN"):
                    (GOLDEN / name).write_text(done.stdout)
                self.assertEqual(done.stdout, (GOLDEN / name).read_text(), "If so meant, run scripts/refresh-golden.")
