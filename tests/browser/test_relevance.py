"""Judging the made-up example's pool by keyboard, from the texts' upload to the qrels."""

from playwright.sync_api import expect

from tasks.reading.archives import pack
from tasks.reading.files import File, read_paths
from tests.browser.actions import create_campaign, follow, open_for_organizer, press
from tests.browser.usability import PHONE, faults_of
from tests.chromium import sign_in
from tests.portal.pooled import FOLDER, RELEVANT, TOML, read_qrels

TASK = "/campaigns/pool/phases/formal/tasks/search"


def open_round(page, site):
    toml = File("campaign.toml", TOML.replace('texts = "documents.jsonl"', "").encode())
    archive = pack([toml, *(file for file in read_paths([FOLDER]) if file.name != toml.name)])
    create_campaign(page, site, "pool", archive)
    page.goto(f"{site.url}{TASK}/rounds/")
    follow(page, "The pool")
    expect(page.get_by_text("9 pooled documents have no text")).to_be_visible()
    follow(page, "Upload the texts")
    assert not list(faults_of(page))
    page.locator("[name=file]").set_input_files(FOLDER / "documents.jsonl")
    press(page, "Upload")
    expect(page.get_by_text("Texts stored: 9.")).to_be_visible()
    return open_for_organizer(page)


def test_a_pool_is_judged_by_keyboard_and_a_lost_connection_loses_nothing(page, demo):
    page.on("dialog", lambda dialog: dialog.accept())
    page.set_viewport_size(PHONE)
    sign_in(page, demo, "organizer")
    round_url, given = open_round(page, demo), {}
    page.goto(f"{demo.url}/campaigns/pool/assess/{round_url.split('/')[-2]}/")
    page.wait_for_load_state("networkidle")

    def judge(count):
        for _ in range(count):
            expect(page.locator("fieldset")).to_have_js_property("disabled", False)
            topic, document = (
                page.locator(f".{texts} .block-label").first.text_content().split()[-1]
                for texts in ("short-texts", "long-texts")
            )
            if (topic, document) in RELEVANT:
                expect(page.locator(".long-texts mark").first).to_be_visible()
            given.setdefault(topic, {})[document] = RELEVANT.get((topic, document), 0)
            page.keyboard.press(str(given[topic][document]))

    judge(3)
    page.context.set_offline(True)
    judge(4)
    expect(page.get_by_text("No connection.")).to_be_visible()
    page.context.set_offline(False)
    judge(3)
    expect(page.get_by_text("You have judged all your units")).to_be_visible()
    expect(page.locator("#screen")).to_have_attribute("data-state", "saved")

    page.goto(round_url)
    press(page, "Close and make the gold")
    expect(page.get_by_role("button", name="Open it again")).to_be_visible()
    assert read_qrels(page.request.get(f"{demo.url}{TASK}/gold/").text()) == given
    assert sum(map(len, given.values())) == 10

    page.goto(f"{demo.url}{TASK}/reusability/")
    press(page, "Compute the report")
    expect(page.get_by_role("heading", name="Reusability by team")).to_be_visible()
    assert not list(faults_of(page))
