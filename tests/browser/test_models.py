"""Adding a model to a round, and importing another's grades, on a phone."""

from playwright.sync_api import expect

from tasks.reading.archives import pack
from tasks.reading.files import File, read_paths
from tests.browser.actions import chosen, follow, press
from tests.browser.usability import PHONE, faults_of
from tests.chromium import sign_in
from tests.needs import ROOT
from tests.portal.translated import FOLDER, WITHOUT_ROUNDS


def test_a_model_is_added_and_its_agreement_is_shown(page, demo):
    page.set_viewport_size(PHONE)
    sign_in(page, demo, "organizer")
    toml = File("campaign.toml", WITHOUT_ROUNDS.encode())
    archive = pack([toml, *(file for file in read_paths([FOLDER]) if file.name != toml.name)])
    page.goto(f"{demo.url}/new-campaign/")
    page.get_by_label("Title").fill("Models")
    page.get_by_label("Short name").fill("models")
    page.get_by_label("Everything in a zip").check()
    page.locator("[name=archive]").set_input_files(chosen("models.zip", archive))
    press(page, "Create the campaign")
    expect(page.get_by_text("This campaign is a draft")).to_be_visible()
    page.goto(f"{demo.url}/campaigns/models/phases/formal/tasks/translation/rounds/")
    follow(page, "Judgments from the campaign file")
    follow(page, "Models")

    page.get_by_label("Short name").last.fill("imported")
    page.get_by_label("File").set_input_files(ROOT / "examples/model-assessor/model-grades.csv")
    press(page, "Import")
    expect(page.get_by_role("heading", name="Agreement of models with people")).to_be_visible()
    assert not list(faults_of(page))
    page.get_by_label("Short name").first.fill("asked")
    press(page, "Add the model")
    expect(page.get_by_label("New token")).to_be_visible()
    assert not list(faults_of(page))
    press(page, "Revoke the token")
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
