"""Sorts a run's scores into a record by their source, and stores its external item values."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic_core import from_json

from portal.campaigns import storage
from portal.campaigns.columns import as_text
from portal.campaigns.models import Task
from portal.releases.archive import record
from portal.releases.archive.item_values import ItemValue, name_in, score_of, sums_of, to_csv
from portal.releases.archive.report import is_same_number
from portal.results.derived_columns import DerivedSource
from portal.results.external import IMPORTED, ExternalSource
from portal.results.human import JudgmentSource
from portal.results.model_scores import ModelSource
from portal.results.results import Results
from portal.results.sources import ScoreSource
from portal.runs.models import Run, Scoring, Status
from scoring.measures import Values


class RunScores:
    """The scores of one task's runs."""

    def __init__(self, results: Results) -> None:
        self.results, task = results, results.task
        self._source_of = cache(results.source_of)
        self._scorings = _type_scorings(task)
        self._scripts = {f"script:{script.name}": script.name for script in task.scripts.all()}
        # Where the type has no scorer, the first script takes its place.
        self._first = "" if task.task_type().variants() else next(iter(self._scripts), "")
        self._parts = [subset for subset in results.scheme.subsets if subset.is_part]
        self._external = [s for s in results.sources if isinstance(s, ExternalSource)]

    def columns(self) -> list[dict[str, Any]]:
        """Describe the external measures. A column that only holds a direction is none."""
        sources = {m.name: source.name for source in self._external for m in source.measures}
        fields = ("name", "label", "higher_is_better", "decimals", "is_imported", "is_human")
        return [
            {**column, "script": self._scripts.get(sources[column["name"]])}
            for column in self.results.task.external_columns.values(*fields)
            if column["name"] in sources
        ]

    def fields(self, run: Run) -> dict[str, Any]:
        """Return the fields of `record.Run` that hold scores."""
        scorings = self._scorings[run.pk] if run.status == Status.SCORED else []
        scripts: list[record.Scoring] = []
        human, models, imported, derived = Values(), Values(), Values(), Values()
        for source in (source for source in self.results.sources if run.pk in source.values):
            match source:
                case ModelSource():
                    models |= source.values[run.pk]
                case JudgmentSource():
                    human |= source.values[run.pk]
                case DerivedSource():
                    derived |= source.values[run.pk]
                case ExternalSource() if source.name == IMPORTED:
                    imported |= self._own_values(source, run)
                case ExternalSource():
                    listed = scorings if source.name == self._first else scripts
                    listed.append(self._script_scoring(source, run))
        return {
            "scorings": scorings,
            "scripts": scripts,
            "human": human,
            "models": models,
            "imported": imported,
            "derived": derived,
            "partial_in": sorted(self.results.entries[run.pk].partial_in),
            **self._item_fields(run),
        }

    def _script_scoring(self, source: ScoreSource, run: Run) -> record.Scoring:
        return record.Scoring(
            variant="",
            script=self._scripts.get(source.name, ""),
            signature=min(source.signatures),  # the site refuses a second one
            measures=self._own_values(source, run),
            breakdowns={},
            coverage={},
        )

    def _own_values(self, source: ScoreSource, run: Run) -> Values:
        """Return them by name, since a database may give them in any order."""
        values = sorted(source.values[run.pk].items())
        return {name: value for name, value in values if self._source_of(name) is source}

    def _item_fields(self, run: Run) -> dict[str, Any]:
        names = (measure.name for source in self._external for measure in source.measures)
        values = [
            value
            for name in names
            if self.results.digest(run.pk, name)
            for value in self._item_values(run, name)
        ]
        if not values:
            return {}
        data, sums, shown = to_csv(values), sums_of(values), self.results.entries[run.pk].measures
        file = record.Stored(name=f"{run.name}.csv", sha256=storage.put(data), size=len(data))
        rounded = [n for n in sums if not is_same_number(shown[n], score_of(sums[n][""]))]
        return {"item_values": file, "item_sums": sums, "rounded": rounded}

    def _item_values(self, run: Run, name: str) -> Iterator[ItemValue]:
        rows = self.results.tallies(run.pk, name)
        # A script's own `de.f` is not the part `de` of its `f`.
        parts = [
            (part.name, part.value, rows.tags[part.tag])
            for part in self._parts
            if part.tag in rows.tags and self.results.scheme.subset_of(name_in(part.name, name))
        ]
        numbers = rows.values[:, :2].tolist()
        if not math.isfinite(sum(abs(number) for pair in numbers for number in pair)):
            return  # JSON cannot hold such sums
        for row in rows.answered.nonzero()[0].tolist():
            own = [part for part, value, tags in parts if tags[row] == value]
            yield ItemValue(name, rows.items[row], own, *numbers[row])


def _type_scorings(task: Task) -> dict[int, list[record.Scoring]]:
    """Return each run's scorings, the primary variant first. `Results` has only one variant."""
    numbers, found = ("measures", "breakdowns", "coverage"), defaultdict(list)
    scored = Scoring.objects.filter(basis=task.basis, script=None, status=Status.SCORED)
    rows = scored.values_list("run", "variant", "signature", *map(as_text, numbers))
    for run, variant, signature, *texts in rows.order_by("-is_primary", "pk").iterator(100):
        values = dict(zip(numbers, map(from_json, texts), strict=True))
        found[run].append(record.Scoring(variant=variant, signature=signature, **values))
    return found
