import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
JITGATE = os.environ.get("JITGATE", str(ROOT / "build/jitgate"))

# What takes seconds to make is made once for all tests: the runtimes, and the tools that jitgate compiles for each.
KEPT = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, KEPT)
CACHE = str(KEPT / "cache")


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, **options)


class InOwnFolder(unittest.TestCase):
    """Each test has an empty folder. All share one cache, which `settings` gives to jitgate."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.settings = {**os.environ, "JITGATE_CACHE": CACHE, "GITHUB_ACTIONS": ""}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


def needs(program):
    """Skips a test without the program, unless every test has to run."""
    return unittest.skipUnless(shutil.which(program) or os.environ.get("JITGATE_REQUIRE_DOTNET"), f"needs {program}")


@functools.cache
def dotnet_with_runtime(major):
    """This SDK's host in a folder of its own, with the runtime of that version from NuGet. Tests must not change it."""
    folder = KEPT / f"dotnet-{major}"
    package = "microsoft.netcore.app.runtime.linux-x64"
    own = Path(shutil.which("dotnet")).resolve()
    # The SDK chooses the patch of a version that it knows.
    is_known = major <= int(run(own, "--version", check=True).stdout.partition(".")[0])
    wanted = f"""<PropertyGroup><TargetFramework>net{major}.0</TargetFramework><SelfContained>true</SelfContained>
        <RuntimeIdentifier>linux-x64</RuntimeIdentifier></PropertyGroup>""" if is_known else f"""
        <PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup>
        <ItemGroup><PackageDownload Include="{package}" Version="[{major}.0.0]"/></ItemGroup>"""
    (folder / "fetch").mkdir(parents=True)
    (folder / "fetch/Fetch.csproj").write_text(f'<Project Sdk="Microsoft.NET.Sdk">{wanted}</Project>')
    run(own, "restore", "-p:NuGetAudit=false", "--disable-build-servers", cwd=folder / "fetch", check=True)
    restored = json.loads((folder / "fetch/obj/project.nuget.cache").read_text())["expectedPackageFiles"]
    pack = next(Path(path).parent for path in restored if Path(path).parents[1].name == package)
    shutil.copytree(own.parent / "host", folder / "host")
    for part in ("native", f"lib/net{major}.0"):
        shutil.copytree(pack / "runtimes/linux-x64" / part, folder / "shared/Microsoft.NETCore.App" / pack.name,
                        dirs_exist_ok=True)
    return shutil.copy(own, folder)


def jit_method(name, *lines):
    """As the JIT lists it. A label is `IG02:`, and a jump names it as `IG02`."""
    code = "".join(f"{'' if line.endswith(':') else ' ' * 7}{line.replace('IG', 'G_M000_IG')}\n" for line in lines)
    return (f"; Assembly listing for method {name} (FullOpts)\n"
            "; Emitting BLENDED_CODE for generic X64 + VEX on Unix\n\n"
            f"G_M000_IG01:\n{code}\n; Total bytes of code {3 * len(lines)}\n\n")
