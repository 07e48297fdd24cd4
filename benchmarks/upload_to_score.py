"""From the click on Upload to the score on the page: real PoliInfo runs, the embedded default."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from tests.chromium import chromium, sign_in
from tests.live import Site
from tests.needs import SHARED

DATA = SHARED / "data" / "poliinfo"
TARGET_SECONDS = 1.0
ROUNDS = 2


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site, chromium() as browser:
        site.run("campaign", "import", DATA / "campaign.toml")
        site.start()
        times: dict[str, list[float]] = {
            "segmentation": [],
            "summarization": [],
            "classification": [],
        }
        for number in range(ROUNDS):  # a new team each time, since the same files make no new run
            _, password = site.add_user(f"user{number}", "poliinfo", "participant", f"T{number}")
            page = browser.new_page()
            sign_in(page, site, f"user{number}", password)
            for task, seconds in times.items():
                url = f"{site.url}/campaigns/poliinfo/phases/formal/tasks/{task}/"
                seconds += [
                    _upload(page, url, run) for run in sorted((DATA / task / "runs").iterdir())
                ]
    print(f"Upload to visible score (target: a median under {TARGET_SECONDS:g} s)")
    for task, seconds in {**times, "all": [s for own in times.values() for s in own]}.items():
        median, slowest = statistics.median(seconds), max(seconds)
        print(
            f"  {task:<15} median {median:.2f} s, slowest {slowest:.2f} s, {len(seconds)} uploads"
        )


def _upload(page: Page, url: str, run: Path) -> float:
    page.goto(url)
    page.set_input_files("[name=file]", sorted(run.iterdir()) if run.is_dir() else run)
    time.sleep(2)  # the previous run's other gold policies
    started = time.perf_counter()
    page.get_by_role("button", name="Upload", exact=True).click()
    page.wait_for_url("**/runs/*/", wait_until="commit")
    page.wait_for_function("() => document.querySelector('.headline')")
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
