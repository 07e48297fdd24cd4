"""A round's practice units and hidden checks in a campaign file."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext_noop

from portal.assessments.known_units import Responses, set_check, set_practice
from portal.assessments.models import Round
from portal.campaign_file.import_context import ImportContext
from portal.campaign_file.schema import PracticeSection, ResponseSection, RoundSection
from portal.runs.lookup import runs_by_name
from portal.runs.models import Run
from tasks.judging.files import name_key
from tasks.problems import Fault, Place, Refused, quoted

UNKNOWN_RUN = Fault(
    "unknown-run", gettext_noop("No run of the task is called {value}. Correct or remove it.")
)
NEEDS_RUN = Fault(
    "practice-needs-run",
    gettext_noop("In this round, the response must be copied from a run. Give the key run."),
)
TEXT_AND_RUN = Fault("text-and-run", gettext_noop("Either write a response or choose a run."))
TWO_RESPONSES = Fault(
    "two-responses", gettext_noop("Give this key if the round's form is pairwise, and only then.")
)
UNANSWERED = Fault("missing-key", gettext_noop("Answer each question of the form: {names}."))


def load_known_units(context: ImportContext, round: Round, spec: RoundSection, key: str) -> None:
    """Add them, or replace the answers of those that have the same item and response."""
    for number, practice in enumerate(spec.practice, start=1):
        with context.validating(f"{key}.practice[{number}]"):
            _load_practice(round, practice)
    for number, check in enumerate(spec.checks, start=1):
        with context.validating(f"{key}.checks[{number}]"):
            set_check(round, check.item, _responses(round, check), check.passes)


def known_unit_keys(round: Round, is_hidden: bool) -> Iterator[dict[str, Any]]:
    """Yield the sections of the round's checks, or of its practice units."""
    if _needs_run(round):  # the text alone is not the whole response
        return
    for known in round.known_units.filter(is_hidden=is_hidden).select_related("unit"):
        texts = (side.text for side in known.unit.sides)
        keys = {"item": known.unit.item} | dict(
            zip(("response", "other_response"), texts, strict=False)
        )
        if is_hidden:
            yield {**keys, "passes": known.grades}
        else:
            yield {**keys, "grades": known.grades, "explanation": known.explanation}


def _load_practice(round: Round, spec: PracticeSection) -> None:
    responses = _responses(round, spec)
    if not round.form.is_complete(spec.grades):
        raise Refused(UNANSWERED(Place(field="grades"), names=", ".join(round.form.names)))
    set_practice(round, spec.item, responses, spec.grades, spec.explanation)


def _responses(round: Round, spec: ResponseSection) -> Responses:
    if _needs_run(round) and not spec.run:
        raise Refused(NEEDS_RUN(Place(field="run")))
    if round.form.is_pairwise != bool(spec.other_response is not None or spec.other_run):
        raise Refused(TWO_RESPONSES(Place(field="other_response")))
    sides = [("run", spec.run, spec.response), ("other_run", spec.other_run, spec.other_response)]
    return [_response(round, *side) for side in sides[: 2 if round.form.is_pairwise else 1]]


def _response(round: Round, key: str, run: str, text: str | None) -> str | Run:
    if not run:
        return text or ""
    if text:
        raise Refused(TEXT_AND_RUN(Place(field=key)))
    runs = {name_key(name): each for name, each in runs_by_name(round.task).items()}
    if name_key(run) not in runs:
        raise Refused(UNKNOWN_RUN(Place(field=key), value=quoted(run)))
    return runs[name_key(run)]


def _needs_run(round: Round) -> bool:
    return round.makes_gold and not round.depth
