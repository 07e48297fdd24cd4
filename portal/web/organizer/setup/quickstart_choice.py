"""Which type the quickstart shows for a gold: the one that is sure, derived or chosen by hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.translation import gettext

from portal.campaigns.models import FileSet
from portal.web.organizer.setup.quickstart_draft import offers_for, script_type
from portal.web.organizer.setup.quickstart_fields import fields_form
from portal.web.refusals import catch_refusal
from tasks.common.proposals import POSSIBLE, Proposal, Proposing
from tasks.offers import Offers
from tasks.problems import Problem
from tasks.registry import task_type, type_names


@dataclass(frozen=True)
class Choice:
    name: str
    proposal: Proposal
    offers: Offers
    is_answered: bool  # whether the organizer has said what each field is for
    has_fields: bool
    problems: Sequence[Problem]  # why the gold has no fields

    @property
    def proposed(self) -> str:
        """Return the type to recommend. While it is unclear what the answers are, there is none."""
        return self.offers.best if self.is_answered or self.offers.is_sure else ""

    @property
    def is_offered(self) -> bool:
        return self.name in self.offers.proposals

    @property
    def is_guess(self) -> bool:
        is_founded = self.is_answered or self.name in self.offers.readings
        return self.is_offered and not is_founded

    @property
    def nothing_fits(self) -> bool:
        has_question = self.has_fields and not self.is_answered
        offered = self.offers.proposals if self.is_answered else self.offers.readings
        return not offered and not has_question

    @property
    def other_fitting(self) -> list[str]:
        """Return the titles of the other types that may be meant by the organizer's answer."""
        if not self.is_answered or self.offers.is_sure:
            return []
        fitting = (n for n, each in self.offers.proposals.items() if each.confidence >= POSSIBLE)
        return [_title(name) for name in fitting if name != self.name]

    def types(self) -> Iterator[tuple[str, str]]:
        names = _type_names()
        for name in sorted(names, key=lambda each: each != self.proposed):
            yield name, _title(name)


def choose_type(gold: FileSet, query: QueryDict) -> Choice | None:
    """Return the type to show with its options, or `None` if the organizer must be asked first."""
    offers, form, row_options = offers_for(gold.digest), None, {}
    with catch_refusal() as problems:
        # Reading the fields takes time, and a sure proposal needs none.
        form = fields_form(gold, query) if "r0" in query or not offers.is_sure else None
    if is_answered := form is not None and form.is_bound:
        if not form.is_valid():
            return None
        offers = Offers.for_roles(form.named_survey, form.roles)
        row_options = form.named_survey.options_for(form.roles)
    has_fields = form is not None and not form.found.structure.has_tokens

    if (name := query.get("type", "")) not in _type_names():
        if not is_answered and not offers.is_sure and (has_fields or offers.readings):
            return None
        name = offers.best if is_answered or offers.is_sure else ""
    name = name or script_type()
    declared = {option.name for option in task_type(name).declared_options}
    unfit = Proposal({key: value for key, value in row_options.items() if key in declared}, 0)
    return Choice(
        name, offers.proposals.get(name, unfit), offers, is_answered, has_fields, problems
    )


def _type_names() -> list[str]:
    return [
        *(name for name in type_names() if issubclass(task_type(name), Proposing)),
        script_type(),
    ]


def _title(name: str) -> str:
    return gettext(task_type(name).title)
