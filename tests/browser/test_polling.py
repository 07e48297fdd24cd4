from uuid import uuid4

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
