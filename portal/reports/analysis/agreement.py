"""Agreement in a round of judging, and among the annotators of a task's gold."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import median

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from portal.assessments.counting import counted_judgments
from portal.assessments.models import Round
from portal.assessments.remembering import remembered
from portal.campaigns.models import Task
from tasks.analysis.agreement import AgreementReport
from tasks.analysis.judgments import ratings_of
from tasks.annotations import Annotated, Annotations
from tasks.judging import Grades
from tasks.tables.model import Table


def round_agreement(round: Round) -> Mapping[str, Table]:
    """The tables of an `AgreementReport`."""
    return remembered([round], ("agreement", get_language()), lambda: _report(round).tables())


def _report(round: Round) -> AgreementReport:
    annotations, pace = _annotations_and_pace(round)
    return AgreementReport(annotations, _("Assessor"), pace)


def _annotations_and_pace(round: Round) -> tuple[Annotations, dict[str, float]]:
    """Apart from the report, so that the judgments are let go before its figures are worked out."""
    units: dict[int, dict[str, Grades]] = defaultdict(dict)
    times = defaultdict(list)
    for judgment in counted_judgments(round, adjudicated=False):
        units[judgment.unit][judgment.assessor] = judgment.grades
        if judgment.seconds is not None:
            times[judgment.assessor].append(judgment.seconds)
    note = _(
        "These are the grades before adjudication, and a unit that several runs share counts once. "
        "Practice units and assessors who were left out do not count."
    )
    annotations = Annotations(ratings_of(round.form, list(units.values())), note)
    return annotations, {assessor: median(seconds) for assessor, seconds in times.items()}


def has_annotated_gold(task: Task) -> bool:
    return task.basis is not None and isinstance(task.basis.task_type(), Annotated)


def gold_agreement(task: Task) -> Mapping[str, Table]:
    if task.basis and isinstance(reader := task.basis.task_type(), Annotated):
        annotations = reader.annotations(task.basis.gold.files.unpacked())
        return AgreementReport(annotations, _("Annotator")).tables()
    return {}
