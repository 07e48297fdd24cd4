"""Runs every benchmark, each in a process of its own: `make benchmarks`."""

import subprocess
import sys
from pathlib import Path
from pkgutil import iter_modules

for module in iter_modules([str(Path(__file__).parent)]):
    if module.name != "__main__":
        subprocess.run([sys.executable, "-m", f"benchmarks.{module.name}"], check=True)
        print(flush=True)
