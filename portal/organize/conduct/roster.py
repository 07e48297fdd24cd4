"""Teams with their people and registrations, in a fixed number of queries."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from portal.accounts.models import User
from portal.campaigns.models import Campaign
from portal.teams.models import Acceptance, Registration, Team
from portal.teams.registration import task_titles


class Person(NamedTuple):
    user: User
    accepted_current: bool
    accepted_any: bool


class Line(NamedTuple):
    team: Team
    people: list[Person]
    registrations: list[tuple[Registration, str]]  # with what it is for


class Wording(NamedTuple):
    """One text of the data agreement."""

    text: str
    acceptances: list[tuple[Acceptance, str]]  # with the person's team


def roster(campaign: Campaign, teams: QuerySet[Team]) -> list[Line]:
    titles = {**task_titles(campaign), "": _("Every task")}
    ever = set(campaign.acceptances.values_list("user", flat=True))
    now = set(campaign.acceptances.filter(text=campaign.agreement).values_list("user", flat=True))
    counted = teams.annotate(run_count=Count("runs", filter=Q(runs__withdrawn__isnull=True)))
    return [
        Line(
            team,
            [Person(m.user, m.user_id in now, m.user_id in ever) for m in team.members.all()],
            [(r, titles.get(r.task_slug, r.task_slug)) for r in team.registrations.all()],
        )
        for team in counted.order_by("code").prefetch_related("members__user", "registrations")
    ]


def wordings(campaign: Campaign) -> list[Wording]:
    """Each text that someone has accepted, the oldest first."""
    teams = dict(campaign.teams.values_list("members__user", "code"))
    by_text = defaultdict(list)
    for acceptance in campaign.acceptances.select_related("user").order_by("at"):
        by_text[acceptance.text].append((acceptance, teams.get(acceptance.user_id, "")))
    return [Wording(*found) for found in by_text.items()]
