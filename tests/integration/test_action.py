"""The action's steps after the git commands of actions/checkout, with a loopback stand-in for GitHub's comments API."""
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

from action_runner import Runner
from support import FIXTURES, JITGATE, needs, run

BOT = {"login": "github-actions[bot]", "type": "Bot"}
AUTHORS = {"Bearer writable": BOT, "Bearer personal": {"login": "maintainer", "type": "User"}}
MARKER = "<!-- jitgate report -->"


class Comments(BaseHTTPRequestHandler):
    def answer(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        if self.path == "/user":
            author = AUTHORS.get(self.headers["Authorization"], BOT)
            return self.answer(403, {}) if author is BOT else self.answer(200, author)
        query = parse_qs(urlparse(self.path).query)
        size, page = int(query["per_page"][0]), int(query["page"][0])
        comments = [{"id": number, **comment} for number, comment in enumerate(self.server.comments)]
        self.answer(200, comments[(page - 1) * size:page * size])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] not in AUTHORS:
            return self.answer(403, {})
        if self.command == "POST":
            self.server.comments.append({"body": body, "user": AUTHORS[self.headers["Authorization"]]})
        else:
            self.server.comments[int(self.path.rsplit("/", 1)[1])]["body"] = body
        self.answer(200, {})

    do_PATCH = do_POST

    def log_message(self, *_):
        pass


class Commenting(Runner):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(HTTPServer(("127.0.0.1", 0), Comments))
        self.server.comments = [{"body": MARKER + "\npasted", "user": {"login": "author", "type": "User"}}] * 150
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.addCleanup(self.server.shutdown)
        self.settings.update(GITHUB_API_URL=f"http://127.0.0.1:{self.server.server_port}", GITHUB_REPOSITORY="a/b",
                             PULL_REQUEST=7)

    def posted(self):
        return [comment["body"] for comment in self.server.comments[150:]]

    def merge(self, expect, **inputs):
        run(JITGATE, "diff", FIXTURES / "perf/count/base.asm", FIXTURES / "perf/count/diff.asm", "--ci", "none",
            "--out", self.folder / "legs/x64")
        self.step("gate", merge=expect, legs="legs", **inputs)

    def test_each_name_has_one_comment_and_no_other_is_touched(self):
        self.merge(1)
        for name in ("core -->", "jitgate", "core -->", "jitgate"):
            self.step("comment", name=name)
        self.merge(2)
        self.step("comment")
        self.assertEqual(self.output("status"), "2")
        self.assertEqual(len(self.posted()), 2)
        self.assertIn("narrowed from 256", self.posted()[0])
        self.assertIn("could not compare", self.posted()[1])
        self.assertIn("pasted", self.server.comments[0]["body"])

    def test_a_personal_token_updates_only_that_persons_comment(self):
        self.merge(1)
        for token in ("writable", "personal", "personal"):
            self.step("comment", token=token)
        self.assertEqual(len(self.posted()), 2)

    def test_a_refused_comment_does_not_change_the_verdict(self):
        self.merge(1)
        self.assertIn("refused", self.step("comment", token="read-only"))
        self.assertEqual(self.output("status"), "1")
        self.assertEqual(self.posted(), [])

    def test_a_jitgate_that_did_not_build_replaces_the_last_verdict(self):
        self.merge(1)
        self.step("comment")
        self.merge(1, binary="")
        self.step("comment")
        self.assertEqual(self.output("status"), "2")
        self.assertIn("could not compare", self.posted()[0])

    def test_a_rerun_does_not_count_the_last_attempts_merge_as_a_leg(self):
        self.merge(1)
        shutil.copytree(self.folder / "jitgate-out", self.folder / "legs/jitgate")
        self.merge(1)
        self.assertEqual(self.output("status"), "1")


class Events(Runner):
    """main is old, then new. The change branches off old, and the merge commit joins it to new."""

    def setUp(self):
        super().setUp()
        shutil.copytree(FIXTURES / "source", self.folder / "origin")
        self.git("origin", """
            git init -qb main; git config uploadpack.allowAnySHA1InWant true; git add .; git commit -qm old; git tag old
            git checkout -qb change; sed -i '1i #define DIFF' Pairs.cs; git commit -qam change
            git checkout -q main; echo >note.txt; git add .; git commit -qm new; git tag new
            git checkout -q --detach; git merge -q --no-ff -m merge change; git update-ref refs/pull/7/merge HEAD
            git branch gh-readonly-queue/main/pr-7; git checkout -q main""")
        self.pull_request = {"pull_request": {"head": {"sha": self.sha("change")},
                                              "base": {"ref": "main", "sha": self.sha("old")}}}

    def git(self, folder, script):
        prelude = 'git() { command git -c user.name=test -c user.email=test@example.com "$@"; }; '
        done = run("bash", "-ec", prelude + script, cwd=self.folder / folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def sha(self, ref):
        return self.git("origin", f"git rev-parse {ref}")

    def check_out(self, name, payload, ref):
        shutil.rmtree(self.folder / "checkout", ignore_errors=True)
        branch = ref.removeprefix("refs/heads/")
        local = ref.replace("refs/pull/", "refs/remotes/pull/").replace("refs/heads/", "refs/remotes/origin/")
        self.git(".", f"""
            git init -q checkout; cd checkout; git remote add origin file://{self.folder}/origin
            git -c protocol.version=2 fetch -q --no-tags --prune --no-recurse-submodules --depth=1 origin \\
                +{self.sha(ref)}:{local}
            git checkout -q --force {f'-B {branch}' if branch != ref else ''} {local}""")
        (self.folder / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}, **payload}))
        self.settings.update(GITHUB_EVENT_NAME=name, GITHUB_EVENT_PATH=self.folder / "event.json")

    def base(self, **inputs):
        self.step("base", "checkout", **inputs)
        return self.output("commit")

    def gate(self, base="", **inputs):
        self.settings["BASE_COMMIT"] = self.base(base=base)
        return self.step("gate", "checkout", base=base, **inputs)

    def test_the_base_of_each_event(self):
        for name, payload, ref, base in [
                ("pull_request", self.pull_request, "refs/pull/7/merge", "new"),
                ("pull_request", self.pull_request, "refs/heads/change", "new"),
                ("push", {"before": self.sha("old")}, "refs/heads/main", "old"),
                ("push", {"before": "0" * 40}, "refs/heads/change", "new"),
                ("push", {"before": "1" * 40}, "refs/heads/change", "new"),
                ("merge_group", {"merge_group": {"base_sha": self.sha("new")}},
                 "refs/heads/gh-readonly-queue/main/pr-7", "new")]:
            with self.subTest(name=name, ref=ref):
                self.check_out(name, payload, ref)
                self.assertEqual(self.base(), self.sha(base))
                self.assertIn(self.git("checkout", "git describe --tags --abbrev=0"), ("old", "new"))

    def test_base_takes_any_ref(self):
        for given, base in [("main", "new"), ("origin/main", "new"), ("refs/heads/main", "new"), ("old", "old"),
                            ("HEAD~2", "old"), (self.sha("old"), "old")]:
            with self.subTest(given=given):
                self.check_out("pull_request", self.pull_request, "refs/pull/7/merge")
                self.assertEqual(self.base(base=given), self.sha(base))

    def test_equal_sides_are_refused(self):
        for name in ("pull_request_target", "workflow_dispatch"):
            self.check_out(name, self.pull_request, "refs/heads/main")
            self.assertIn("nothing could fail", self.gate())
            self.assertEqual(self.output("status"), "2")

    @needs("dotnet")
    def test_a_pull_request_fails_in_a_clone_of_another_owner(self):
        self.check_out("pull_request", self.pull_request, "refs/pull/7/merge")
        # That setting would hold for the local origin too, so the fetch comes first.
        self.base()
        self.settings["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = 1
        log = self.gate(arguments="--filter\nMutableModulus.*\n--id=x")
        self.assertEqual(self.output("status"), "1", log)
        self.assertIn("::error file=Pairs.cs,line=", log)
        self.assertTrue((self.folder / "jitgate-out/diff_asm_x.diff").exists())
        self.gate(project="$(touch hit)")
        self.assertEqual(self.output("status"), "2")
        self.assertFalse((self.folder / "checkout/hit").exists())

    @needs("dotnet")
    def test_measure_is_passed_on_and_overrides_the_policy(self):
        self.check_out("pull_request", self.pull_request, "refs/pull/7/merge")
        self.assertIn("no project that uses BenchmarkDotNet", self.gate(measure="true", isa="native"))
        self.assertEqual(self.output("status"), "2")
        (self.folder / "checkout/jitgate.toml").write_text("[measure]\nenabled = true\n")
        self.gate(measure="false", isa="native")
        self.assertEqual(self.output("status"), "1")

    def test_the_policys_baseline_is_used_unless_a_base_is_given(self):
        self.check_out("pull_request", self.pull_request, "refs/pull/7/merge")
        (self.folder / "checkout/jitgate.toml").write_text("[record]\nbaseline = 'codegen.asm'\n")
        self.assertIn("codegen.asm: no such baseline", self.gate())
        self.assertIn("nowhere: no such commit", self.gate(base="nowhere"))
