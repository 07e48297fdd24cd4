"""From an assessor's last key on a unit to the next unit, drawn: real PoliInfo summaries."""

import statistics
import tempfile
import time

from playwright.sync_api import Page

from tests.chromium import chromium, sign_in
from tests.live import Site
from tests.needs import SHARED

TASK = "/campaigns/poliinfo/phases/formal/tasks/summarization"
TARGET_MILLISECONDS = 100
UNITS = 400

# Resolves once the frame after the next unit's arrival has been drawn.
WATCH = """() => {
  window.drawn = new Promise((resolve) => {
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true });
    const unit = document.querySelector("[data-part=unit]");
    new MutationObserver((_, observer) => {
      if (!unit.querySelector(".passage")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
    }).observe(unit, { childList: true });
  });
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, chromium() as browser:
        site.run("campaign", "import", SHARED / "data" / "poliinfo" / "campaign.toml")
        _, password = site.add_user("organizer", "poliinfo", "organizer")
        site.start()
        page = browser.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        sign_in(page, site, "organizer", password)
        _open_a_round(page, site)
        shown = [_grade(page) for _ in range(UNITS)]
        page.wait_for_selector("[data-state=saved]")
        fetched = _fetch_times(page)
    print(f"The assessor's next unit (target: a median under {TARGET_MILLISECONDS} ms)")
    for name, times in {"key to next unit": shown, "one unit, not fetched ahead": fetched}.items():
        median, slowest = statistics.median(times), max(times)
        print(f"  {name:<28} median {median:.0f} ms, slowest {slowest:.0f} ms, {len(times)} units")


def _open_a_round(page: Page, site: Site) -> None:
    page.goto(f"{site.url}{TASK}/rounds/new/")
    page.get_by_label("organizer", exact=True).check()
    for button in ("Save the draft", "Open the round"):
        page.get_by_role("button", name=button).click()
    for link in ("Assess", "Start"):
        page.get_by_role("link", name=link, exact=True).click()
    page.wait_for_selector(".short-texts .passage")


def _grade(page: Page) -> float:
    page.keyboard.type("ab")
    page.evaluate(WATCH)
    page.keyboard.press("c")
    return float(page.evaluate("window.drawn"))


def _fetch_times(page: Page) -> list[float]:
    start = page.evaluate("JSON.parse(document.getElementById('screen-start').textContent)")
    times = []
    for entry in start["entries"][-100:]:
        started = time.perf_counter()
        assert page.request.get(f"{page.url}units/{entry['unit']}/").ok
        times.append(1000 * (time.perf_counter() - started))
    return times


if __name__ == "__main__":
    main()
