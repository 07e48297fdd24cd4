"""One cold `formalrun score` of a real summarization run: python -m benchmarks.cold_score"""

import json
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from time import perf_counter

from tests.needs import ROOT, SHARED

DATA = SHARED / "data" / "poliinfo" / "summarization"
REPEATS = 7


def main() -> None:
    if not DATA.is_dir():
        print(f"Cold score: skipped, as it needs the PoliInfo data in {DATA}")
        return
    # In a new process, so that no other benchmark's children count towards the peak.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as executor:
        items, seconds, megabytes = executor.submit(measure).result()
    print(f"Cold score of {items} summaries, median of {REPEATS}: {seconds:.2f} s (target 1 s)")
    print(f"Peak memory of that process: {megabytes:.0f} MB (target 300 MB)")


def measure() -> tuple[int, float, float]:
    command = [sys.executable, "-m", "portal", "score", "poliinfo-summarization", "--json"]
    command += [str(DATA / "runs" / "BASE-01"), "--gold", str(DATA / "gold")]
    times = []
    for _ in range(REPEATS):
        start = perf_counter()
        done = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE)
        times.append(perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (1024**2 if sys.platform == "darwin" else 1024)
    return json.loads(done.stdout)["coverage"]["answered"], median(times), megabytes


if __name__ == "__main__":
    main()
