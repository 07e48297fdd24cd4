"""Assessors with a personal link."""

import logging
import re

import pytest
from django.core import serializers
from django.test import Client

from portal.accounts.models import User
from portal.assessments.assignments import add_assessors
from portal.assessments.links import invite_assessors
from portal.assessments.models import Assessor, Judgment, PersonalLink, Round
from portal.assessments.progress import remind
from portal.assessments.rounds import close_round, create_round, open_round
from portal.campaigns.models import Campaign, Event, Role
from portal.ops.deployment.logs import RedactingFormatter
from tasks.reading.files import File
from tests.portal.assessments.pool_task import add_pool_task, all_correct
from tests.portal.assessments.uploads import assert_export_changes_nothing, exported, import_file
from tests.portal.judged import Judged, grades, problems_of, work
from tests.portal.releases.archive.zips import archived
from tests.portal.releases.helpers import leave_out_figures
from tests.portal.route_walk import SECRETS, TABLES, answers, embargoed, holds, is_denied, routes_of
from tests.portal.tabs import Tab
from tests.portal.web.assessor.screens import Screen

__all__ = ["embargoed"]  # a fixture
ANN = "Ann Zqlee"


def invite(round, line=ANN):
    return invite_assessors(round, line, None)[0]


def links_in(page):
    return list(dict.fromkeys(re.findall(r"http\S+/link/\w+/", page)))


def grade_one(screen, **more):
    unit = screen.entries()[0]["unit"]
    assert screen.save({"unit": unit, "grades": grades("AAA"), **more}).json()["refused"] == []
    return unit


@pytest.fixture
def boss(world):
    return world.client("organizer")


def test_several_are_invited_to_a_draft_and_share_its_work(judged, boss, settings, mailoutbox):
    settings.HAS_MAIL_SERVER = True
    Campaign.objects.update(draft=True)
    round = judged.draft(copies=1)
    people = f"{ANN} <ann@example.org>\r\n\r\n佐藤 花子\tsato@example.org\r\n<b>Cy"
    page = Tab(boss, round.url("round-links"), "people").save(people=people)
    links = links_in(page.text)
    assert ("no-store" in page["Cache-Control"], "<b>" in page.text) == (True, False)
    assert [(m.to, links_in(m.body)) for m in mailoutbox] == [
        (["ann@example.org"], links[:1]),
        (["sato@example.org"], links[1:2]),
    ]
    stored = serializers.serialize("json", [*PersonalLink.objects.all(), *Event.objects.all()])
    assert links[0].split("/")[-2] not in stored + boss.get(round.url("round-links")).text

    screen = Screen.by_link(links[0])
    assert "has not opened yet" in screen.page().text
    assert screen.unit(round.units.first().token).status_code == 404
    Tab(boss, round.url("round-settings"), "title").save(seed=7)
    open_round(round, None)
    assert set(work(round)) == {ANN, "佐藤 花子", "<b>Cy"}
    assert "演説" in screen.unit(unit := grade_one(screen)).text
    assert round.judgments().get().assessor.name == ANN
    assert "/campaigns/" not in screen.page().text
    assert_export_changes_nothing(boss, round)

    mailoutbox.clear()
    sent, missed = remind(round, None)
    assert (sent, [each.name for each in missed]) == (len(mailoutbox), ["<b>Cy"])
    assert "personal link" in mailoutbox[0].body
    close_round(round, None)
    assert "is closed" in screen.page().text
    assert screen.save({"unit": unit, "grades": grades("CCC")}).status_code == 404


def test_a_bad_line_invites_nobody(judged):
    round = judged.open("assessor")
    invite(round)
    lines = "Bo\nann zqlee\nRival\nbo\nCy cy@\nDi a@example.org b@example.org\n" + "x" * 151
    problems = problems_of(invite_assessors, round, lines, None)
    assert sorted((problem.place.line, problem.code) for problem in problems) == [
        *[(2, "name-taken"), (3, "name-taken"), (4, "name-repeated")],
        *[(line, "bad-invitee") for line in (5, 6, 7)],
    ]
    assert round.assessors.count() == 2


def test_the_secret_stays_out_of_addresses_and_logs(judged, mailoutbox):
    link = invite(judged.open("assessor"), "ann@example.org").url
    secret, before = link.split("/")[-2], Event.objects.count()
    assert mailoutbox == []  # a site without a mail server would print it
    answers = [Client().get(link) for _scanner in range(2)]
    cookie = answers[1].cookies["personal_link"]
    assert (cookie["path"], cookie["httponly"]) == (answers[1].url, True)
    assert list(answers[1].cookies) == ["personal_link"]
    assert Event.objects.count() == before
    assert secret not in answers[1].url + Screen.by_link(link).page().text
    assert secret not in RedactingFormatter().format(logging.makeLogRecord({"msg": link}))
    assert Client().get(answers[1].url).status_code == 404


def test_a_link_and_an_account_do_not_mix_and_saving_needs_the_csrf_token(judged):
    round, client = judged.open("assessor"), Client(enforce_csrf_checks=True)
    client.force_login(judged.world.users["assessor"])
    guest, account = Screen.by_link(invite(round).url, client), Screen.of(client, round)
    assert guest.start()["outbox"] != account.start()["outbox"]
    change = {"unit": round.units.first().token, "grades": grades("AAA")}
    assert guest.save(change).status_code == 403
    guest.save(change, headers={"X-CSRFToken": client.cookies["csrftoken"].value})
    assert round.judgments().get().assessor.name == ANN
    other = Screen.by_link(invite(round, "Bo").url)
    assert Screen(client, other.url).page().status_code == 404


def test_replacing_and_revoking_end_the_link_and_keep_the_judgments(judged, boss):
    round = judged.open("assessor", copies=1)
    issued = invite(round)
    old, held = Screen.by_link(issued.url), work(round)
    unit, outbox = grade_one(old), old.start()["outbox"]

    def renewed():
        page = boss.post(round.url("round-link-replace", link_id=issued.link.pk))
        return Screen.by_link(*links_in(page.text))

    def statuses(screen):
        saved = screen.save({"unit": unit, "grades": grades("CCC")})
        return {answer.status_code for answer in (screen.page(), screen.unit(unit), saved)}

    new = renewed()
    assert (statuses(old), work(round), new.start()["outbox"]) == ({404}, held, outbox)
    boss.post(round.url("round-link-end", link_id=issued.link.pk))
    assert (statuses(new), len(work(round)[ANN])) == ({404}, 1)
    assert "does not work" in Screen.by_link(issued.url).page().text
    assert round.judgments().get().grades == grades("AAA")
    assert len(renewed().entries()) > 1


def test_the_data_agreement_comes_first_and_is_recorded(judged, boss):
    round = judged.open("assessor")
    screen, token = Screen.by_link(invite(round).url), round.units.first().token
    Campaign.objects.update(agreement="Keep it to yourself.")
    tab = Tab(screen.client, screen.url, "version")
    assert (screen.unit(token).status_code, screen.save().status_code) == (403, 403)
    Campaign.objects.update(agreement="Tell nobody.")
    assert [problem.code for problem in tab.save().context["problems"]] == ["agreement-changed"]
    assert "screen-start" in tab.save().text
    page = boss.get("/campaigns/made-up/organize/acceptances/").text
    assert (ANN in page, "Tell nobody." in page, "Keep it" in page) == (True, True, False)


def test_the_name_is_in_no_archive_and_can_be_erased_from_every_round(judged, boss):
    rounds = [judged.open("assessor") for _ in range(2)]
    issued = [invite(round, f"{ANN}, zq@example.org") for round in rounds]
    screens = [Screen.by_link(each.url) for each in issued]
    for screen in screens:
        grade_one(screen, comment="zq's words")
    old_export = File("grades.csv", exported(boss, rounds[0]))
    close_round(rounds[0], None)
    leave_out_figures(judged.world.campaign)
    assert not any(b"Zqlee" in data for data in archived(judged.world.campaign).values())

    boss.post(rounds[0].url("round-link-end", link_id=issued[0].link.pk), {"erase": ""})
    import_file(rounds[0], old_export, None)
    rows = [
        row for model in (Assessor, Judgment, PersonalLink, Event) for row in model.objects.all()
    ]
    assert "zq" not in serializers.serialize("json", rows).lower()
    assert len({round.judgments().get().assessor.name for round in rounds}) == 1
    assert {screen.page().status_code for screen in screens} == {404}


def test_an_account_of_the_same_name_is_another_assessor(judged):
    round = judged.open("assessor")
    invite(round, "ann")
    judged.world.campaign.grant(user := User.objects.create_user("Ann"), Role.ASSESSOR)
    add_assessors(round, [user], None)
    assert round.assessors.get(link__isnull=False).user is None
    assert round.assessors.filter(user=user).exists()


def test_a_holder_sorts_classes(world):
    task = add_pool_task(world)
    round = create_round(task, task.runs.all(), [], None, title="Pool", copies=1)
    screen = Screen.by_link(invite(round).url)
    open_round(round, None)
    screen.save(*({"unit": unit.token, "grades": all_correct(unit)} for unit in round.units.all()))
    assert f'href="{screen.url}classes/"' in screen.page().text
    Tab(screen.client, f"{screen.url}classes/", "item").save()
    assert round.classes.count() == 2


@pytest.mark.parametrize("table", TABLES)
def test_a_holder_gets_nothing_more_than_an_anonymous_visitor(embargoed, table, monkeypatch):
    """The test client sends the cookie to every address, which a browser would not."""
    routes, wrong = list(routes_of(table, embargoed)), []
    round = Round.objects.first() or Judged(embargoed).open("assessor")
    screen = Screen.by_link(invite(round).url)
    assert screen.page().status_code == 200
    cookies = screen.client.cookies
    monkeypatch.setattr(embargoed, "client", lambda who: screen.client)
    for is_draft in (False, True):
        Campaign.objects.update(draft=is_draft)
        screen.client.cookies = cookies
        for route, response, body in answers(embargoed, "holder", routes):
            is_open = "anonymous" in route.allowed and not (is_draft and "/made-up/" in route.url)
            if not (is_open or is_denied(response)) or any(holds(body, each) for each in SECRETS):
                wrong.append(f"{route.method} {route.url}: {response.status_code}")
    assert wrong == []
