"""The runs of a task in a campaign file."""

from typing import Any

from django.utils.translation import gettext_noop

from portal.campaign_file.import_context import ImportContext
from portal.campaign_file.paths import find
from portal.campaign_file.schema import RunSection, TaskSection
from portal.campaigns.models import Task
from portal.runs.duplicates import repeats
from portal.runs.intake import enter_run
from portal.runs.models import Source
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import Found, clean_name, join_found
from tasks.reading.text import with_encoding
from tasks.run_names import run_name, team_and_number

UNNAMED_RUN = Fault(
    "unnamed-run",
    gettext_noop("This name does not end in TEAM-NN for a team of the campaign. Rename it."),
)
RUN_CHANGED = Fault(
    "run-changed",
    gettext_noop("The task has a run {run} with other files. Give this one the next free number."),
)
UNKNOWN_RUN = Fault(
    "unknown-run",
    gettext_noop("No path in `runs` leads to the run {run}. Add it, or remove its facts."),
)


def load_runs(context: ImportContext, task: Task, spec: TaskSection) -> None:
    teams = {team.code: team for team in context.campaign.teams.all()}
    facts = {run.name: run for run in spec.run_facts}
    findings = Findings()
    paths_of_run: dict[tuple[str, int], list[Found]] = {}
    for found in find(context.source, spec.runs):
        if named := team_and_number(name := clean_name(found.path.name), teams):
            paths_of_run.setdefault(named, []).append(found)
        else:
            findings.refuse(UNNAMED_RUN(Place(name)))
    for (code, number), paths in sorted(paths_of_run.items()):
        known = task.runs.filter(team=teams[code], number=number).first()
        fields = _run_fields(context, facts.pop(run_name(code, number), None))
        files = with_encoding(join_found(paths), fields.pop("encoding", "") or spec.encoding)
        try:
            if known is None:
                enter_run(task, teams[code], context.organizer, files, number=number, **fields)
            elif not repeats(files, known):
                findings.refuse(RUN_CHANGED(Place(known.name), run=known.name))
        except Refused as refusal:
            findings.refuse(*refusal.problems)
    findings.refuse(*(UNKNOWN_RUN(context.place.at(f"{task}.run_facts"), run=run) for run in facts))
    findings.raise_if_refused()


def _run_fields(context: ImportContext, facts: RunSection | None) -> dict[str, Any]:
    if facts is None:
        return {}
    source = Source.BASELINE if facts.baseline else Source.ORGANIZER
    return {**context.in_zone(facts.given("name", "baseline")), "source": source}
