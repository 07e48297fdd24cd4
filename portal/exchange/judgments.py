"""The `judgments` line of a campaign file."""

from django.db import transaction
from django.utils.translation import gettext as _

from portal.accounts.models import User
from portal.assessments.importing import apply_plan, plan_lines
from portal.assessments.pooling import pool
from portal.assessments.rounds import NOT_JUDGED, close_round, create_round
from portal.campaigns.models import Task
from tasks.judging_files import name_key, read_judgments
from tasks.problems import Findings, Place, Refused
from tasks.reading.files import File


@transaction.atomic
def import_judgments(task: Task, file: File, organizer: User | None) -> None:
    """They make one closed round of the runs that the file names. A repeat updates that round."""
    if task.task_type().judging() is None:
        raise Refused(NOT_JUDGED(Place(file.name)))
    known = task.rounds.filter(from_campaign_file=True).first()
    title = _("Judgments from the campaign file")
    round = known or create_round(task, [], [], organizer, title=title, from_campaign_file=True)

    findings = Findings()
    lines = read_judgments(file, round.form, findings)
    named = {name_key(line.run) for line in lines}
    runs = task.runs.exclude(rounds=round).select_related("team")
    pool(round, (run for run in runs if name_key(run.name) in named))
    apply_plan(plan_lines(round, lines, findings, is_campaign_file=True), organizer)
    if known is None:
        close_round(round, organizer)
