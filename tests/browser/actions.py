from playwright.sync_api import expect


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).first.click()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def chosen(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def create_campaign(page, site, slug, archive):
    """Make a draft campaign from the bytes of a zip."""
    page.goto(f"{site.url}/new-campaign/")
    page.get_by_label("Title").fill(slug.title())
    page.get_by_label("Short name").fill(slug)
    page.get_by_label("Everything in a zip").check()
    page.locator("[name=archive]").set_input_files(chosen(f"{slug}.zip", archive))
    press(page, "Create the campaign")
    expect(page.get_by_text("This campaign is a draft")).to_be_visible()


def open_for_organizer(page):
    """Open the round that is shown, with the organizer as its assessor. Returns its address."""
    page.get_by_role("navigation", name="Round").get_by_role("link", name="Settings").click()
    page.get_by_label("organizer", exact=True).check()
    press(page, "Save")
    press(page, "Open the round")
    expect(page.get_by_text("The round is open.")).to_be_visible()
    return page.url
