"""Writes the HTML report of a comparison, and opens it in a browser."""
import contextlib
import json
import tempfile
import unittest
from pathlib import Path

from browsers import ENTER, Chromium
from support import FIXTURES, JITGATE, jit_method, needs, run

PAIRS = FIXTURES / "pairs/base.asm", FIXTURES / "pairs/diff.asm"
PROFILES = FIXTURES / "perf/digest/base.asm", FIXTURES / "perf/digest/diff.asm"

IN_VIEW = """(node => { const {top, bottom} = node.getBoundingClientRect();
    return top >= (one('.method-head')?.getBoundingClientRect().bottom ?? 0) - 1 && bottom <= innerHeight; })"""


def long_method(in_first_loop, in_second_loop):
    """Two loops far apart, behind a dozen checks that all jump to the end."""
    checks = [line for number in range(12) for line in (f"cmp edi, {number}", "je IG09")]
    filler = [f"add r8d, {number}" for number in range(1, 120)]
    return jit_method("Lib.Long:Run(int)", *checks, *filler, "IG02:", "add ebx, [r12]", *in_first_loop, "add r12, 4",
                      "dec r13d", "jne IG02", *filler, "IG04:", "imul r15d, [r14]", *in_second_loop, "add r14, 8",
                      "cmp r14, rbp", "jb IG04", *filler, "IG09:", "ret")


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cleanups = cls.enterClassContext(contextlib.ExitStack())
        cls.folder = Path(cls.cleanups.enter_context(tempfile.TemporaryDirectory()))

    def write(self, *arguments, command="diff", name="page"):
        page = self.folder / f"{self.id()}.{name}.html"
        done = run(JITGATE, command, "--ci", "none", *arguments, "--html", page)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return page.as_uri()

    def open(self, *arguments, **options):
        self.browser.open(self.write(*arguments, **options))

    def files(self, base, diff):
        (self.folder / "base.dasm").write_text(base)
        (self.folder / "diff.dasm").write_text(diff)
        return self.folder / "base.dasm", self.folder / "diff.dasm"

    def open_long(self):
        self.open(*self.files(long_method([], ["div r9d"]), long_method(["div r9d"], [])))

    def choose(self, control, value):
        self.browser.value("(one(first).value = second, one(first).dispatchEvent(new Event('change')))", control, value)

    def scroll(self):
        return self.browser.value("Math.round(one('main').scrollTop)")

    def follow_the_main_path(self):
        self.open(*PAIRS)
        self.choose("#severity", "error")
        self.browser.press("/modulus" + ENTER)
        self.assertIn("MutableModulus", self.browser.texts("h1")[0])
        self.assertIn("hash %= buckets", self.browser.texts(".card .statement")[0])
        self.assertIn("div", self.browser.texts(".target .diff .text")[0])
        self.assertTrue(self.browser.value(f"all('.target').every({IN_VIEW})"))
        self.assertTrue(self.browser.texts(".arrows .back"))
        self.browser.click(".cell.diff.in-loop .jump")
        self.assertRegex(self.browser.texts(".target .diff .label")[0], r"IG\d+:")
        self.browser.send("Back")
        self.browser.send("Back")
        self.browser.send("Refresh")
        self.assertEqual(self.browser.value("[one('#search').value, one('#severity').value]"), ["modulus", "error"])
        self.assertEqual(self.browser.texts(".finding .rule"), ["division"])


@needs("chromedriver")
class ChromiumPage(Page):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser = Chromium(cls.cleanups)

    def setUp(self):
        self.browser.resize(1280, 720)

    def tearDown(self):
        self.browser.send("SwitchToFrame", id=None)
        self.browser.value("localStorage.clear()")
        self.assertEqual(self.browser.send("Log", type="browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.send("Log", type="performance")]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        self.assertEqual([url for url in urls if not url.startswith(("data:", "chrome")) and ".html" not in url], [])
