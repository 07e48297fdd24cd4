"""Runs every benchmark, each in a process of its own: `make benchmarks`."""

import subprocess
import sys
from pathlib import Path

for script in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    subprocess.run([sys.executable, "-m", f"benchmarks.{script.stem}"], check=True)
    print(flush=True)
