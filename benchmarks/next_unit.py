"""From an assessor's last key on a unit to the next unit, drawn, on real campaigns."""

import statistics
import tempfile
import time

from playwright.sync_api import Page

from tests.chromium import chromium, sign_in
from tests.live import Site
from tests.needs import SHARED

# Each campaign's folder and task, and the keys that judge one unit.
CAMPAIGNS = {
    "poliinfo": ("data/poliinfo", "summarization", ["a", "b", "c"]),
    "mqm-ted": ("cases/judging/mqm-ted", "translation", ["Space", "2", "Enter", "Enter"]),
}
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
    print(f"The assessor's next unit (target: a median under {TARGET_MILLISECONDS} ms)")
    for slug, (source, task, keys) in CAMPAIGNS.items():
        print(f"  {slug}")
        _measure(slug, source, task, keys)


def _measure(slug: str, source: str, task: str, keys: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, chromium() as browser:
        site.run("campaign", "import", SHARED / source / "campaign.toml")
        _, password = site.add_user("organizer", slug, "organizer")
        site.start()
        page = browser.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        sign_in(page, site, "organizer", password)
        _open_a_round(page, f"{site.url}/campaigns/{slug}/phases/formal/tasks/{task}")
        shown = [_grade(page, keys) for _ in range(UNITS)]
        page.wait_for_selector("[data-state=saved]")
        fetched = _fetch_times(page)
    for name, times in {"key to next unit": shown, "one unit, not fetched ahead": fetched}.items():
        median, slowest = statistics.median(times), max(times)
        print(f"    {name:<28} median {median:.0f} ms, slowest {slowest:.0f} ms, n = {len(times)}")


def _open_a_round(page: Page, task_url: str) -> None:
    page.goto(f"{task_url}/rounds/new/")
    page.get_by_label("organizer", exact=True).check()
    for button in ("Save the draft", "Open the round"):
        page.get_by_role("button", name=button).click()
    for link in ("Assess", "Start"):
        page.get_by_role("link", name=link, exact=True).click()
    page.wait_for_selector(".short-texts .passage")


def _grade(page: Page, keys: list[str]) -> float:
    for key in keys[:-1]:
        page.keyboard.press(key)
    page.evaluate(WATCH)
    page.keyboard.press(keys[-1])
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
