"""Runs one step of the action, with the variables and files that a runner gives it."""
import os
import tempfile
import unittest
from pathlib import Path

from support import CACHE, JITGATE, ROOT, run


class Runner(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.settings = {"RUNNER_TEMP": self.folder, "GITHUB_OUTPUT": self.folder / "output", "no_proxy": "*",
                         "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": self.folder / "summary",
                         "JITGATE_CACHE": CACHE, "INPUT_BINARY": JITGATE, "INPUT_TOKEN": "writable"}

    def step(self, step, folder=".", **inputs):
        settings = {**self.settings, **{f"INPUT_{key.upper()}": value for key, value in inputs.items()}}
        environment = {**os.environ, **{key: str(value) for key, value in settings.items()}}
        done = run(ROOT / "scripts/action/run", step, cwd=self.folder / folder, env=environment)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def output(self, name):
        return dict(line.split("=", 1) for line in (self.folder / "output").read_text().splitlines())[name]
