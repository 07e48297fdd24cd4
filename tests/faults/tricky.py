"""A made-up task type whose scorer misbehaves on request. A run is a number and perhaps a trick.

Its one measure is the number times the gold.
"""

import os
import signal
import time
from pathlib import Path

from tasks import plugin as fr

SECRET = "made-up-secret-answer"


def play(trick):
    gate = Path(os.environ["TRICKY_GATE"])
    match trick:
        case "wait" if gate.exists():
            (gate / str(os.getpid())).touch()
            while gate.exists():
                time.sleep(0.05)
        case "hang":
            time.sleep(3600)
        case "hang-deaf":
            signal.signal(signal.SIGUSR1, signal.SIG_IGN)
            time.sleep(3600)
        case "eat":
            return bytes(1024**3)
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "blab":
            print(SECRET, flush=True)
            raise KeyError(SECRET)


class Tricky(fr.TaskType):
    name = title = "tricky"
    version = "1"

    def read_gold(self, files):
        return int(files[0].data)

    def make_sheet(self, gold):
        return [fr.File("sheet.txt", b"only")]

    def read_sheet(self, files, documents=()):
        return ["only"]

    def items(self, sheet):
        return sheet

    def check(self, files, sheet):
        number, _, trick = files[0].data.decode().strip().partition(" ")
        return fr.Checked((int(number), trick), fr.Coverage(1, 1))

    def tally(self, answers, gold):
        number, trick = answers
        play(trick)
        return fr.Tallies.of(["sum", "n"], [fr.Tally("only", {"sum": number * gold, "n": 1})])

    def scheme(self, outline):
        measure = fr.Measure("product", "Product", fr.ratio("sum", "n"))
        table = fr.Layout("main", "Product", [fr.Shown("product", "Product")])
        return fr.Scheme([measure], primary="product", layouts=[table])
