"""What programs may rely on. Add to these lists; never take anything out."""

import inspect
import pkgutil
import re

import pytest

from scoring.rouge import Score, rouge
from tasks import plugin
from tasks.testing import check_contract
from tests.needs import ROOT

PLUGIN = [
    *("TaskType", "Option", "File", "decode", "Fault", "Place", "Findings", "Refused", "Checked"),
    *("Coverage", "Tally", "Tallies", "Measure", "ratio", "Scheme", "Resampled", "Layout"),
    *("Shown", "Text", "ROW_OPTIONS", "Fields", "Catalog", "read_gold_catalog", "read_catalog"),
    *("read_inputs", "match_run", "part_subsets", "with_tags"),
]
OFFERED = [
    *("scoring.rouge.rouge", "scoring.rouge.Score", "scoring.rouge.MEASURES"),
    *(f"tasks.plugin.{name}" for name in PLUGIN),
    "tasks.testing.check_contract",
]
# The leading parameters and, after a star, those offered only as keywords.
PARAMETERS = {
    "TaskType.read_gold": "self files",
    "TaskType.make_sheet": "self gold",
    "TaskType.read_sheet": "self files documents",
    "TaskType.items": "self sheet",
    "TaskType.check": "self files sheet",
    "TaskType.tally": "self answers gold",
    "TaskType.scheme": "self outline",
    "TaskType.outline": "self gold",
    "TaskType.explain_item": "self item answers gold",
    "Option": "name default help choices",
    "File": "name data",
    "decode": "file",
    "Fault": "code template",
    "Fault.__call__": "self place * anything",
    "Place": "file line item field",
    "Findings.refuse": "self problems",
    "Findings.warn": "self warnings",
    "Findings.warnings.fget": "self",
    "Findings.raise_if_refused": "self",
    "Refused": "problems",
    "Checked": "answers coverage warnings",
    "Coverage": "answered total",
    "Tally": "item counts",
    "Tallies.of": "columns tallies",
    "Measure": "name label formula higher_is_better",
    "ratio": "numerator denominator",
    "Scheme": "measures primary layouts * item_measures resampled",
    "Resampled": "label * by_group",
    "Layout": "name title columns",
    "Shown": "measure label * decimals",
    "Text.plain": "label text",
    "Fields.of": "options",
    "Catalog.tags_of": "self item",
    "Catalog.outline": "self",
    "Catalog.write": "self stem row_of",
    "read_gold_catalog": "files fields answers",
    "read_catalog": "files fields findings answers",
    "read_inputs": "rows fields answers",
    "match_run": "files catalog findings columns",
    "part_subsets": "outline",
    "with_tags": "scheme outline",
}
MANUAL = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")


def test_the_manual_lists_exactly_the_offered_names():
    assert re.findall(r"^\| `([\w.]+)` \|", MANUAL, re.MULTILINE) == OFFERED
    assert all(map(pkgutil.resolve_name, OFFERED))


def test_their_shapes_hold():
    assert list(inspect.signature(rouge).parameters)[:3] == ["peer", "references", "combine"]
    assert Score._fields == ("recall", "precision", "f")
    assert list(inspect.signature(check_contract).parameters)[:3] == ["task", "gold", "run"]
    assert sorted(plugin.__all__) == sorted(PLUGIN)


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_plug_ins_calls_keep_working(name):
    leading, _, keywords = (words.split() for words in PARAMETERS[name].partition("*"))
    signature = inspect.signature(pkgutil.resolve_name(f"tasks.plugin:{name}"))
    assert list(signature.parameters)[: len(leading)] == leading
    signature.bind(*leading, **dict.fromkeys(keywords))


def test_a_plug_in_never_has_to_define_more():
    required = {"read_gold", "make_sheet", "read_sheet", "items", "check", "tally", "scheme"}
    assert plugin.TaskType.__abstractmethods__ == required


def test_the_manuals_example_runs():
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    assert names["scores"]["n1"].precision == 1
