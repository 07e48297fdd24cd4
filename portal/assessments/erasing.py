"""Erasing a person's name, address and comments from rounds. Their grades stay."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import Letter, User
from portal.assessments.assignments import drop
from portal.assessments.models import (
    Adjudication,
    Assessor,
    ErasedName,
    Judgment,
    PersonalLink,
    Round,
)


@transaction.atomic
def erase_link_holder(link: PersonalLink, organizer: User | None) -> None:
    """Erase the name from all the campaign's rounds, since z-scores join the rounds by name."""
    assessor = link.assessor
    campaign, alias = assessor.round.task.campaign, f"erased assessor {assessor.pk}"
    for round in Round.objects.filter(task__phase__campaign=campaign):
        erase_from_round(round, alias, None, [assessor.name])
    campaign.log(organizer, gettext_noop("Erased assessor {assessor}"), assessor=assessor.pk)


def erase_from_round(round: Round, alias: str, user: User | None, names: Collection[str]) -> None:
    """Put the alias in place of the user, and of these names where they belong to no account."""
    round.lock()
    folded = {name.casefold() for name in names}

    def is_theirs(row: Assessor | Adjudication) -> bool:
        return row.user == user if row.user_id else row.name.casefold() in folded

    aliases = {}
    for assessor in filter(is_theirs, round.assessors.select_related("user")):
        Judgment.objects.filter(assessor=assessor).update(comment="")
        for link in PersonalLink.objects.filter(assessor=assessor):
            Letter.objects.filter(to__iexact=link.email).delete()
            link.delete()
        old_name, assessor.name = assessor.name, alias
        while round.assessors.filter(name=assessor.name).exclude(pk=assessor.pk).exists():
            assessor.name += "+"
        assessor.save(update_fields=["name"])
        aliases[old_name.casefold()] = assessor.name
        if user and assessor.user_id:  # a file may also call them by their user name
            aliases.setdefault(user.username.casefold(), assessor.name)
        if assessor.is_at_work:
            drop(assessor, None)
    for ruling in filter(is_theirs, round.adjudications.select_related("user")):
        aliases.setdefault(ruling.name.casefold(), alias)
        ruling.name, ruling.comment = alias, ""
        ruling.save(update_fields=["name", "comment"])
    ErasedName.objects.bulk_create(ErasedName.of(round, *pair) for pair in aliases.items())
