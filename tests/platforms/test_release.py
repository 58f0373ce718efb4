"""What scripts/release leaves in dist/."""
import re
import unittest
import zipfile

from packages import ARCHIVES, DIST, UNPACKED, VERSION
from support import ROOT, run

PARTS_OF_WINDOWS = {"advapi32", "bcrypt", "iphlpapi", "kernel32", "msvcrt", "psapi", "shell32", "user32", "userenv",
                    "ws2_32"}


class Release(unittest.TestCase):
    def test_every_package_has_its_checksum(self):
        checked = run("sha256sum", "--check", "SHA256SUMS", cwd=DIST, check=True).stdout
        expected = {f"jitgate.{VERSION}.nupkg", "source-digest.txt"}
        for platform, archive in ARCHIVES.items():
            expected |= {archive.name, f"jitgate.{platform}.{VERSION}.nupkg"}
        self.assertEqual(set(re.findall(r"(.*): OK", checked)), expected)

    def test_the_binaries_need_no_library_that_is_not_part_of_the_system(self):
        for platform in ("linux-x64", "linux-arm64"):
            self.assertIn("no dynamic section", run("readelf", "--dynamic", UNPACKED / platform / "jitgate").stdout)
        headers = run("x86_64-w64-mingw32-objdump", "--private-headers", UNPACKED / "win-x64/jitgate.exe").stdout
        imported = set(re.findall(r"dll name: (.*)\.dll", headers.lower()))
        self.assertIn("kernel32", imported)
        self.assertLessEqual(imported, PARTS_OF_WINDOWS)

    def test_an_archive_has_the_licences_of_its_libraries(self):
        for platform in ARCHIVES:
            licences = {path.stem: path.read_text() for path in (UNPACKED / platform / "licences").iterdir()}
            for library in ("fmt", "libarchive", "libuv", "zstd", "mingw-w64" if platform == "win-x64" else "glibc"):
                self.assertIn("copyright", licences[library].lower())
            self.assertIn("GNU GENERAL PUBLIC LICENSE", licences["GPL-3"])

    def test_the_dotnet_tool_has_each_platforms_binary(self):
        with zipfile.ZipFile(DIST / f"jitgate.{VERSION}.nupkg") as pointer:
            settings = pointer.read("tools/any/any/DotnetToolSettings.xml").decode()
        self.assertEqual(set(re.findall(r'Id="jitgate\.(.*?)"', settings)), ARCHIVES.keys())
        for platform in ARCHIVES:
            binary = next((UNPACKED / platform).glob("jitgate*"))
            with zipfile.ZipFile(DIST / f"jitgate.{platform}.{VERSION}.nupkg") as package:
                folder = f"tools/any/{platform}" + (f"/shims/{platform}" if platform == "win-x64" else "")
                self.assertTrue(package.read(f"{folder}/{binary.name}") == binary.read_bytes(), platform)

    def test_a_tag_of_another_version_is_refused(self):
        done = run(ROOT / "scripts/release", f"v{VERSION}.1")
        self.assertEqual(done.returncode, 2)
        self.assertIn(f"makes it v{VERSION}.", done.stderr)
