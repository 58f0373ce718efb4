"""action/run on a local repository, with a loopback stand-in for GitHub's comments API."""
import json
import os
import shutil
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

from support import FIXTURES, JITGATE, ROOT, run


class Comments(BaseHTTPRequestHandler):
    def answer(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        query = parse_qs(urlparse(self.path).query)
        size, page = int(query["per_page"][0]), int(query["page"][0])
        comments = [{"id": number, "body": body} for number, body in enumerate(self.server.bodies)]
        self.answer(200, comments[(page - 1) * size:page * size])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] != "Bearer writable":
            return self.answer(403, {})
        if self.command == "POST":
            self.server.bodies.append(body)
        else:
            self.server.bodies[int(self.path.rsplit("/", 1)[1])] = body
        self.answer(200, {})

    do_PATCH = do_POST

    def log_message(self, *_):
        pass


class Action(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.server = self.enterContext(HTTPServer(("127.0.0.1", 0), Comments))
        self.server.bodies = ["> <!-- jitgate report -->"] * 150
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.addCleanup(self.server.shutdown)

    def step(self, name, folder=".", **inputs):
        settings = {"RUNNER_TEMP": self.folder, "GITHUB_OUTPUT": self.folder / "output", "GITHUB_REPOSITORY": "a/b",
                    "GITHUB_API_URL": f"http://127.0.0.1:{self.server.server_port}", "PULL_REQUEST": 7,
                    "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": self.folder / "summary", "no_proxy": "*",
                    "JITGATE_CACHE": self.folder / "cache", "INPUT_BINARY": JITGATE, "INPUT_TOKEN": "writable"}
        settings.update({f"INPUT_{key.upper()}": value for key, value in inputs.items()})
        environment = {**os.environ, **{key: str(value) for key, value in settings.items()}}
        done = run(ROOT / "action/run", name, cwd=self.folder / folder, env=environment)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout + done.stderr

    def status(self):
        return (self.folder / "output").read_text().split()[-1]

    def merge(self, expect):
        run(JITGATE, "diff", FIXTURES / "perf/count/base.asm", FIXTURES / "perf/count/diff.asm", "--ci", "none",
            "--out", self.folder / "legs/x64")
        self.step("gate", merge=expect, legs="legs")

    def test_one_comment_is_posted_and_then_updated_past_the_first_page(self):
        self.merge(1)
        self.step("comment")
        self.assertIn("narrowed from 256", self.server.bodies[150])
        self.merge(2)
        self.step("comment")
        self.assertEqual(self.status(), "status=2")
        self.assertEqual(len(self.server.bodies), 151)
        self.assertIn("could not compare", self.server.bodies[150])

    def test_a_refused_comment_does_not_change_the_verdict(self):
        self.merge(1)
        self.assertIn("refused", self.step("comment", token="read-only"))
        self.assertEqual(self.status(), "status=1")
        self.assertEqual(len(self.server.bodies), 150)

    @unittest.skipUnless(shutil.which("dotnet"), "needs dotnet")
    def test_a_pull_request_in_a_shallow_checkout(self):
        shutil.copytree(FIXTURES / "source", self.folder / "origin")
        base = run("bash", "-c", """
            git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
            git init -qb main; git add .; git commit -qm base; git rev-parse HEAD
            git checkout -qb change; sed -i '1i #define DIFF' Pairs.cs; git commit -qam change
            git clone -q --depth 1 "file://$PWD" ../checkout""", cwd=self.folder / "origin").stdout.strip()
        log = self.step("gate", "checkout", base=base, arguments="--filter\nMutableModulus.*\n--id=x")
        self.assertEqual(self.status(), "status=1", log)
        self.assertIn("::error file=fixtures/source/Pairs.cs,line=", log)
        self.assertTrue((self.folder / "jitgate-out/diff_asm_x.diff").exists())
        self.step("gate", "checkout", project="$(touch hit)", base=base)
        self.assertEqual(self.status(), "status=2")
        self.assertFalse((self.folder / "checkout/hit").exists())
