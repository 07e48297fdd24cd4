"""Choosing the better of two outputs, on the made-up headlines of examples/."""

import csv
import io

from playwright.sync_api import expect

from tasks.reading.archives import pack
from tasks.reading.files import File
from tests.browser.actions import create_campaign, follow, open_for_organizer
from tests.chromium import sign_in
from tests.needs import ROOT

FOLDER = ROOT / "examples/preferences"


def open_round(page, site):
    """Open the example's pilot for the organizer, and return its address."""
    paths = (path for path in FOLDER.rglob("*") if path.is_file())
    archive = pack([File(str(path.relative_to(FOLDER)), path.read_bytes()) for path in paths])
    create_campaign(page, site, "pairs", archive)
    page.goto(f"{site.url}/campaigns/pairs/phases/formal/tasks/headlines/rounds/")
    follow(page, "Pilot")
    return open_for_organizer(page)


def sides(page):
    expect(page.locator(".pair .passage")).to_have_count(2)
    return page.locator(".pair .passage").all_text_contents()


def test_pairs_are_judged_by_keyboard_and_none_is_lost(page, demo):
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, demo, "organizer")
    round_url = open_round(page, demo)
    page.goto(f"{demo.url}/campaigns/pairs/assess/{round_url.split('/')[-2]}/")
    page.wait_for_load_state("networkidle")
    page.keyboard.press("2")
    expect(page.get_by_text("Output 1 does not say what happened.")).to_be_visible()
    page.keyboard.press("ArrowRight")

    total, preferred = int(page.locator("[data-part=bar]").get_attribute("max")), {}
    for number in range(total):
        if number == 3:
            page.context.set_offline(True)
        if number == 8:  # the page is reloaded before anything more is saved
            expect(page.get_by_text("No connection.")).to_be_visible()
            page.route("**/grades/", lambda route: route.fulfill(status=502))
            page.context.set_offline(False)
            page.reload()
            expect(page.locator("[data-part=done]")).to_have_text(f"8 / {total}")
            page.unroute("**/grades/")
        shown, key = sides(page), "12t"[number % 3]
        preferred[frozenset(shown)] = {"1": shown[0], "2": shown[1], "t": None}[key]
        page.keyboard.press(key)
    expect(page.get_by_text("You have judged all your units")).to_be_visible()

    page.keyboard.press("ArrowLeft")
    expect(page.locator("[aria-pressed=true]")).to_have_attribute("value", key.upper())
    page.set_viewport_size({"width": 390, "height": 800})
    upper, lower = (side.bounding_box() for side in page.locator(".pair > section").all())
    assert lower["y"] >= upper["y"] + upper["height"]
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()

    stored = {}
    for row in csv.DictReader(io.StringIO(page.request.get(f"{round_url}judgments.csv").text())):
        texts = {"first": row["response"], "second": row["other_response"]}
        if row["assessor"] == "organizer":
            stored[frozenset(texts.values())] = (texts | {"tie": None})[row["preference"]]
    assert len(stored) == total
    assert stored == preferred
