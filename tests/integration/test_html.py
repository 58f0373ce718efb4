"""The HTML report in real Chromium, through WebDriver."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

from support import FIXTURES, JITGATE, run

HOSTILE = "Evil:</script><img src=x onerror=document.title='hit'><!--/*data*/(int)"


@unittest.skipUnless(shutil.which("chromedriver"), "needs chromium and chromedriver")
class HtmlReport(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        cls.enterClassContext(driver)
        cls.addClassCleanup(driver.terminate)
        started = next(line for line in driver.stdout if "successfully" in line)
        cls.url = "http://127.0.0.1:" + re.search(r"port (\d+)", started)[1] + "/session"
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--window-size=1400,700"]
        options = {"goog:chromeOptions": {"args": flags + ["--no-sandbox"] * (os.geteuid() == 0)},
                   "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"}}
        cls.url += "/" + cls.send("", {"capabilities": {"alwaysMatch": options}})["sessionId"]
        cls.addClassCleanup(cls.send, "", None, "DELETE")

    @classmethod
    def send(cls, path, body, method="POST"):
        request = urllib.request.Request(cls.url + path, body and json.dumps(body).encode(), method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)["value"]

    def open(self, base, diff):
        page = self.folder / f"{self.id()}.html"
        self.assertEqual(run(JITGATE, "diff", "--ci", "none", base, diff, "--html", page).returncode, 1)
        self.send("/url", {"url": page.as_uri()})

    def value(self, expression):
        script = f"setTimeout(() => arguments[0]({expression}), 50)"
        return self.send("/execute/async", {"script": script, "args": []})

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll('{selector}')].map(node => node.textContent)")

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("/actions", {"actions": [{"type": "key", "id": "keys", "actions": strokes}]})

    def tearDown(self):
        self.assertEqual(self.send("/se/log", {"type": "browser"}), [])
        events = [json.loads(entry["message"])["message"] for entry in self.send("/se/log", {"type": "performance"})]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        self.assertEqual([url for url in urls if not url.startswith(("data:", "chrome")) and ".html" not in url], [])

    def test_a_finding_links_to_its_lines(self):
        self.open(FIXTURES / "perf/count/base.asm", FIXTURES / "perf/count/diff.asm")
        self.value("document.querySelector('a.finding').click()")
        self.assertIn("vpcmpeqb", " ".join(self.texts(".target")))
        self.assertIn("256-bit, 32 bytes a turn", self.texts(".loop-title")[0])
        self.assertIn("xmm0", self.texts(".new mark"))
        self.assertTrue(self.texts(".arrows .back"))

    def test_search_and_keys(self):
        self.open(FIXTURES / "pairs/base.asm", FIXTURES / "pairs/diff.asm")
        self.press("j")
        first = self.texts("h1")
        self.press("j")
        self.assertNotEqual(self.texts("h1"), first)
        self.press("k")
        self.assertEqual(self.texts("h1"), first)
        self.press("/throwonbad\ue007")
        self.assertEqual(len(self.texts("#methods a")), 1)
        self.assertIn("ThrowOnBadInput", self.texts("h1")[0])
        self.assertTrue(self.texts(".fold"))
        self.press("ent")
        self.assertFalse(self.texts(".fold"))
        self.assertEqual(len(self.texts(".target.edit")), 1)
        self.assertEqual(self.value("document.documentElement.className"), "dark")

    def test_a_hostile_name_stays_text(self):
        for side in ("base", "diff"):
            text = (FIXTURES / f"pairs/{side}.asm").read_text()
            (self.folder / side).write_text(re.sub(r"Pairs.CheckedSum:Total\S*", HOSTILE, text))
        self.open(self.folder / "base", self.folder / "diff")
        self.assertIn(HOSTILE, self.texts(".finding code"))
        self.press("/evil\ue007")
        self.assertEqual(self.texts("h1"), [HOSTILE])
        self.assertEqual(self.texts("img"), [])
