import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
JITGATE = os.environ.get("JITGATE", str(ROOT / "build/jitgate"))


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, **options)
