"""Measures in rows and columns, as the task's result tables suggest."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring.measures import Measure
from tasks.i18n import gettext as _
from tasks.scheme import Scheme
from tasks.tables.model import Column


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Column]
    rows: Mapping[str, Sequence[str]]  # by its title, each row's measures


def comparable_measures(scheme: Scheme) -> list[Measure]:
    """The measures that score a single item, which a count or a measure over groups does not."""
    return [m for m in scheme.measures if m.over == "sums" and not m.is_count]


def measure_grid(scheme: Scheme) -> Grid:
    """The largest family of tables that show the same measures under another first name.

    ROUGE's tables are such a family: `content.n1.f`, `stem.n1.f` and `surface.n1.f` share a column.
    A scheme with no family gets a row for each measure.
    """
    comparable = {measure.name: measure.label for measure in comparable_measures(scheme)}
    uses = Counter(shown.measure for layout in scheme.layouts for shown in layout.columns)
    families: dict[tuple[Column, ...], dict[str, Sequence[str]]] = defaultdict(dict)
    for layout in scheme.layouts:
        own = [s for s in layout.columns if s.measure in comparable and uses[s.measure] == 1]
        if own:
            columns = tuple(Column(s.measure.partition(".")[2], s.label, s.group) for s in own)
            families[columns][layout.title] = [shown.measure for shown in own]
    grids = [Grid(columns, rows) for columns, rows in families.items() if len(rows) > 1]
    listed = Grid([Column("value", _("Value"))], {label: [n] for n, label in comparable.items()})
    return max(grids, key=lambda grid: len(grid.rows) * len(grid.columns), default=listed)
