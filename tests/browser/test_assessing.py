import csv
import io

import pytest
from playwright.sync_api import expect

from tests.chromium import sign_in

TASK = "/campaigns/demo/phases/formal/tasks/summarization"


@pytest.fixture
def organizer(browser, demo):
    """An organizer's page on a new draft of a pilot round, which the assessor alone judges."""
    with browser.new_context() as context:
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        sign_in(page, demo, "organizer")
        page.goto(f"{demo.url}{TASK}/rounds/new/")
        page.get_by_label("Count this round in the results").uncheck()
        page.get_by_role("button", name="Save the draft").click()
        page.wait_for_url(lambda url: "/new/" not in url)
        yield page


def start(page, organizer, demo):
    organizer.get_by_role("link", name="Progress").click()
    organizer.get_by_role("button", name="Open the round").click()
    expect(organizer.get_by_text("The round is open.")).to_be_visible()
    sign_in(page, demo, "assessor")
    page.goto(f"{demo.url}/campaigns/demo/assess/{organizer.url.split('/')[-2]}/")
    page.wait_for_load_state("networkidle")


def candidate(page):
    expect(page.locator("fieldset").first).to_have_js_property("disabled", False)
    return page.locator(".short-texts .passage").last.text_content()


def stored(organizer, page):
    """Each judged summary's grades and comment, as the server has them once all is saved."""
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    text = organizer.request.get(f"{organizer.url}judgments.csv").text()
    header, *rows = csv.reader(io.StringIO(text))
    status, response = header.index("status"), header.index("response")
    return {row[response]: "".join(row[3:status]) for row in rows if row[3]}


def press_through_ime(page, codes):
    """As a browser reports keys while a Japanese input method is on."""
    session = page.context.new_cdp_session(page)
    for code in codes:
        key = {"key": "Process", "code": f"Key{code}", "windowsVirtualKeyCode": 229}
        session.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **key})


def test_grading_by_keyboard_loses_its_connection_and_no_grade(page, organizer, demo):
    start(page, organizer, demo)
    given = {}

    def grade(codes, press=lambda page, codes: page.keyboard.type(codes.lower())):
        given[candidate(page)] = codes
        press(page, codes)

    grade("ABC")
    grade("XAB", press_through_ime)
    skipped = candidate(page)
    page.keyboard.press("ArrowRight")
    assert stored(organizer, page) == given

    page.context.set_offline(True)
    grade("CCC")
    expect(page.get_by_text("No connection.")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    grade("BBB")
    commented = candidate(page)
    page.keyboard.press(".")
    page.keyboard.type("a bit cut")
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    page.keyboard.press("Backspace")
    grade("AAB")
    given[commented] += "a bit cut"
    page.context.set_offline(False)
    assert stored(organizer, page) == given
    expect(page.get_by_text("No connection.")).to_be_hidden()

    # The page is reloaded while the server takes no grade.
    page.route("**/grades/", lambda route: route.fulfill(status=502))
    page.on("dialog", lambda dialog: dialog.accept())
    grade("CAC")
    waiting = candidate(page)
    page.reload()
    assert candidate(page) == waiting
    expect(page.get_by_text("No connection.")).to_be_visible()
    page.unroute("**/grades/")
    assert stored(organizer, page) == given
    assert len(given) == 5
    assert skipped not in given
    expect(page.locator("[data-part=done]")).to_contain_text("5 / ")


def test_a_second_tab_undoes_nothing_without_asking(page, organizer, demo):
    start(page, organizer, demo)
    other = page.context.new_page()
    other.goto(page.url)
    given = {}
    for _ in range(3):
        given[candidate(page)] = "ABC"
        page.keyboard.type("abc")
    assert stored(organizer, page) == given

    given[candidate(other)] += "odd"
    other.keyboard.type(".odd")
    other.keyboard.press("Escape")
    expect(other.get_by_role("button", name="C Poor")).to_have_attribute("aria-pressed", "true")
    assert stored(organizer, other) == given

    other.keyboard.press("ArrowRight")
    for answer, codes in {"Keep what is saved": "ABC", "Save what I gave here": "CBA"}.items():
        unit = candidate(other)
        other.keyboard.type("cba", delay=50)
        expect(other.locator("[data-part=conflict-unsaved]")).to_have_text("C B A")
        expect(other.get_by_text("Not saved", exact=True)).to_be_visible()
        assert stored(organizer, page) == given
        other.get_by_role("button", name=answer).click()
        given[unit] = codes
        assert stored(organizer, other) == given


def test_waiting_grades_get_through_to_a_slow_server(page, organizer, demo):
    start(page, organizer, demo)
    unit = candidate(page)
    page.evaluate("""() => {
        const { outbox, entries, now } = JSON.parse(document.getElementById("screen-start").text);
        for (let at = now - 60; at < now; at++) {
            const grades = { content: "A", formed: "B", total: "C" };
            const change = { unit: entries[0].unit, grades, comment: `${now - at}`, at };
            localStorage.setItem(`${outbox}:${at}:${change.unit}`, JSON.stringify(change));
        }
    }""")
    # This server needs a second for each change, and the waiting is left out.
    page.add_init_script("""{
        const [timeout, send] = [AbortSignal.timeout.bind(AbortSignal), fetch];
        AbortSignal.timeout = (ms) => Object.assign(timeout(ms), { ms });
        window.fetch = async (url, options) => {
            if (1000 * JSON.parse(options.body ?? "{}").changes?.length > options.signal.ms) {
                Object.defineProperty(options.signal, "aborted", { value: true });
                throw new DOMException("", "TimeoutError");
            }
            return send(url, options);
        };
    }""")
    page.reload()
    expect(page.get_by_text("The server is slow.")).to_be_visible()
    assert stored(organizer, page) == {unit: "ABC1"}


def test_a_phone_grades_by_touch_and_a_long_scale_is_typed(page, organizer, demo):
    organizer.get_by_role("link", name="Form", exact=True).click()
    for name, value in {"label": "Worth", "name": "worth", "grades": "0..100"}.items():
        organizer.fill(f"[name=form-3-{name}]", value)
    organizer.get_by_role("button", name="Save", exact=True).click()
    expect(organizer.get_by_text("The form is saved.")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    start(page, organizer, demo)

    first = candidate(page)
    for label in ("A Covers it", "B Awkward", "C Poor"):
        expect(page.get_by_role("button", name=label)).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name=label).click()
    page.get_by_label("Worth").fill("７５")
    page.get_by_label("Worth").press("Enter")
    second = candidate(page)
    page.keyboard.type("ccc400\n40\n")
    assert stored(organizer, page) == {first: "ABC75", second: "CCC40"}
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_demo_has_a_half_finished_round(page, demo):
    sign_in(page, demo, "assessor")
    page.goto(f"{demo.url}/campaigns/demo/")
    page.get_by_role("link", name="Assess", exact=True).click()
    page.get_by_role("link", name="Resume").first.click()
    assert candidate(page)
    assert page.locator("progress").evaluate("bar => bar.position") == pytest.approx(0.5, abs=0.1)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("grade the candidate three times")
