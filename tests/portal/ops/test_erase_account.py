import pytest
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import CASCADE
from django.urls import reverse

from portal.accounts.models import Letter, Token, User
from portal.assessments.judgments import adjudicate
from portal.assessments.models import Judgment
from portal.campaign_file.judging import import_judgments
from portal.campaigns.models import Role
from portal.ops.backups.backup import back_up
from portal.ops.erase_account import erase, find_account, relations
from portal.teams.invitations import invite
from portal.teams.membership import join_team
from tasks.reading.files import File
from tests.portal.judged import Judged, grades, work
from tests.portal.ops.backups.sites import members
from tests.portal.refused import refused
from tests.portal.world import World, shifted

NAME, ADDRESS, WORDS = "zq-leaver", "zq-mailbox@example.org", "zq-own-words"
# Erasing deletes these rows. A model that results rest on must take SET_NULL or PROTECT instead.
PERSONAL = {
    "account.EmailAddress",
    "accounts.Token",
    "accounts.User_groups",
    "accounts.User_user_permissions",
    "campaigns.Membership",
    "mfa.Authenticator",
    "teams.Acceptance",
    "teams.Invitation",
    "teams.Member",
}
GIVEN = {
    "同じ答え": ("AAA", "ABA"),
    "橋を直す": ("XAC", "BAC"),
    "港を作る": ("BBB", "BBA"),
    "駅を移す": ("ACA", "ACA"),
}


def add_leaver(world):
    user = world.users[NAME] = User.objects.create_user(NAME, ADDRESS, "right", last_name=WORDS)
    EmailAddress.objects.create(user=user, email=ADDRESS, primary=True, verified=True)
    world.campaign.grant(user, Role.ASSESSOR)
    return user


def all_results(world, judged):
    client, tasks = world.client("organizer"), (world.task, judged.task)
    urls = [task.url(route) for task in tasks for route in ("api-task-results", "results-csv")]
    urls.append(judged.task.url("results-csv") + "?view=quality")
    urls.append(judged.task.url("agreement-file", name="questions", extension="csv"))
    answers = [client.get(url) for url in urls]
    assert {answer.status_code for answer in answers} == {200}
    return [answer.getvalue() for answer in answers]


def saved_text(path):
    """Without the site's key, which is random and may hold any few letters."""
    back_up(path)
    return b"".join(members(path).values()).replace(settings.SECRET_KEY.encode(), b"")


def test_a_person_goes_and_every_result_stays(transactional_db, settings, tmp_path):
    # A backup takes every stored file, and other tests' compressed ones may hold any few letters.
    settings.MEDIA_ROOT = tmp_path / "files"
    world = World()
    user, judged = add_leaver(world), Judged(world)
    round = judged.open("assessor", NAME)
    for text, both in GIVEN.items():
        judged.grade(round, "assessor", text, both[0], comment="stays")
        judged.grade(round, NAME, text, both[1], comment=WORDS)
    world.campaign.grant(user, Role.ORGANIZER)
    adjudicate(round, round.units.get(text="橋を直す"), grades("BBB"), WORDS, user)
    join_team(user, world.team)
    run = world.send(shifted(1), who=NAME)
    invite(world.team, user)
    Letter.objects.create(to=ADDRESS, subject="Receipt", body=NAME)
    invite(world.rivals, world.users["rival"], ADDRESS.upper())
    key, elsewhere = Token.objects.issue(user, WORDS), world.client(NAME)
    results, events = all_results(world, judged), world.campaign.events.count()
    before = saved_text(tmp_path / "before.zip")
    assert all(word.encode() in before for word in (NAME, ADDRESS, WORDS))

    answer = world.client(NAME).post(reverse("erase-account"), {"password": "right"}, follow=True)

    assert "Your account has been erased." in answer.text
    assert not Session.objects.filter(pk=elsewhere.cookies["sessionid"].value).exists()
    assert Token.objects.find(key) is None
    assert b"zq-" not in saved_text(tmp_path / "after.zip").lower()
    assert all_results(world, judged) == results
    assert Judgment.objects.filter(comment="stays").count() == 4
    assert Judgment.objects.count() == 8
    assert world.campaign.events.count() > events
    assert f"erased account {user.pk}" in world.client("organizer").get(round.url("round")).text
    assert world.client("organizer").get(run.get_absolute_url()).status_code == 200


def test_every_relation_to_an_account_is_either_personal_or_kept():
    deleted = {r.related_model._meta.label for r in relations() if r.on_delete is CASCADE}
    kept = {r.related_model._meta.label for r in relations()} - deleted
    assert deleted == PERSONAL
    assert kept >= {"assessments.Assessor", "campaigns.Event", "runs.Run"}


def test_unfinished_judging_goes_to_the_others_and_the_erased_stay_apart(world):
    leaver, judged = add_leaver(world), Judged(world)
    round = judged.open("assessor", "second", NAME, copies=1)
    second = world.users["second"]
    erase(leaver)
    erase(second)
    assert {name: len(texts) for name, texts in work(round).items()} == {"assessor": 5}
    names = {"assessor", f"erased account {leaver.pk}", f"erased account {second.pk}"}
    assert {assessor.name for assessor in round.assessors.all()} == names


def test_a_wrong_password_erases_nothing(world):
    answer = world.client("rival").post(reverse("erase-account"), {"password": "wrong"})
    assert "Incorrect password" in answer.text
    assert find_account("RIVAL").is_active


def test_the_last_organizer_hands_over_first(world):
    client, organizer = world.client("organizer"), world.users["organizer"]
    answer = client.post(reverse("erase-account"), {"password": "organizer"})
    assert "Make someone else an organizer first." in answer.text
    with refused("hand-over-first", match="“Made up”"):
        erase(organizer)
    world.campaign.grant(world.users["rival"], Role.ORGANIZER)
    erase(organizer)
    with refused("unknown-account"):
        find_account("organizer")


def test_the_last_staff_account_stays(world):
    User.objects.filter(username__in=["rival", "assessor"]).update(is_staff=True)
    erase(world.users["assessor"])
    answer = world.client("rival").post(reverse("erase-account"), {"password": "rival"})
    assert "Make someone else staff first." in answer.text
    assert find_account("rival").is_staff


def import_as(judged, name, ruling="BBB"):
    """The names and comments that the round then holds: the judgments', then the ruling's."""
    rows = [
        "run,item,assessor,content,formed,total,comment,status",
        f"OURS-01,00002,{name},A,A,A,why,",
        f"OURS-01,00002,{name},{','.join(ruling)},because,adjudication",
    ]
    import_judgments(judged.task, File("grades.csv", "\n".join(rows).encode()), None)
    return signed(judged)


def signed(judged):
    round = judged.task.rounds.get()
    judgments = round.judgments().values_list("assessor__name", "comment")
    return [*judgments, *round.adjudications.values_list("name", "comment")]


def test_a_namesake_erases_nothing_of_a_spreadsheets_assessor(world):
    judged = Judged(world)
    import_as(judged, NAME)
    erase(add_leaver(world))
    assert signed(judged) == import_as(judged, NAME) == [(NAME, "why"), (NAME, "because")]


@pytest.mark.parametrize("name", [NAME, "Große"], ids=["an account", "only a name"])
def test_importing_again_after_an_erasure_brings_nothing_back(world, name):
    judged, leaver = Judged(world), add_leaver(world)
    import_as(judged, name)
    erase(leaver, [name.upper()])
    erased = [(f"erased account {leaver.pk}", "")] * 2
    assert signed(judged) == erased
    assert import_as(judged, name) == import_as(judged, name.upper(), ruling="CCC") == erased
