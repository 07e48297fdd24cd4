"""What programs may rely on. Add to these lists; never take anything out."""

import inspect
import pkgutil
import re

from scoring.rouge import Score, rouge
from tests.needs import ROOT

OFFERED = ["scoring.rouge.rouge", "scoring.rouge.Score", "scoring.rouge.MEASURES"]
MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")


def test_the_manual_lists_exactly_the_offered_names():
    assert re.findall(r"^\| `([\w.]+)` \|", MANUAL, re.MULTILINE) == OFFERED
    assert all(map(pkgutil.resolve_name, OFFERED))


def test_their_shapes_hold():
    assert list(inspect.signature(rouge).parameters)[:3] == ["peer", "references", "combine"]
    assert Score._fields == ("recall", "precision", "f")


def test_the_manuals_example_runs():
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    assert names["scores"]["n1"].precision == 1
