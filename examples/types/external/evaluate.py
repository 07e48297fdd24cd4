import sys
from pathlib import Path

run, gold = (Path(path).read_text().split() for path in sys.argv[1:])
print("accuracy:", sum(a == b for a, b in zip(run, gold, strict=True)) / len(gold))
