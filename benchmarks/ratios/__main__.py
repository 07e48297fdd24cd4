"""python -m benchmarks.ratios [ROW ...] [--fraction 0.1]"""

import argparse
import sys

from benchmarks.ratios import english, japanese, site
from benchmarks.ratios.timing import Line, Unmeasurable

ROWS = {
    "perl": english.beside_perl,
    "rouge-score": english.beside_rouge_score,
    "japanese": japanese.beside_mecab,
    "rescoring": site.rescoring,
    "help": site.help_text,
    "serve": site.serving,
}
HEADER = ["work", "ours", "peer", "ratio", "target", "holds"]
NOTE = """
Times beside a peer are the processor's, and both sides gave the same values. The others are the
clock's, and need a quiet machine. English texts are made up. Our cache of stems starts empty."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ratios")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--fraction", type=float, default=1, help="of the pairs and of the runs")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}; choose from {', '.join(ROWS)}")
    if not 0 < options.fraction <= 1:
        parser.error("--fraction must be above 0 and at most 1")
    lines: list[Line] = []
    for name in options.rows or ROWS:
        print(f"Measuring {name}…", file=sys.stderr)
        try:
            lines += ROWS[name](options.fraction)
        except Unmeasurable as reason:
            print(f"Skipped {name}: {reason}")
    print(_table([HEADER, *(line.cells() for line in lines)]), NOTE, sep="\n")
    return 0


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
