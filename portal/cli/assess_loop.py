"""The loop behind `formalrun assess`: fetch a unit's prompt, ask the model, and send its reply."""

import threading
from collections import Counter, deque
from itertools import count

from portal.cli.assess_journal import Journal
from portal.cli.chat_endpoint import Busy, ChatEndpoint
from portal.cli.client import Client
from portal.cli.common import Json, as_problem, printable, say, show
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Refused

KEEPS_FAILING = Fault(
    "endpoint-keeps-failing",
    gettext_noop(
        "The endpoint gave no reply for {count} units in a row, so the command has stopped. "
        "Fix the cause, and start it again with --retry-failures."
    ),
)

MOST_ERRORS_IN_A_ROW = 5
FAILURES_SHOWN = 10
PROGRESS_SECONDS = 10
UNANSWERED = {"is_interrupted": True}  # what the journal says while a request is under way


class Assessment:
    def __init__(self, site: Client, setup: Json, with_failed: bool, limit: int | None) -> None:
        """`setup` has the endpoint's `model`, and the `parameters` of each request."""
        self._site, self._setup, self._with_failed, self._limit = site, setup, with_failed, limit
        self._plan = self._fetch_plan()
        self._stop, self._lock = threading.Event(), threading.Lock()
        self._outcomes, self._errors_in_a_row = Counter[str](), 0
        self._stopped_by: Exception | None = None

    def show_plan(self) -> None:
        """Print the first prompt and the number of requests. No model is asked."""
        with Journal(self._plan["journal"]) as journal:
            kept = journal.replies()
        asked = {unit for unit in kept if not (self._with_failed and kept[unit] == UNANSWERED)}
        units = [unit for unit in self._plan["to_ask"] if unit not in asked][: self._limit]
        for message in self._site.get(f"assess/units/{units[0]}/")["messages"] if units else ():
            show(printable(f"--- {message['role']} ---\n{message['content']}\n"))
        self._introduce()
        show(f"Requests to send: {len(units)}. This dry run sent none.")

    def run(self, endpoint: ChatEndpoint, parallel: int) -> int:
        """Ask about the units that are left, and return the exit status."""
        with Journal(self._plan["journal"]) as journal:
            if kept := journal.replies():
                say(f"Sending the site what the last command left: {len(kept)}.")
                for unit, reply in kept.items():
                    self._deliver(journal, unit, reply)
                self._plan = self._fetch_plan()
            self._introduce()
            self._ask_all(endpoint, journal, parallel)
        if self._stopped_by:
            say(f"Stopped. {self._summary()} Start the command again to go on.")
            raise self._stopped_by
        progress = self._fetch_plan()["progress"]
        in_all = "In all, {graded} of {units} units have grades, and {failed} failed."
        show(f"{self._summary()} {in_all.format(**progress)}")
        if progress["failed"]:
            say("The round's page Models shows the failures. --retry-failures asks again.")
        return int(bool(self._outcomes["failed"] and not progress["graded"]))

    def _fetch_plan(self) -> Json:
        body = self._setup | {"with_failed": self._with_failed}
        plan = self._site.post("assess/", body, repeatable=True)
        self._prompt = plan["prompt"]
        return plan

    def _introduce(self) -> None:
        plan = self._plan
        say(printable(f"{plan['name']} in “{plan['round']}”, with the prompt {self._prompt[:8]}."))
        if plan["without_text"]:
            say(f"Left out, since the site lacks the document's text: {plan['without_text']}.")

    def _summary(self) -> str:
        return f"Graded: {self._outcomes['graded']}. Failed: {self._outcomes['failed']}."

    def _ask_all(self, endpoint: ChatEndpoint, journal: Journal, parallel: int) -> None:
        units = deque(self._plan["to_ask"][: self._limit])
        total, ends = len(units), [threading.Event() for _ in range(min(parallel, len(units)))]

        def work(end: threading.Event) -> None:
            try:
                while unit := self._next(units):
                    self._assess(endpoint, journal, unit)
            except Exception as error:  # `run` raises it, once the other threads have ended
                self._stopped_by = self._stopped_by or error
                self._stop.set()
            finally:
                end.set()

        try:
            for end in ends:  # daemons, so that a second Ctrl-C need not wait for them
                threading.Thread(target=work, args=[end], daemon=True).start()
            for end in ends:
                while not end.wait(PROGRESS_SECONDS):
                    say(f"{self._summary()} Not asked yet: {len(units)} of {total}.")
        except KeyboardInterrupt:
            self._stop.set()
            say("Waiting for the replies that are under way. Another Ctrl-C gives them up.")
            for end in ends:
                end.wait()
            say(f"Stopped. {self._summary()} Start the command again to go on.")
            raise

    def _next(self, units: deque[str]) -> str | None:
        with self._lock:
            return units.popleft() if units and not self._stop.is_set() else None

    def _assess(self, endpoint: ChatEndpoint, journal: Journal, unit: str) -> None:
        found = self._site.get(f"assess/units/{unit}/")
        request = {"model": self._setup["model"], "messages": found["messages"]}
        for tries in count():
            if found["is_graded"] or not endpoint.wait(self._stop):
                return
            journal.put(unit, UNANSWERED)
            try:
                reply = endpoint.ask(self._setup["parameters"] | request, tries)
                break
            except Busy:
                journal.remove(unit)
            except Refused:
                journal.remove(unit)
                raise
        journal.put(unit, reply)
        self._deliver(journal, unit, reply)
        with self._lock:
            self._errors_in_a_row = self._errors_in_a_row + 1 if "error" in reply else 0
            if self._errors_in_a_row >= MOST_ERRORS_IN_A_ROW:
                raise Refused(KEEPS_FAILING(count=MOST_ERRORS_IN_A_ROW))

    def _deliver(self, journal: Journal, unit: str, reply: Json) -> None:
        """Send the site a reply. It stays in the journal until the site has it."""
        body = self._setup | reply | {"prompt": self._prompt}
        try:
            failure = self._site.post(f"assess/units/{unit}/reply/", body, True)["failure"]
        except Refused as refusal:
            if refusal.problems[0].code != "no-unit":  # or it would stop every later command
                raise
            journal.remove(unit)
            return
        journal.remove(unit)
        with self._lock:
            self._outcomes["failed" if failure else "graded"] += 1
            if failure and failure["code"] == "other-model":
                raise Refused(as_problem(failure))
            if failure and self._outcomes["failed"] <= FAILURES_SHOWN:
                say(printable(f"Failed: {as_problem(failure)}"))
