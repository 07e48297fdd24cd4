"""Writes the draft's sections. A sentence holds no number, only the key of one."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from portal.campaigns.models import Task
from portal.paper import campaign_tables
from portal.paper.campaign_tables import DATA, PARTICIPATION, SCHEDULE, SUBMITTED, TEAMS
from portal.paper.exhibits import Exhibit
from portal.paper.kit.model import Paragraph, Section, Sentence
from portal.paper.numbers import Best, best_values
from portal.paper.scope import Scope
from portal.results.columns import label_of
from tasks.tables.model import Cell, Table

_COMMON_NOUNS = ("Accuracy", "Precision", "Recall")


class Draft:
    def __init__(
        self,
        scope: Scope,
        exhibits: Sequence[Exhibit],
        tables: Mapping[str, Table],
        picked: Collection[str],
    ) -> None:
        """`exhibits` are those that the paper has, and `tables` the tables among them.

        `picked` has the keys of those whose runs were picked one by one.
        """
        self._scope, self._exhibits, self._tables, self._picked = scope, exhibits, tables, picked
        self.counts = {} if scope.team else _counts(scope)

    def sections(self) -> list[Section]:
        sections = [] if self._scope.team else list(self._campaign_sections())
        sections += [
            Section("Measures", list(self._measures())),
            Section("Results", subsections=list(self._results())),
            Section("Systems", list(self._systems())),
        ]
        return [s for s in sections if s.paragraphs or s.tables or s.subsections]

    def _campaign_sections(self) -> Iterator[Section]:
        tables = self._included(TEAMS, PARTICIPATION, SUBMITTED)
        yield Section("Participation", [Paragraph(self._participation())], tables)
        yield Section("Schedule", tables=self._included(SCHEDULE))
        yield Section("Data", self._data(), self._included(DATA))

    def _included(self, *keys: str) -> list[str]:
        return [key for key in keys if key in self._tables]

    def _plural(self, name: str, key: str, noun: str) -> str:
        return f"{{{name}}} {noun}" + ("" if self.counts[key] == "1" else "s")

    def _participation(self) -> list[Sentence]:
        registered = self._plural("teams", "teams-registered", "team")
        sentences = [Sentence(f"In all, {registered} registered.", {"teams": "teams-registered"})]
        sentences.append(self._received("We", ""))
        if len(self._scope.tasks) > 1:
            sentences += [
                self._received(_escape_braces(task.full_title + ","), f"{key}/")
                for task, key in self._scope.tasks.items()
                if self._scope.sent(task)
            ]
        return sentences

    def _received(self, subject: str, prefix: str) -> Sentence:
        keys = {"runs": f"{prefix}runs", "teams": f"{prefix}teams-active"}
        runs = self._plural("runs", keys["runs"], "run")
        teams = self._plural("teams", keys["teams"], "team")
        return Sentence(f"{subject} received {runs} from {teams}.", keys)

    def _data(self) -> list[Paragraph]:
        sentences = [
            Sentence(
                f"{_escape_braces(task.full_title)}, has {self._plural('n', size, 'test item')}.",
                {"n": size},
            )
            for task, key in self._scope.tasks.items()
            if (size := f"{key}/items") in self.counts
        ]
        return [Paragraph(sentences)] if sentences else []

    def _measures(self) -> Iterator[Paragraph]:
        for task in self._tasks():
            results = self._scope.results(task)
            measure = results.scheme.measure(results.primary)
            if measure and any(entry.measures for entry in results.entries.values()):
                label = _in_a_sentence(label_of(results.scheme, results.primary))
                direction = "higher" if measure.higher_is_better else "lower"
                better = f", for which {direction} is better" if measure.is_directed else ""
                text = f"The primary measure is {label}{better}."
                yield Paragraph(text, task.full_title)
                yield from self._sample(task)
                if results.scheme.gold_note:
                    yield Paragraph(results.scheme.gold_note)
                yield from (Paragraph(f"Signature: {each}") for each in results.signatures)

    def _sample(self, task: Task) -> Iterator[Paragraph]:
        key = f"{self._scope.tasks[task]}/items-judged"
        if key in self.counts:
            wording = f"Scores are over a sample of {self._plural('n', key, 'judged item')}."
            yield Paragraph([Sentence(wording, {"n": key})])

    def _results(self) -> Iterator[Section]:
        for task in self._tasks():
            own = [exhibit for exhibit in self._exhibits if exhibit.task == task]
            tables = [exhibit for exhibit in own if not exhibit.is_figure]
            yield Section(
                task.full_title,
                [] if self._scope.team else [*filter(None, map(self._best_paragraph, tables))],
                [exhibit.key for exhibit in tables],
                [exhibit.key for exhibit in own if exhibit.is_figure],
            )

    def _best_paragraph(self, exhibit: Exhibit) -> Paragraph | None:
        labels, table = exhibit.prose_labels, self._tables[exhibit.key]
        found = [best for best in best_values(exhibit.key, table) if best.column in labels]
        # The views of a stacked table have the same labels, so only the first is reported.
        sentences = [
            _best_sentence(best, labels[best.column], exhibit.key in self._picked)
            for best in found
            if best.block == found[0].block
        ]
        return Paragraph(sentences, exhibit.title) if sentences else None

    def _systems(self) -> Iterator[Paragraph]:
        scope = self._scope
        for team in [scope.team] if scope.team else scope.active_teams:
            if team.system.strip():
                yield Paragraph(scope.names.text(team.system), scope.names.team(team))

    def _tasks(self) -> list[Task]:
        return [task for task in self._scope.tasks if any(e.task == task for e in self._exhibits)]


def _counts(scope: Scope) -> dict[str, str]:
    """Return the numbers of the participation and data tables, under shorter keys."""
    table = campaign_tables.participation(scope)
    prefixes = [*(f"{key}/" for key in scope.tasks.values()), ""]
    counts = {
        prefix + column.key: cell.text
        for prefix, row in zip(prefixes, table.rows, strict=True)
        for column, cell in zip(table.columns, row.cells, strict=True)
        if column.numeric
    }
    for task, key in scope.tasks.items():
        if sizes := campaign_tables.item_counts(scope, task):
            counts[f"{key}/items"] = Cell(sizes[""]).text
        if sample := scope.results(task).scheme.sample:
            counts[f"{key}/items-judged"] = Cell(sample.answered).text
    return counts


def _best_sentence(best: Best, label: str, is_picked: bool) -> Sentence:
    by = "shared by" if len(best.rows) > 1 else "by"
    opening = "Among the selected runs, the" if is_picked else "The"
    wording = (
        f"{opening} best {_escape_braces(_in_a_sentence(label))} was {{value}}, {by} {{runs}}."
    )
    return Sentence(wording, {"value": best.key, "runs": f"{best.key}/by"})


def _in_a_sentence(label: str) -> str:
    """Return the label as a sentence has it: `Class: Accuracy` becomes `accuracy (Class)`."""
    about, colon, name = label.rpartition(": ")
    name, comma, detail = name.partition(", ")
    if name.startswith(_COMMON_NOUNS):
        name = name[0].lower() + name[1:]
    return f"{name} ({', '.join(filter(None, [about, detail]))})" if colon or comma else name


def _escape_braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
