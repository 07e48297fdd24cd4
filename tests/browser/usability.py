"""What every page owes to a phone and to a screen reader."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 800}
# Sifted in the page: bringing axe's whole report to Python takes longer than making it.
SERIOUS_FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((fault) => ["serious", "critical"].includes(fault.impact))
    .map((fault) => `${fault.id} at ${fault.nodes[0].html}`)"""
# A button that scrolls from under the pointer fades back, through colours of no contrast.
NO_FADING = """() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { transition: none !important }");
    document.adoptedStyleSheets = [sheet];
}"""


def faults_of(page):
    page.wait_for_load_state()
    if page.locator("#reference").count():
        expect(page.locator(".opblock").first).to_be_visible()
    for chart in page.locator(".chart").all():
        expect(chart.locator(".main-svg").first).to_be_attached()
    if (width := page.evaluate("document.documentElement.scrollWidth")) > page.viewport_size[
        "width"
    ]:
        yield f"is {width} pixels wide"
    page.evaluate(NO_FADING)
    page.evaluate(AXE_SCRIPT)
    yield from page.evaluate(SERIOUS_FAULTS)
