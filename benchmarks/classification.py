"""Checking and scoring a run of 100,000 rows: python -m benchmarks.classification"""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

ROWS = 100_000
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
CASES = {
    "one of 20 labels, CSV": ("csv", ["label"], []),
    "one of 20 labels, JSON Lines": ("jsonl", ["label"], []),
    "six 0/1 columns, CSV": ("csv", EMOTIONS, ["form=columns", f"label={','.join(EMOTIONS)}"]),
}


def main() -> None:
    print(f"formalrun score on {ROWS:,} rows, from a cold start, with reading the gold")
    for title, (suffix, fields, settings) in CASES.items():
        with TemporaryDirectory() as folder:
            gold, run = (Path(folder, f"{name}.{suffix}") for name in ("gold", "run"))
            write(gold, fields, Random(1))
            write(run, fields, Random(2))
            seconds, megabytes = min(score(run, gold, settings) for _ in range(3))
        print(f"  {title}: {seconds:.2f} s (target 2 s), {megabytes:.0f} MB (target 300 MB)")


def write(path: Path, fields: list[str], random: Random) -> None:
    def value() -> str | int:
        return f"topic-{random.randrange(20)}" if len(fields) == 1 else random.randrange(2)

    with path.open("w") as file:
        if path.suffix == ".csv":
            print("id", *fields, sep=",", file=file)
        for number in random.sample(range(ROWS), ROWS):
            row = {"id": f"item-{number}", **{name: value() for name in fields}}
            line = ",".join(map(str, row.values())) if path.suffix == ".csv" else json.dumps(row)
            print(line, file=file)


def score(run: Path, gold: Path, settings: list[str]) -> tuple[float, float]:
    command = [sys.executable, "-m", "portal", "score", "classification", run, "--gold", gold]
    start = perf_counter()
    process = subprocess.Popen(
        [*command, *(f"--set={setting}" for setting in settings)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The run was not scored.")
    return perf_counter() - start, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    main()
