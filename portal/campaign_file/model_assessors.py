"""A round's models in a campaign file, and the models whose grades the task's gold has."""

from collections.abc import Sequence

from django.utils.translation import gettext_noop

from portal.assessments.model_assessors import add_model, set_fills_gold
from portal.assessments.model_files import import_model
from portal.assessments.models import Round
from portal.assessments.rounds import NO_POOL
from portal.campaign_file.import_context import ImportContext
from portal.campaign_file.paths import files_at
from portal.campaign_file.schema import ModelSection, TaskSection
from portal.campaigns.models import Task
from tasks.judging.model_scores import ModelLabel
from tasks.judging.pools import Pooling
from tasks.problems import Fault, Place, Refused
from tasks.reading.archives import pack
from tasks.reading.files import Encoding, File
from tasks.reading.text import decode

NEEDS_KEY = Fault("missing-key", gettext_noop("This needs the key {key}. Add it, or remove this."))


def load_models(
    context: ImportContext,
    round: Round,
    sections: Sequence[ModelSection],
    key: str,
    encoding: Encoding,
) -> None:
    for number, spec in enumerate(sections, start=1):
        with context.validating(f"{key}.models[{number}]"):
            if given := [name for name in ("model", "prompt") if getattr(spec, name)]:
                _require(spec.judgments, given[0], "judgments")
            model = add_model(round, spec.name, context.organizer, bool(spec.judgments))
        if spec.judgments:
            files = files_at(context.source, [spec.judgments], encoding)
            file = files[0] if len(files) == 1 else File(f"{spec.name}.zip", pack(files))
            prompts = files_at(context.source, [spec.prompt] if spec.prompt else [], encoding)
            about = spec.model, "\n".join(map(decode, prompts))
            model, warnings = import_model(round, spec.name, file, context.organizer, *about)
            context.warn(round.task, *warnings)
        if "fills_gold" in spec.model_fields_set:
            with context.validating(f"{key}.models[{number}]"):
                set_fills_gold(model, spec.fills_gold, context.organizer)


def load_task_models(context: ImportContext, task: Task, spec: TaskSection) -> None:
    """Add the models of the round that the task's key `judgments` makes."""
    if spec.judging.models:
        with context.validating(f"{task}.judging"):
            _require(spec.judgments, "models", "judgments")
        round = task.rounds.get(from_campaign_file=True)
        load_models(context, round, spec.judging.models, f"{task}.judging", spec.encoding)


def label_gold(context: ImportContext, task: Task, spec: TaskSection) -> None:
    """Record whose grades the file's gold has, so that an exported campaign keeps that label."""
    if "gold_models" in spec.judging.model_fields_set:
        with context.validating(f"{task}.judging"):
            if not isinstance(task.task_type().judging(), Pooling):  # no table would show it
                raise Refused(NO_POOL(Place(field="gold_models")))
            _require(spec.gold, "gold_models", "gold")
        if basis := task.proposed_basis or task.basis:
            given = spec.judging.gold_models
            basis.gold.set_models(
                [(ModelLabel(m.name, m.model, m.prompt), m.grades) for m in given]
            )


def _require(value: object, field: str, key: str) -> None:
    if not value:
        raise Refused(NEEDS_KEY(Place(field=field), key=key))
