from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from allauth.account.models import EmailAddress

from portal.accounts.models import User
from portal.campaigns.models import Campaign
from portal.runs.intake import enter_run
from portal.runs.models import Source
from portal.teams.membership import enrol_team
from portal.teams.refusals import NotAllowed
from tests.portal.web.responses import invalid_fields, problem_codes
from tests.portal.world import shifted

CLOSES = datetime(2020, 3, 1, 3, tzinfo=UTC)  # noon in Tokyo


@pytest.fixture
def pending(world):
    world.team.registrations.all().delete()
    return world.team.registrations.create(task_slug="spans")


@pytest.fixture
def closed(world):
    world.change_task(opens=CLOSES - timedelta(days=9), closes=CLOSES)
    with time_machine.travel(CLOSES + timedelta(hours=2)):
        yield


def extend(organizer, closes):
    world = organizer.world
    return organizer.post("extend", world.team.pk, task=world.task.pk, closes=closes)


def test_an_approved_team_is_told_once_and_can_submit(world, organizer, pending, mailoutbox):
    for _click in range(2):
        organizer.post("approve-registration", pending.pk)
    assert world.team.is_registered_for(world.task)
    assert [(m.to, m.subject) for m in mailoutbox] == [
        (["teammate@example.org"], "[Made up] Your registration is approved")
    ]


def test_a_declined_team_is_told(world, organizer, pending, mailoutbox):
    organizer.post("decline-registration", pending.pk)
    assert not world.team.registrations.exists()
    assert "declined this registration of the team OURS:\nspans" in mailoutbox[0].body


def test_organizers_register_a_team_after_registration_has_closed(world, organizer, pending):
    Campaign.objects.update(registration_closes=CLOSES)
    organizer.post("organize-register", world.team.pk, task_slug="spans")
    assert world.team.is_registered_for(world.task)


def test_another_campaigns_records_are_out_of_reach(world, organizer):
    foreign = enrol_team(Campaign.objects.get(slug="other"), "FOREIGN")
    registration = foreign.registrations.get()
    assert organizer.get("organize-team", foreign.pk).status_code == 404
    assert organizer.post("decline-registration", registration.pk).status_code == 404
    assert "team" in organizer.post("preview", team=foreign.pk).context["form"].errors


def test_a_team_is_added_unless_its_code_is_taken_or_bad(world, organizer):
    for code in ("ours", "a/b", ""):
        assert "code" in organizer.post("organize-teams", code=code).context["form"].errors
    organizer.post("organize-teams", code="NEW", organizer="on")
    team = world.campaign.teams.get(code="NEW")
    assert team.organizer
    assert team.is_registered_for(world.task)


def test_a_member_is_added_by_name_or_by_a_verified_address(world, organizer):
    def errors(account):
        answer = organizer.post("organize-member", world.team.pk, account=account)
        return problem_codes(answer)

    newcomer = User.objects.create_user("newcomer", "new@example.org")
    address = EmailAddress.objects.create(user=newcomer, email="new@example.org")
    assert errors("new@example.org") == ["no-account"]
    assert errors("rival") == ["in-another-team"]
    address.set_verified()
    assert errors("NEW@example.org") == errors("Assessor") == []
    assert {user.username for user in world.team.people()} == {"teammate", "newcomer", "assessor"}


def test_the_team_that_holds_the_baselines_takes_no_member(world, organizer):
    holder = enrol_team(world.campaign, "BASE")
    enter_run(world.task, holder, None, [shifted(9)], Source.BASELINE)
    answer = organizer.post("organize-member", holder.pk, account="assessor")
    assert problem_codes(answer) == ["holds-baselines"]
    assert not holder.people()


def test_an_unranked_team_keeps_its_scores_with_a_footnote(world, organizer):
    world.send(shifted(1))
    organizer.post("organize-team", world.team.pk, label="hosts", footnote="Made the <data>.")
    client = world.client("anonymous")
    assert client.get(world.task.url("api-task-results")).json()["rows"][0]["rank"] is None
    page = client.get(world.task.url("results")).text
    assert "OURS (hosts)" in page
    assert "Made the &lt;data&gt;." in page


def test_who_accepted_which_text(world, organizer):
    Campaign.objects.update(agreement="Second")
    world.campaign.acceptances.create(user=world.users["rival"], text="First")
    world.campaign.acceptances.create(user=world.users["teammate"], text="Second")
    rows = organizer.get("organize-teams").context["rows"]
    assert [row.people[0][1:] for row in rows] == [(True, True), (False, True)]
    texts = organizer.get("organize-acceptances").context["texts"]
    assert [(text, name, team) for text, given in texts for name, _, team, _ in given] == [
        ("First", "rival", "THEIRS"),
        ("Second", "teammate", "OURS"),
    ]


def test_an_extension_is_for_one_team_and_in_the_campaigns_zone(
    world, organizer, closed, mailoutbox
):
    """Pitfalls 9 and 11."""
    extend(organizer, "2020-03-02T12:00")
    extended = CLOSES + timedelta(days=1)
    assert world.send(shifted(1), at=extended).name == "OURS-01"
    with pytest.raises(NotAllowed):
        world.send(shifted(2), at=extended + timedelta(seconds=1))
    with pytest.raises(NotAllowed):
        world.send(shifted(1), who="rival", at=extended)
    (mail,) = mailoutbox
    assert (mail.to, "03-02 12:00 JST (UTC+09)" in mail.body) == (["teammate@example.org"], True)


def test_an_extension_is_replaced_and_taken_back(world, organizer, closed):
    extend(organizer, "2020-03-05T12:00")
    extend(organizer, "2020-03-03T12:00")
    assert world.team.deadline_for(world.task) == CLOSES + timedelta(days=2)
    organizer.post("end-extension", world.team.pk, world.team.extensions.get().pk)
    assert world.team.deadline_for(world.task) == CLOSES


@pytest.mark.parametrize(
    ("fields", "closes", "code"),
    [
        ({}, "2020-03-01T12:00", "not-later"),
        ({}, "2020-03-01T13:00", "in-the-past"),
        ({"closes": None}, "2020-03-02T12:00", "never-closes"),
        ({"gold_releases": CLOSES}, "2020-03-02T12:00", "gold-is-out"),
    ],
)
def test_an_extension_that_makes_no_sense_is_refused(
    world, organizer, closed, fields, closes, code
):
    world.change_task(**fields)
    assert problem_codes(extend(organizer, closes)) == [code]
    assert not world.team.extensions.exists()


def test_an_extension_to_a_year_out_of_range_is_refused(world, organizer, closed):
    assert invalid_fields(extend(organizer, "9999-12-31T23:59"), "extension_form") == ["closes"]
    assert not world.team.extensions.exists()
