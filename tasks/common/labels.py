"""What classification and extraction share: limits on labels, and their measures' titles."""

from collections.abc import Mapping

from scoring.classification import COUNTS, STATISTICS, count_column
from scoring.tallies import Tallies
from tasks.i18n import gettext as _
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.tables.model import Cell, Column, Row, Table

UNKNOWN_LABEL = Fault("unknown-label", gettext_noop("{value} is not a label. Use one of {labels}."))
TOO_MANY_LABELS = Fault(
    "too-many-labels",
    gettext_noop(
        "There are {count} labels, and a gold of this size may have {limit}. "
        "Check that the option “label” names the right field."
    ),
)

MOST_LABELS = 1000
MOST_CELLS = 20_000_000  # items times labels; the tallies take 24 bytes for each
MOST_LABELS_SHOWN = 40

STATISTIC_LABELS = {
    "precision": gettext_noop("Precision"),
    "recall": gettext_noop("Recall"),
    "f": gettext_noop("F1"),
}
AVERAGE_LABELS = {
    "macro": gettext_noop("Macro"),
    "micro": gettext_noop("Micro"),
    "weighted": gettext_noop("Weighted"),
}


def check_label_count(count: int, items: int, place: Place) -> None:
    if count > (limit := min(MOST_LABELS, MOST_CELLS // items)):
        raise Refused(TOO_MANY_LABELS(place, count=count, limit=limit))


def average_title(average: str, statistic: str) -> str:
    names = {"average": _(AVERAGE_LABELS[average]), "statistic": _(STATISTIC_LABELS[statistic])}
    return _("{average} {statistic}").format(**names)


def label_table(tallies: Tallies, numbers: Mapping[str, int], title: str) -> Table:
    """Return a run's counts and measures for each label. `numbers` name their tally columns."""
    headers = {"both": _("Right"), "gold": _("In the gold"), "run": _("In the run")}
    headers |= {name: _(label) for name, label in STATISTIC_LABELS.items()}
    sums = dict(zip(tallies.columns, tallies.values.sum(axis=0), strict=True))
    rows = []
    for label, number in numbers.items():
        counts = [sums[count_column(kind, number)] for kind in COUNTS]
        scores = [float(statistic(*counts)) for statistic in STATISTICS.values()]
        rows.append(Row([Cell(label), *(Cell(int(n)) for n in counts), *map(Cell, scores)]))
    columns = [Column(name, header) for name, header in headers.items()]
    return Table(title, [Column("label", _("Label"), numeric=False), *columns], rows)
