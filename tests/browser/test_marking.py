"""Marking errors and moving the slider, on made-up texts."""

import csv
import io
import json

from playwright.sync_api import expect

from tasks.reading.archives import pack
from tasks.reading.files import File
from tests.browser.actions import create_campaign, follow, open_for_organizer
from tests.chromium import sign_in

FAMILY = "👨‍👩‍👧"
SOURCES = [
    f"今日は家族{FAMILY}で\r\n喫茶店に行った。",
    "افتتحت المدينة جسرا جديدا.",
    "三番目。",
    "四番目。",
]
OUTPUTS = [
    f"Today {FAMILY} goes to a cafe\u0301.",
    "😀 The town closed a bridge.",
    "This is the 😀 third one.",
    "The fourth.",
]
CAMPAIGN = b"""
slug = "marking"
title = "Marking"
teams = [{ code = "AOBA" }]

[[phases]]
slug = "formal"

[[phases.tasks]]
slug = "texts"
type = "generation"
options = { verbatim = true }
gold = "gold.jsonl"
runs = "AOBA-01.jsonl"
judging = { form = "esa", categories = ["Accuracy", "Fluency"] }
rounds = [{ title = "Spans", judgments_per_unit = 1 }]
"""


def open_round(page, site):
    """Open a round of one document for the organizer, and return its address."""

    def lines(name, rows):
        text = "".join(json.dumps({"id": n, **row}) + "\n" for n, row in enumerate(rows, start=1))
        return File(name, text.encode())

    gold = lines(
        "gold.jsonl", ({"source": s, "document": "d", "reference": "Good."} for s in SOURCES)
    )
    run = lines("AOBA-01.jsonl", ({"text": text} for text in OUTPUTS))
    archive = pack([File("campaign.toml", CAMPAIGN), gold, run])
    create_campaign(page, site, "marking", archive)
    page.goto(f"{site.url}/campaigns/marking/phases/formal/tasks/texts/rounds/")
    follow(page, "Spans")
    return open_for_organizer(page)


def stored(page, round_url, status="counted"):
    """Each item's score, and its errors with the words that Python finds at their offsets."""
    found = {}
    for row in csv.DictReader(io.StringIO(page.request.get(f"{round_url}judgments.csv").text())):
        texts = {"source": SOURCES[int(row["item"]) - 1], "output": OUTPUTS[int(row["item"]) - 1]}
        if row["status"] == status:
            errors = [
                (
                    texts[e["in"]][e["start"] : e["end"]] if "in" in e else None,
                    *list(e.values())[3 * ("in" in e) :],
                )
                for e in json.loads(row["errors"])
            ]
            found[row["item"]] = row["score"], errors
    return found


def keys(page, names):
    for name in names.split():
        page.keyboard.press(name)


def shows(page, number):
    expect(page.locator("[data-markable=output]")).to_have_text(OUTPUTS[number - 1])


def point(page, word, across=0.5):
    """Where a word of the output is on the screen."""
    return page.locator("[data-markable=output]").evaluate(
        """(element, [word, across]) => {
            const [range, at] = [new Range(), element.textContent.indexOf(word)];
            range.setStart(element.firstChild, at);
            range.setEnd(element.firstChild, at + word.length);
            const { left, top, width, height } = range.getBoundingClientRect();
            return [left + across * width, top + height / 2];
        }""",
        [word, across],
    )


def test_errors_are_marked_by_keyboard_mouse_and_touch_and_none_is_lost(page, browser, demo):
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, demo, "organizer")
    round_url = open_round(page, demo)
    page.goto(f"{demo.url}/campaigns/marking/assess/{round_url.split('/')[-2]}/")
    page.wait_for_load_state("networkidle")
    expect(page.locator(".document [aria-current]")).to_contain_text("Today")

    # Two overlapping spans, of which the first is then moved, and one after a CR LF in Japanese.
    keys(
        page, "Space ArrowRight Shift+ArrowRight 2 a Enter ArrowLeft ArrowRight ArrowRight 1 Enter"
    )
    page.context.set_offline(True)
    keys(page, "End ArrowLeft c ArrowRight ArrowRight ArrowRight r 2")
    keys(
        page,
        "ArrowUp End ArrowLeft ArrowLeft ArrowLeft ArrowLeft ArrowLeft Shift+ArrowLeft 1 f Enter",
    )
    keys(page, "m Enter x c Enter Enter")  # the second Enter must not save an untouched slider
    expect(page.get_by_text("No connection.")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")
    keys(page, "PageUp ArrowUp ArrowRight Enter")

    # In Arabic, ← goes forward. The page is reloaded while this span is only a draft.
    shows(page, 2)
    keys(page, "ArrowUp ArrowLeft Shift+ArrowLeft 2 Enter")
    page.route("**/grades/", lambda route: route.fulfill(status=502))
    page.context.set_offline(False)
    page.reload()
    shows(page, 2)
    expect(page.locator(".error-list li")).to_have_count(1)
    page.unroute("**/grades/")
    # The text moves up when the warning goes, so take its positions after that.
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()

    page.mouse.move(*point(page, "town", 0.01))
    page.mouse.down()
    page.mouse.move(*point(page, "closed", 0.99), steps=3)
    page.mouse.up()
    page.get_by_role("button", name="minor").click()
    page.mouse.click(*point(page, "closed"))
    page.get_by_role("button", name="major").click()
    page.get_by_role("slider").click()
    page.locator("[data-kind=number]").get_by_role("button").click()
    shows(page, 3)
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()

    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    with browser.new_context(storage_state=page.context.storage_state(), **phone) as context:
        touch = context.new_page()
        touch.goto(page.url)
        shows(touch, 3)
        for word in ("the", "third"):
            touch.touchscreen.tap(*point(touch, word))
        for name in ("major", "Missing"):
            touch.get_by_role("button", name=name).tap()
        touch.get_by_label("As a number").fill("７２")
        touch.locator("[data-kind=number]").get_by_role("button").tap()
        shows(touch, 4)
        assert touch.evaluate("document.documentElement.scrollWidth <= innerWidth")
        keys(touch, "n 1 0 1 Enter 1 0 0 Enter")
        expect(touch.get_by_text("You have judged all your units")).to_be_visible()
        expect(touch.get_by_text("Saved", exact=True)).to_be_visible()

    given = stored(page, round_url)
    assert given == {
        "1": (
            "62",
            [
                (f"{FAMILY} goes", "major", "Accuracy"),
                ("e\u0301", "major"),
                ("茶店", "minor", "Fluency"),
            ],
        ),
        "2": ("50", [("town closed", "minor"), ("closed", "major"), ("المدينة جسرا", "major")]),
        "3": ("72", [("the 😀 third", "major"), (None, "minor")]),
        "4": ("100", []),
    }

    # An organizer adjudicates with the same control.
    page.goto(f"{round_url}units/?show=all")
    unit = page.locator("[data-unit]").nth(2)
    unit.get_by_role("button", name="Copy to the adjudication").click()
    unit.get_by_role("button", name="Remove").last.click()
    unit.locator("[data-markable=output]").focus()
    keys(page, "Space 1 Enter ArrowRight 2")
    unit.get_by_label("Score").fill("70")
    unit.get_by_role("button", name="Adjudicate").click()
    expect(unit.get_by_text("Adjudicated")).to_be_visible()
    errors = [("This", "minor"), ("is", "major"), given["3"][1][0]]
    assert stored(page, round_url, "adjudication") == {"3": ("70", errors)}
