"""Rows such as "Total" that a spreadsheet has under a gold's items."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile

from tasks.general.catalog import Catalog, place_of
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Problem
from tasks.reading.records import Record, fold

TOTAL_ROW = Fault(
    "total-row",
    gettext_noop(
        "This row looks like a total or an average, but it counts as an item. "
        "If it is not one, remove it from the gold."
    ),
)

_NAMES = {
    *("total", "totals", "grandtotal", "subtotal", "sum", "average", "avg", "mean", "median"),
    *("合計", "総計", "小計", "計", "集計", "平均", "平均値", "中央値"),
}


def total_rows(catalog: Catalog, rows: Mapping[str, Record]) -> list[Problem]:
    """Such a row is kept, and sought only at the foot of a file or a part: ids may be words."""
    findings = Findings()
    for ids in catalog.parts.values():
        by_file: dict[str, list[str]] = defaultdict(list)
        for name, item in ids.items():
            by_file[rows[item].place.file].append(name)
        for names in by_file.values():
            for name in takewhile(_is_total, reversed(names)):
                findings.warn(TOTAL_ROW(place_of(rows[ids[name]], ids[name])))
    return findings.warnings


def _is_total(name: str) -> bool:
    return fold(name).rstrip(":.") in _NAMES
