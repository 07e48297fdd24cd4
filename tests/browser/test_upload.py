"""A participant's main job, in Chromium, against the demo and its real worker."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.usability import PHONE, faults_of
from tests.chromium import sign_in

TASKS = "/campaigns/demo/phases/formal/tasks"

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const zone = document.querySelector("[data-dropzone]");
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer, cancelable: true}));
}"""


def line_f(run, gold):
    """Segmentation's F, counted the long way: with sets of lines."""

    def lines(items):
        return {
            (item["ID"].rpartition("-")[2], span, line)
            for item in items
            for span in ("Question", "Answer")
            for line in range(item[f"{span}StartingLine"], item[f"{span}EndingLine"] + 1)
        }

    return 2 * len(lines(run) & lines(gold)) / (len(lines(run)) + len(lines(gold)))


def test_a_bad_run_is_refused_and_a_good_one_gets_its_scores(page, demo):
    samples = demo.folder / "samples/demo"
    sign_in(page, demo, "organizer")
    gold = page.request.get(f"{demo.url}{TASKS}/segmentation/gold/").json()
    page.context.clear_cookies()
    sign_in(page, demo, "participant")
    page.goto(f"{demo.url}{TASKS}/segmentation/")

    page.set_input_files("[name=file]", samples / "segmentation-bad.json")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("segmentation-bad.json, line")

    good = (samples / "segmentation-good.json").read_text()
    page.evaluate(DROP, ["dropped.json", good])
    page.get_by_label("Description").fill("辞書を増やした")
    page.get_by_role("button", name="Upload", exact=True).click()
    expected = f"{line_f(json.loads(good), gold):.3f}"
    expect(page.locator(".headline strong")).to_have_text(expected)

    name = page.locator("h1").inner_text()
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_role("row", name=name)).to_contain_text(expected)
    expect(page.locator(".chart .bars").first).to_be_visible()


def test_the_table_switches_by_view_and_gold_policy(page, demo):
    page.goto(f"{demo.url}{TASKS}/classification/results/")
    page.get_by_label("View").select_option("stance")
    expect(page.get_by_role("columnheader", name="Disagree")).to_be_visible()
    page.wait_for_load_state()  # a script hears the choice
    page.get_by_label("Gold policy").select_option("N2")
    expect(page.locator(".signature")).to_contain_text("policy:N2")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "demo-formal-classification-stance-N2.csv"


@pytest.mark.parametrize(
    ("task", "shown"),
    [("segmentation", ".spans"), ("classification", "text=Confusion"), ("summarization", "mark")],
)
def test_a_run_is_explained_item_by_item(page, demo, task, shown):
    sign_in(page, demo, "organizer")
    page.set_viewport_size(PHONE)
    page.goto(f"{demo.url}{TASKS}/{task}/results/")
    page.get_by_role("link", name="KAEDE-02").click()
    expect(page.locator(".headline")).to_be_visible()
    page.get_by_role("link", name="Item by item").click()
    expect(page.locator(shown).first).to_be_visible()
    assert list(faults_of(page)) == []


def test_an_upload_after_the_session_has_ended_keeps_its_form(page, demo):
    sign_in(page, demo, "participant")
    page.goto(f"{demo.url}{TASKS}/segmentation/")
    page.set_input_files("[name=file]", demo.folder / "samples/demo/segmentation-bad.json")
    page.get_by_label("Description").fill("Typed with care")
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was sent")

    sign_in(page.context.new_page(), demo, "participant")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("segmentation-bad.json, line")
    expect(page.get_by_label("Description")).to_have_value("Typed with care")
