from django.urls import reverse

from portal.assessments.known_units import set_check, set_practice
from portal.assessments.links import invite_assessors
from portal.assessments.models import handle_of
from tests.portal.access import EVERYONE, NOBODY, ORGANIZER, TEAMS, Route
from tests.portal.judged import Judged, grades

ASSESSOR = frozenset({"assessor"})
PAGES = ("", "-settings", "-form", "-practice", "-units", "-files", "-csv", "-xlsx")
PAGES += ("-checks", "-links")
BUTTONS = ("open", "close", "delete", "remind", "runs", "assessors")


def routes(world):
    judged, slug = Judged(world), world.campaign.slug
    round = judged.open("assessor")
    unit, assessor = round.units.first(), round.assessors.get()
    practice = set_practice(round, "1", ["練習"], grades("AAA"))
    check = set_check(round, "1", ["でたらめ"], {"total": "C"})
    (issued,) = invite_assessors(other := judged.open("second"), "Guest", None)
    link, handle = issued.link, handle_of(issued.link.digest)
    return [
        # These need the link's cookie, whoever is signed in. See web/assessor/test_links.py.
        Route(issued.url, EVERYONE),
        Route(reverse("link-screen", args=[handle]), NOBODY),
        Route(reverse("link-unit", args=[handle, unit.token]), NOBODY),
        Route(reverse("link-classes", args=[handle]), NOBODY),
        Route(reverse("link-save", args=[handle]), NOBODY, "post"),
        Route(other.url("round-link-replace", link_id=link.pk), ORGANIZER, "post"),
        Route(other.url("round-link-end", link_id=link.pk), ORGANIZER, "post"),
        Route(round.url("round-check-remove", check_id=check.pk), ORGANIZER, "post"),
        Route(reverse("assess-unit", args=[slug, round.pk, check.unit.token]), ASSESSOR),
        Route(reverse("assess", args=[slug]), TEAMS | ASSESSOR | ORGANIZER),
        Route(reverse("assess-round", args=[slug, round.pk]), ASSESSOR),
        Route(reverse("assess-unit", args=[slug, round.pk, unit.token]), ASSESSOR),
        Route(reverse("assess-unit", args=[slug, round.pk, practice.unit.token]), ASSESSOR),
        Route(reverse("assess-save", args=[slug, round.pk]), ASSESSOR, "post"),
        Route(reverse("judging", args=[slug]), ORGANIZER),
        Route(judged.task.url("rounds"), ORGANIZER),
        Route(judged.task.url("round-new"), ORGANIZER),
        *(Route(round.url(f"round{page}"), ORGANIZER) for page in PAGES),
        *(Route(round.url(f"round-{button}"), ORGANIZER, "post") for button in BUTTONS),
        Route(round.url("round-assessor", assessor_id=assessor.pk), ORGANIZER, "post"),
        Route(round.url("round-adjudicate", unit_id=unit.pk), ORGANIZER, "post"),
        Route(round.url("round-practice-remove", practice_id=practice.pk), ORGANIZER, "post"),
    ]
