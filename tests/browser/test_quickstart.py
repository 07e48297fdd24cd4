"""From a gold file to a team's ranks and to the paper's kit, in Chromium, with real workers."""

import csv
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tasks.reading.archives import pack
from tasks.reading.files import File
from tests.browser.actions import chosen, follow, press
from tests.chromium import sign_in
from tests.live import wait_for

# Made up. In every language, the first sentence shows joy, the second fear and the third both.
SENTENCES = {
    "deu": ("Wie schön das ist", "Mir ist bang", "Schön und schaurig"),
    "eng": ("What a treat", "I am scared", "A thrilling ride"),
    "jpn": ("うれしい", "こわい", "こわいけど楽しい"),
}
GOLD = "id,text,joy,fear\n01,{},1,0\n02,{},0,1\n03,{},1,1\n"
RUN = [
    File("pred_eng.csv", b"id,joy,fear\n03,1,1\n02,0,1\n01,1,0\n"),
    File("pred_jpn.csv", b"id,joy,fear\n01,1,0\n02,0,0\n03,1,1\n"),  # F is 1 for joy, 2/3 for fear
]
SCORES, DIFFERENCES = "main-extraction-scores", "main-extraction-f-differences"


def test_a_team_that_enters_two_of_three_languages_is_ranked_in_both(page, demo):
    campaign = f"{demo.url}/campaigns/demo-emotions"
    sign_in(page, demo, "organizer")
    page.goto(f"{campaign}/organize/")
    page.get_by_role("link", name="Task from a gold file").click()
    gold = [chosen(f"gold_{part}.csv", GOLD.format(*s).encode()) for part, s in SENTENCES.items()]
    page.set_input_files("[name=file]", gold)
    page.get_by_role("button", name="Read the gold").click()

    expect(page.get_by_role("link", name="Classification (proposed)")).to_be_visible()
    expect(page.locator("[name=option-label]")).to_have_value("joy, fear")
    expect(page.locator(".notes")).to_contain_text("Parts: deu (3), eng (3), jpn (3).")
    page.fill("[name=slug]", "feelings")
    page.select_option("[name=feedback]", "live")
    page.get_by_role("button", name="Open the task").click()
    expect(page.get_by_role("link", name="sample run")).to_be_visible()

    page.context.clear_cookies()
    sign_in(page, demo, "participant")
    page.goto(f"{campaign}/phases/evaluation/tasks/feelings/")
    page.set_input_files("[name=file]", chosen("run.zip", pack(RUN)))
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("heading", name="Macro F1 by part")).to_be_visible()

    page.get_by_role("link", name="Results").click()
    overview = page.url
    expect(page.locator("tbody td")).to_have_text(["AOBA", "2", "–", "1.000", "0.833"])
    for part, value in (("eng", "1.000"), ("jpn", "0.833")):
        page.goto(overview)
        page.get_by_role("navigation", name="Each part's ranking").get_by_text(part).click()
        expect(page.locator("tbody tr")).to_contain_text(f"1AOBA-01AOBA{value}")


def table_in(kit, key):
    """Return the rows by the run's label."""
    lines = kit.read(f"tables/{key}.csv").decode("utf-8-sig").splitlines()
    return {row["Run"].partition("(")[2].rstrip(")"): row for row in csv.DictReader(lines)}


def test_from_wnuts_gold_to_a_kit_with_its_real_runs_and_no_option_typed(page, demo, shared_data):
    wnut = shared_data.parent / "cases/campaigns/wnut17"
    # By conlleval's rule. The campaign published 41.86 for uh_ritual.
    official = {"uh_ritual": 0.4186, "spinningbytes": 0.4078, "arcada": 0.3998, "mic-cis": 0.3706}
    sign_in(page, demo, "organizer")
    follow(page, "New campaign")
    page.fill("[name=title]", "WNUT 2017")
    page.fill("[name=slug]", "wnut17")
    page.get_by_label("An empty campaign").check()
    press(page, "Create the campaign")

    follow(page, "Organize", "Task from a gold file")
    page.set_input_files("[name=file]", wnut / "emerging.test.annotated")
    press(page, "Read the gold")
    expect(page.get_by_role("link", name="(proposed)")).to_contain_text("Extraction")
    expect(page.locator("#scores .alert-success")).to_be_visible()
    page.get_by_label("A known run").set_input_files(wnut / "submissions/uh_ritual")
    press(page, "Score this run")
    expect(page.locator("#scores tbody tr").first.locator(".number")).to_have_text(
        ["1.0000", "0.4186"]
    )
    press(page, "Open the task")
    expect(page.get_by_role("link", name="sample run")).to_be_visible()
    results = f"{page.url}results/"

    follow(page, "Enter a folder of runs")
    page.set_input_files("[name=file]", sorted((wnut / "submissions").iterdir()))
    press(page, "Check the runs")
    press(page, "Enter the runs")
    expect(page.locator(".alert-success")).to_be_visible()
    wait_for(lambda: page.goto(results) and page.locator("td.name").count() >= 4, "the scores")

    page.goto(f"{demo.url}/campaigns/wnut17/organize/paper/")
    others = page.locator(f"[name=included]:not([value={SCORES}], [value={DIFFERENCES}])")
    others.evaluate_all("boxes => boxes.forEach(box => box.checked = false)")  # figures are slow
    press(page, "Build the kit")
    with page.expect_download() as download:
        follow(page, "Download the kit")
    kit = ZipFile(download.value.path())
    scores = {run: float(row["F1"]) for run, row in table_in(kit, SCORES).items()}
    assert scores == pytest.approx(official, abs=5e-4)

    tested = table_in(kit, DIFFERENCES)
    below = {run: official[run] - official["uh_ritual"] for run in list(official)[1:]}
    assert {run: float(tested[run]["Difference"]) for run in tested} == pytest.approx(
        below, abs=6e-4
    )
    assert float(tested["mic-cis"]["p"]) < 0.05 < float(tested["spinningbytes"]["p"])
    assert DIFFERENCES in kit.read("overview.tex").decode()
