import pytest
from playwright.sync_api import expect

from tests.chromium import chromium, find_chromium
from tests.live import PATIENCE, Site
from tests.needs import lacking

expect.set_options(timeout=PATIENCE * 500)


@pytest.fixture(scope="module")
def browser():
    # Not for the session: while Playwright's event loop runs, Django refuses to use its database.
    if not find_chromium():
        lacking("Chromium")
    with chromium() as running:
        running.violations = []
        new_context = running.new_context

        def note(message):
            if "Content Security Policy" in message.text:
                running.violations.append(f"{message.location['url']}: {message.text}")

        def watched_context(**options):
            context = new_context(**options)
            context.on("console", note)
            return context

        running.new_context = watched_context
        yield running


@pytest.fixture(autouse=True)
def _policy_is_kept(browser):
    """Fails the test if any page breaks the content security policy."""
    yield
    violations, browser.violations = browser.violations, []
    assert violations == []


@pytest.fixture
def page(browser):
    """Fails the test if a script on any page does."""
    errors = []
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.set_default_timeout(PATIENCE * 500)
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """The demo site, shared by all browser tests."""
    with Site(tmp_path_factory.mktemp("demo")) as site:
        yield site.start("--demo")
