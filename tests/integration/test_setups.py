"""`compare` with the installations of dotnet and the kinds of clone that people have."""
import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import JITGATE, ROOT, InOwnFolder, needs, run

KERNEL = "public static class K {{ public static void Scale(uint[] all, uint by) {{ " \
         "for (int i = 0; i < all.Length; i++) all[i] {}= by; }} }}\n"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>"""
CREDENTIAL = "basic c2VjcmV0"


class SetUp(InOwnFolder):
    def setUp(self):
        super().setUp()
        self.settings.update(no_proxy="*", GIT_AUTHOR_NAME="test", GIT_COMMITTER_NAME="test", EMAIL="test@example.com")
        (self.folder / "repo/lib").mkdir(parents=True)
        (self.folder / "repo/lib/Lib.csproj").write_text(PROJECT)
        (self.folder / "repo/lib/K.cs").write_text(KERNEL.format("*"))

    def shell(self, script, folder="repo"):
        done = run("bash", "-ec", script, cwd=self.folder / folder, env=self.settings)
        self.assertEqual(done.returncode, 0, done.stderr)

    def commit_both_sides(self):
        self.shell("git init -qb main; git add .; git commit -qm base; git checkout -qb change")
        (self.folder / "repo/lib/K.cs").write_text(KERNEL.format("/"))
        self.shell("git commit -qam change")

    def check_that_it_fails(self, base="main", folder="repo"):
        done = run(JITGATE, "compare", base, cwd=self.folder / folder, env=self.settings, timeout=600)
        self.assertTrue(done.stdout.startswith("FAIL  1 error"), done.stdout + done.stderr)


@needs("dotnet")
class Installations(SetUp):
    def setUp(self):
        super().setUp()
        self.host = Path(shutil.which("dotnet")).resolve()
        self.settings.pop("DOTNET_ROOT", None)
        # Everything on PATH but dotnet.
        (self.folder / "path").mkdir()
        for folder in reversed(os.get_exec_path()):
            for program in Path(folder).glob("*"):
                if program.name != "dotnet" and not (self.folder / "path" / program.name).is_symlink():
                    (self.folder / "path" / program.name).symlink_to(program)
        self.settings["PATH"] = str(self.folder / "path")

    def install(self, root, *parts):
        root.mkdir()
        shutil.copy(self.host, root)
        for part in parts:
            (root / part).symlink_to(self.host.parent / part)

    def test_dotnet_root_alone(self):
        self.commit_both_sides()
        self.settings["DOTNET_ROOT"] = str(self.host.parent)
        self.check_that_it_fails()

    def test_a_shim_that_chooses_by_the_working_directory(self):
        self.commit_both_sides()
        shim = self.folder / "path/dotnet"
        shim.write_text(f'#!/bin/sh\n[ "$PWD" = {self.folder}/repo ] && exec {self.host} "$@"\nexit 126\n')
        shim.chmod(0o755)
        self.check_that_it_fails()

    def test_an_sdk_in_an_ignored_folder(self):
        self.install(self.folder / "runtime-only", "host", "shared")
        self.install(self.folder / "repo/.dotnet", "host", "shared", "sdk", "packs")
        (self.folder / "path/dotnet").symlink_to(self.folder / "runtime-only/dotnet")
        (self.folder / "repo/.gitignore").write_text(".dotnet\n")
        (self.folder / "repo/global.json").write_text(json.dumps({"sdk": {"paths": [".dotnet"]}}))
        self.commit_both_sides()
        self.check_that_it_fails()


class PrivateServer(BaseHTTPRequestHandler):
    """git's own HTTP backend and the download part of the LFS API, for one credential."""

    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        if self.headers["Authorization"] != CREDENTIAL:
            return self.answer(403)
        if path.endswith("/objects/batch"):
            objects = [{**each, "actions": {"download": {"href": f"{self.server.url}/large/{each['oid']}"}}}
                       for each in json.loads(body)["objects"]]
            return self.answer(200, [("Content-Type", "application/vnd.git-lfs+json")],
                               json.dumps({"objects": objects}).encode())
        if path.startswith("/large/"):
            return self.answer(200, body=next(self.server.root.rglob(Path(path).name)).read_bytes())
        request = {"GIT_PROJECT_ROOT": str(self.server.root), "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": path,
                   "QUERY_STRING": query, "REQUEST_METHOD": self.command, "PATH": os.environ["PATH"],
                   "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                   "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
                   "GIT_PROTOCOL": self.headers.get("Git-Protocol", "")}
        reply = subprocess.run(["git", "http-backend"], input=body, env=request, capture_output=True).stdout
        head, _, content = reply.partition(b"\r\n\r\n")
        self.answer(200, [line.split(": ", 1) for line in head.decode().splitlines()], content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@needs("dotnet")
class Clones(SetUp):
    @needs("micromamba")
    def test_reftable(self):
        recent = ROOT / "build/recent-git"
        if not (recent / "bin/git").exists():
            run("micromamba", "create", "-q", "-y", "-p", recent, "-c", "conda-forge", "git>=2.48", check=True)
        self.settings.update(PATH=f"{recent}/bin:{os.environ['PATH']}", GIT_DEFAULT_REF_FORMAT="reftable")
        self.commit_both_sides()
        self.assertTrue((self.folder / "repo/.git/reftable").is_dir())
        self.check_that_it_fails()

    def test_a_private_partial_clone_with_large_files(self):
        self.shell("git init -qb main; git lfs install --local; git lfs track K.cs; mkdir docs; echo >docs/a.md; "
                   "git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true")
        self.commit_both_sides()
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), PrivateServer))
        server.root, server.url = self.folder / "repo", f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        # As actions/checkout does, which keeps the credential in a file that only this clone includes.
        (self.folder / "credential").write_text(f'[http "{server.url}/"]\nextraheader = AUTHORIZATION: {CREDENTIAL}\n')
        self.shell(f"""git init -q clone; cd clone; git remote add origin {server.url}/.git; git lfs install --local
            git config "includeIf.gitdir:$PWD/.git.path" {self.folder}/credential
            git fetch -q --filter=blob:none origin; git sparse-checkout set lib; git checkout -q change""", folder=".")
        self.check_that_it_fails("origin/main", folder="clone")
