"""Two personal links and an account in one browser, on the made-up translations of examples/."""

from playwright.sync_api import expect

from tasks.reading.archives import pack
from tasks.reading.files import read_paths
from tests.browser.actions import create_campaign, follow, press
from tests.browser.usability import PHONE, faults_of
from tests.chromium import sign_in
from tests.needs import ROOT


def invite_to_pilot(page, site):
    """Make a draft campaign, invite two people to its round with a check, and return the links."""
    archive = pack(read_paths([ROOT / "examples/translation"]))
    create_campaign(page, site, "guests", archive)
    page.goto(f"{site.url}/campaigns/guests/phases/formal/tasks/translation/rounds/")
    follow(page, "MQM pilot", "Personal links")
    page.get_by_label("Names").fill("Ann\nBo")
    press(page, "Create the links")
    return [page.get_by_label(name, exact=True).input_value() for name in ("Ann", "Bo")]


def test_links_keep_apart_and_a_new_link_sends_what_waited(page, demo):
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, demo, "organizer")
    links = invite_to_pilot(page, demo)
    follow(page, "Progress")
    press(page, "Open the round")
    expect(page.get_by_text("The round is open.")).to_be_visible()
    ann, bo, referers = page.context.new_page(), page.context.new_page(), []
    ann.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    ann.set_viewport_size(PHONE)
    ann.goto(links[0])
    expect(ann.locator("[data-markable=output]")).to_be_visible()
    assert list(faults_of(ann)) == []

    follow(page, "Personal links")
    page.get_by_role("button", name="New link").first.click()
    new_link = page.get_by_label("Ann", exact=True).input_value()
    ann.keyboard.press("n")
    expect(ann.get_by_text("This round no longer accepts grades from you")).to_be_visible()
    bo.goto(links[1])
    expect(bo.locator("[data-part=done]")).to_contain_text("0 /")

    ann.on("dialog", lambda dialog: dialog.accept())
    ann.goto(links[0])
    expect(ann.get_by_role("heading", name="This link does not work")).to_be_visible()
    ann.goto(new_link)
    done = ann.locator("[data-part=done]")
    total = int(ann.locator("[data-part=bar]").get_attribute("max"))
    for number in range(1, total):
        expect(done).to_have_text(f"{number} / {total}")
        expect(ann.locator("[data-markable=output]")).to_be_visible()
        ann.keyboard.press("n")
    expect(ann.get_by_text("You have judged all your units")).to_be_visible()
    expect(ann.get_by_text("Saved", exact=True)).to_be_visible()
    assert not any("/link/" in referer for referer in referers)
    bo.reload()
    expect(bo.locator("[data-part=done]")).to_contain_text("0 /")

    follow(page, "Progress", "Failed a check")
    expect(page.get_by_role("row", name="Ann Not passed")).to_contain_text("No errors")
