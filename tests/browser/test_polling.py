from uuid import uuid4

from playwright.sync_api import expect

POLL = """async (address) => {
    let isSent = false;
    document.addEventListener("htmx:beforeSend", () => (isSent = true));
    await htmx.ajax("GET", address);
    return isSent;
}"""


def test_a_page_that_is_slow_to_load_again_is_not_started_anew_by_the_next_poll(page, demo):
    home, finished_job = f"{demo.url}/", f"/jobs/{uuid4()}/"
    page.goto(home)
    page.route(home, lambda route: route.fulfill(status=204))  # the old page stays, as if waiting
    with page.expect_event("requestfailed", lambda request: request.url == home):
        assert page.evaluate(POLL, finished_job)
    assert not page.evaluate(POLL, finished_job)


def test_a_poll_says_that_the_session_has_ended(page, demo):
    page.goto(f"{demo.url}/")
    page.evaluate(POLL, "/campaigns/demo/organize/live/")
    expect(page.get_by_role("alert")).to_contain_text("You were signed out")
    expect(page.locator("[type=password]")).to_have_count(0)
