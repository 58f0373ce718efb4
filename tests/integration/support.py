import os
import shutil
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
JITGATE = os.environ.get("JITGATE", str(ROOT / "build/jitgate"))


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, **options)


def needs(program):
    """Skips a test without the program, unless every test has to run."""
    return unittest.skipUnless(shutil.which(program) or os.environ.get("JITGATE_REQUIRE_DOTNET"), f"needs {program}")
