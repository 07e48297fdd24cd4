"""Builds a paper from a campaign's results and its organizers' choices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from django.utils import translation

from portal.campaigns.models import Campaign, Task
from portal.paper.campaign_tables import campaign_exhibits
from portal.paper.exhibits import Exhibit
from portal.paper.figures import figure_exhibits
from portal.paper.judging_tables import judging_exhibits
from portal.paper.keys import LONGEST_KEY, keys_for
from portal.paper.kit.model import Figure, Paper
from portal.paper.model_tables import model_exhibits, with_gold_note
from portal.paper.models import Choice
from portal.paper.numbers import table_numbers
from portal.paper.prose import Draft
from portal.paper.result_tables import description_exhibits, result_exhibits
from portal.paper.reusability_tables import reusability_exhibits
from portal.paper.scope import LANGUAGE, Scope
from portal.paper.significance_tables import significance_exhibits
from portal.paper.warnings import PaperWarning, paper_warnings
from tasks.tables.model import Table


def build_paper(campaign: Campaign) -> Paper:
    """Return the overview paper. This is slow until its statistics are stored."""
    return Contents(Scope.of_campaign(campaign, computes=True)).paper()


class Contents:
    """Every exhibit that a paper can have, with the organizers' choices."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        stored = [] if scope.team else scope.campaign.paper_choices.all()
        self.choices = defaultdict(Choice, {choice.key: choice for choice in stored})

    @cached_property
    def exhibits(self) -> dict[str, Exhibit]:
        return self._exhibits_of(self.scope.tasks)

    def exhibit(self, key: str) -> Exhibit | None:
        """Return one exhibit. Its key begins with its task's, so no other task is loaded."""
        tasks = [t for t, own in self.scope.tasks.items() if key.startswith(own[:LONGEST_KEY])]
        return self._exhibits_of(tasks).get(key)

    def warnings(self) -> list[PaperWarning]:
        """Return the warnings for organizers, in the reader's language."""
        return [] if self.scope.team else paper_warnings(self.scope, self._picked)

    @cached_property
    def _picked(self) -> list[str]:
        """Return the keys of the kit's exhibits whose runs were picked one by one."""
        chosen = ((key, exhibit, self.choices[key]) for key, exhibit in self.exhibits.items())
        return [
            key for key, each, choice in chosen if choice.is_picked and each.is_included(choice)
        ]

    def paper(self) -> Paper:
        tables: dict[str, Table] = {}
        figures: dict[str, Figure] = {}
        for key, exhibit in self.exhibits.items():
            choice = self.choices[key]
            printed = exhibit.printed(choice) if exhibit.is_included(choice) else None
            if isinstance(printed, Table):
                tables[key] = printed
            elif printed:
                figures[key] = printed
        present = [e for key, e in self.exhibits.items() if key in tables or key in figures]
        with translation.override(LANGUAGE):
            draft = Draft(self.scope, present, tables, self._picked)
            sections = draft.sections()
        numbers = dict(draft.counts)
        for key, table in tables.items():
            numbers |= table_numbers(key, table)
        campaign, team = self.scope.campaign, self.scope.team
        title = f"{team.code} at {campaign.title}" if team else f"Overview of {campaign.title}"
        return Paper(title, sections, tables, figures, numbers, list(map(str, self.warnings())))

    def _exhibits_of(self, tasks: Iterable[Task]) -> dict[str, Exhibit]:
        with translation.override(LANGUAGE):
            offered = [with_gold_note(self.scope, each) for each in self._offered(tasks)]
        keys = keys_for([exhibit.key for exhibit in offered])
        return {key: replace(each, key=key) for key, each in zip(keys, offered, strict=True)}

    def _offered(self, tasks: Iterable[Task]) -> Iterator[Exhibit]:
        scope = self.scope
        if not scope.team:
            yield from campaign_exhibits(scope)
        for task in tasks:
            if not scope.team or any(run.team == scope.team for run in scope.sent(task)):
                yield from result_exhibits(scope, task)
                yield from description_exhibits(scope, task)
            if not scope.team:
                yield from significance_exhibits(scope, task)
                yield from judging_exhibits(scope, task)
                yield from model_exhibits(scope, task)
                yield from reusability_exhibits(scope, task)
                yield from figure_exhibits(scope, task)
