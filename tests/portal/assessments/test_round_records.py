"""What becomes of a round's model, hidden check and personal link in a backup or a deletion."""

import json

import pytest
from django.apps import apps

from portal.assessments.known_units import set_check
from portal.assessments.links import find_link, invite_assessors
from portal.assessments.models import KnownUnit, ModelAssessor, PersonalLink, Unit
from portal.assessments.rounds import create_round, delete_draft
from portal.campaigns.models import Role
from portal.campaigns.setup_changes import delete_task
from portal.ops.backups.rows import columns, read_rows, replace_rows, tables
from portal.ops.erase_account import erase
from portal.web.organizer.setup.delete import delete_campaign
from tests.portal.assessments.asked_model import AskedModel
from tests.portal.translated import WITHOUT_ROUNDS, Translated

WITHOUT_RUNS = WITHOUT_ROUNDS[: WITHOUT_ROUNDS.index("runs =")]


def with_all_three(round, organizer):
    """Return the model, and the link's secret."""
    set_check(round, "2", ["The cake was terrible."], {"score": "0..30"})
    (issued,) = invite_assessors(round, "Bo <bo@example.org>", organizer)
    return AskedModel(round, organizer), issued.url.split("/")[-2]


@pytest.mark.both_databases
def test_they_outlive_a_backup_and_the_organizer_who_added_them(translated):
    round, boss = translated.open("da", "ann"), translated.person("boss", Role.ORGANIZER)
    model, secret = with_all_three(round, boss)
    scores = iter([70, 101])
    assert model.answer(lambda parts: {"score": next(scores)}, limit=2) == [None, "bad-grade"]
    before = model.plan().json()
    for label, table in tables(apps).items():
        if label.startswith("assessments."):
            replace_rows(table, list(columns(table)), json.loads(json.dumps([*read_rows(table)])))
    assert model.plan().json() == before

    translated.person("successor", Role.ORGANIZER)
    erase(boss)
    assert model.plan().status_code == 401
    assert (model.model.graded().count(), model.model.failed().count()) == (1, 1)
    assert find_link(secret).assessor.assignments.filter(unit=round.checks.get().unit).exists()


@pytest.mark.parametrize(
    "delete",
    [
        lambda round: delete_draft(round, None),
        lambda round: delete_task(round.task),
        lambda round: delete_campaign(round.task.campaign),
    ],
    ids=["draft", "task", "campaign"],
)
def test_they_go_with_what_holds_them(db, delete):
    translated = Translated(WITHOUT_RUNS + 'judging = { form = "da" }')
    round = create_round(translated.task, [], [], None, title="Draft")
    with_all_three(round, translated.person("boss", Role.ORGANIZER))
    delete(round)
    assert [t for t in (KnownUnit, Unit, PersonalLink, ModelAssessor) if t.objects.exists()] == []
