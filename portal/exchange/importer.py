"""Creates or updates a campaign from its file: all of it, or none. It deletes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.materials import set_documents, set_sheet
from portal.campaigns.models import Campaign, Feedback, Phase, Task
from portal.exchange.judgments import import_judgments
from portal.exchange.schema import BAD_VALUE, CampaignFile, TaskSection, read_campaign_file
from portal.exchange.sources import Match, Source, files_at, find
from portal.reports.standings import standings
from portal.runs.intake import enter_run, fingerprint
from portal.runs.rescoring import set_gold, set_options, set_subset
from portal.teams.membership import enrol_team
from portal.teams.viewer import Viewer
from tasks.names import team_and_number
from tasks.problems import Fault, Findings, Place, Refused, nearest
from tasks.reading.files import File
from tasks.reading.text import decode
from tasks.registry import task_type

UNNAMED_RUN = Fault(
    "unnamed-run",
    gettext_noop("This name does not end in TEAM-NN for a team of the campaign. Rename it."),
)
RUN_CHANGED = Fault(
    "run-changed",
    gettext_noop("The task has a run {run} with other files. Give this one the next free number."),
)
TYPE_CHANGED = Fault(
    "type-changed",
    gettext_noop("This task is of the type {type}, which cannot change. Use another slug."),
)
NO_SUBSET = Fault(
    "no-subset", gettext_noop("Feedback on a subset needs a file of its items. Add `subset`.")
)
UNKNOWN_MEASURE = Fault(
    "unknown-measure", gettext_noop("The task has no such measure. Did you mean {nearest}?")
)


@transaction.atomic
def import_campaign(file: File, source: Source, organizer: User | None = None) -> Campaign:
    """Scorings are queued. Changed gold is only proposed: see `accept_proposal`."""
    return _Importer(file, source, organizer).load(read_campaign_file(file))


class _Importer:
    def __init__(self, file: File, source: Source, organizer: User | None) -> None:
        self.place = Place(file.name)
        self.source = source
        self.organizer = organizer

    def load(self, spec: CampaignFile) -> Campaign:
        campaign = Campaign.objects.filter(slug=spec.slug).first() or Campaign(slug=spec.slug)
        self._save(campaign, "", spec.model_dump(include={"title", "description", "timezone"}))
        for milestone in spec.milestones:
            found = campaign.milestones.filter(title=milestone.title, date=milestone.date).first()
            new = campaign.milestones.model(campaign=campaign)
            self._save(found or new, "milestones", milestone.model_dump())
        for team in spec.teams:
            with self._validating(f"teams.{team.code}"):
                enrol_team(campaign, team.code, **team.model_dump(exclude={"code"}))
        for position, section in enumerate(spec.phases):
            phase = campaign.phases.filter(slug=section.slug).first()
            phase = phase or Phase(campaign=campaign, slug=section.slug)
            title = section.title or section.slug
            self._save(phase, section.slug, {"title": title, "position": position})
            for task_position, task in enumerate(section.tasks):
                self._load_task(phase, task, task_position)
        campaign.log(self.organizer, gettext_noop("Imported the campaign file"))
        return campaign

    def _load_task(self, phase: Phase, spec: TaskSection, position: int) -> None:
        task = phase.tasks.filter(slug=spec.slug).first()
        task = task or Task(phase=phase, slug=spec.slug, type=spec.type)
        if task.type != spec.type:
            raise Refused(TYPE_CHANGED(self.place.at(f"{task}.type"), type=task.type))
        with self._validating(str(task)):
            reader = task_type(spec.type)(spec.options)
        task.options = task.options or reader.options
        fields = {
            **spec.model_dump(include={"description", "feedback", "primary", "official_limit"}),
            **{f"quota_{name}": value for name, value in spec.quota},
            **{
                n: _aware(getattr(spec, n), phase.campaign) for n in ("opens", "closes", "releases")
            },
            "title": spec.title or reader.title,
            "official_rule": spec.official,
            "position": position,
        }
        self._save(task, str(task), fields)
        self._load_materials(task, spec)
        self._load_runs(task, find(self.source, spec.runs))
        for file in files_at(self.source, [spec.judgments] if spec.judgments else []):
            import_judgments(task, file, self.organizer)
        self._check_primary(task)

    def _load_materials(self, task: Task, spec: TaskSection) -> None:
        if spec.documents:
            set_documents(task, files_at(self.source, spec.documents))
        if spec.sheets:
            set_sheet(task, files_at(self.source, spec.sheets))
        if spec.gold:
            set_gold(task, files_at(self.source, spec.gold), self.organizer, spec.options)
        else:
            set_options(task, spec.options, self.organizer)
        if spec.subset:
            files = files_at(self.source, [spec.subset])
            lines = (line.strip() for file in files for line in decode(file).splitlines())
            set_subset(task, list(dict.fromkeys(filter(None, lines))), spec.subset)
        if task.feedback == Feedback.SUBSET and not task.subset:
            raise Refused(NO_SUBSET(self.place.at(f"{task}.feedback")))

    def _load_runs(self, task: Task, matches: list[Match]) -> None:
        teams = {team.code: team for team in task.campaign.teams.all()}
        findings = Findings()
        files_of_run: dict[tuple[str, int], list[File]] = {}
        for match in matches:
            if named := team_and_number(match.name, teams):
                files_of_run.setdefault(named, []).extend(match.files)
            else:
                findings.refuse(UNNAMED_RUN(Place(match.name)))
        for (code, number), files in sorted(files_of_run.items()):
            known = task.runs.filter(team=teams[code], number=number).first()
            try:
                if known is None:
                    enter_run(task, teams[code], self.organizer, files, number=number)
                elif known.fingerprint != fingerprint(files):
                    findings.refuse(RUN_CHANGED(Place(files[0].name), run=known.name))
            except Refused as refusal:
                findings.refuse(*refusal.problems)
        findings.raise_if_refused()

    def _check_primary(self, task: Task) -> None:
        if task.primary:
            organizers = Viewer.organizer(task.campaign)
            scheme = standings(organizers, task, basis=task.proposed_basis).scheme
            if scheme.measure(task.primary) is None:
                guess = nearest(task.primary, (measure.name for measure in scheme.measures))
                raise Refused(UNKNOWN_MEASURE(self.place.at(f"{task}.primary"), nearest=guess))

    def _save(self, record: models.Model, key: str, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            setattr(record, name, value)
        with self._validating(key):
            record.full_clean()
        record.save()

    @contextmanager
    def _validating(self, key: str) -> Iterator[None]:
        """Gives a refused value its place in the campaign file."""

        def place(field: str) -> Place:
            return self.place.at(f"{key}.{field.replace(NON_FIELD_ERRORS, '')}".strip("."))

        try:
            yield
        except ValidationError as error:
            reasons = ((f, " ".join(messages)) for f, messages in error.message_dict.items())
            raise Refused(*(BAD_VALUE(place(f), reason=why) for f, why in reasons)) from error
        except Refused as refusal:
            moved = (replace(p, place=place(p.place.field)) for p in refusal.problems)
            raise Refused(*moved) from refusal


def _aware(moment: datetime | None, campaign: Campaign) -> datetime | None:
    if moment is None or timezone.is_aware(moment):
        return moment
    return timezone.make_aware(moment, campaign.zone)
