"""Importing one task of a campaign file: its settings, files, runs, judgments and scores."""

from typing import Any

from django.utils.translation import gettext_noop

from portal.campaign_file.external_scores import load_external
from portal.campaign_file.import_context import ImportContext
from portal.campaign_file.judging import load_judging
from portal.campaign_file.paths import files_at
from portal.campaign_file.runs import load_runs
from portal.campaign_file.schema import TaskSection
from portal.campaigns.models import FileSet, Phase, Task
from portal.campaigns.parse_cache import parsed_sheet
from portal.campaigns.setup_changes import next_position, require_subset
from portal.campaigns.task_files import set_documents, set_sheet
from portal.runs.rescoring import set_gold, set_options, set_subset
from portal.teams.permissions import gold_is_visible
from tasks.problems import Fault, Place, Refused
from tasks.reading.archives import unpack
from tasks.reading.files import Encoding, File
from tasks.reading.wrong_file import FOREIGN_FILE, is_foreign
from tasks.registry import task_type
from tasks.subsets import read_subset

TYPE_CHANGED = Fault(
    "type-changed",
    gettext_noop("This task is of the type {type}, which cannot change. Use another slug."),
)
GOLD_WOULD_SHOW = Fault(
    "gold-would-show",
    gettext_noop(
        "After this import, others could download gold that is secret now. To keep it secret, "
        "set gold_releases = false. "
        "To publish it, tick “Publish gold and scores” or add --publish-gold."
    ),
)

# The keys that name files, or describe them or their runs.
FILE_KEYS = (
    *("subset", "gold", "sheets", "documents", "runs", "run_facts", "judgments", "scores"),
    *("rounds", "make_teams"),
    *("encoding", "gold_encoding", "sheets_encoding", "documents_encoding"),
)
# The keys that have no field of the same name in `Task`.
SPECIAL_KEYS = (
    *("options", "quota", "official", "scripts", "directions", "human", "judging"),
    *FILE_KEYS,
)


def load_task(context: ImportContext, phase: Phase, spec: TaskSection) -> Task:
    key = f"{phase.slug}/{spec.slug}"
    task = phase.tasks.select_for_update(of=["self"], no_key=True).filter(slug=spec.slug).first()
    if task and task.type != spec.type:
        raise Refused(TYPE_CHANGED(context.place.at(f"{key}.type"), type=task.type))
    with context.validating(f"{key}.type"):
        kind = task_type(spec.type)
    with context.validating(f"{key}.options"):
        options = kind((task.latest_options if task else {}) | spec.options).options
    if task is None:
        position = next_position(phase.tasks.all())
        task = Task(phase=phase, title=kind.title, options=options, position=position)
    context.save(task, key, _fields(spec))
    _load_files(context, task, spec, options)
    load_runs(context, task, spec)
    load_judging(context, task, spec)
    load_external(context, task, spec)
    return task


def _fields(spec: TaskSection) -> dict[str, Any]:
    fields = spec.given(*SPECIAL_KEYS)
    fields |= {f"quota_{name}": value for name, value in spec.quota.given().items()}
    if "official" in spec.model_fields_set:
        fields["official_rule"] = spec.official
    return fields


def _load_files(
    context: ImportContext, task: Task, spec: TaskSection, options: dict[str, Any]
) -> None:
    def files(patterns: list[str], encoding: Encoding = "") -> list[File]:
        return files_at(context.source, patterns, encoding or spec.encoding)

    if spec.documents:
        set_documents(task, files(spec.documents, spec.documents_encoding))
    if spec.sheets:
        sheets = files(spec.sheets, spec.sheets_encoding)
        # An export without gold holds the sheet that was made from it. Do not mark that as given.
        if task.sheet != FileSet.objects.store(unpack(sheets)):
            set_sheet(task, sheets)
    if spec.gold:
        gold = files(spec.gold, spec.gold_encoding)
        known = _gold_versions(task)
        set_gold(task, gold, context.organizer, options)
        if _gold_versions(task) - known and gold_is_visible(task) and not context.publish_gold:
            raise Refused(GOLD_WOULD_SHOW(context.place.at(f"{task}.gold")))
    elif spec.options:
        set_options(task, options, context.organizer)
    if spec.subset:
        set_subset(task, _subset(task, files([spec.subset])), spec.subset)
    require_subset(task, context.place.at(f"{task}.subset"))


def _gold_versions(task: Task) -> set[int]:
    """Return the ids of the current gold and of the proposed one."""
    return {basis.gold_id for basis in (task.basis, task.proposed_basis) if basis}


def _subset(task: Task, files: list[File]) -> list[str]:
    if not (task.sheet and task.has_items):
        return read_subset(files)
    reader = task.task_type()
    sheet = parsed_sheet(reader, task.sheet, task.documents)
    items = read_subset(files, lambda spelling: reader.find_item(spelling, sheet))
    known = set(reader.items(sheet))
    if is_foreign([item in known for item in items]):
        raise Refused(FOREIGN_FILE(Place(files[0].name)))
    return items
