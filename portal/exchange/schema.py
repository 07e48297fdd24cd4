"""The keys of campaign.toml. docs/campaign-file.md says what each means."""

import datetime as dt
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from django.core.exceptions import ValidationError as DjangoValidationError
from django.utils.translation import gettext_noop
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import PydanticCustomError

from portal.campaigns.times import validate_year
from tasks.problems import Fault, Findings, Place, Problem, Refused, nearest
from tasks.reading.files import File
from tasks.reading.text import decode

BAD_TOML = Fault("bad-toml", gettext_noop("This is not valid TOML: {reason}. Mend the file there."))
UNKNOWN_KEY = Fault("unknown-key", gettext_noop("There is no such key. Did you mean {nearest}?"))
MISSING_KEY = Fault("missing-key", gettext_noop("This key is missing. Add it."))
BAD_VALUE = Fault("bad-value", gettext_noop("This value cannot be used: {reason}"))
REPEATED_NAME = Fault("repeated-name", gettext_noop("{name} is used twice. Rename one of them."))
NUL_IN_TEXT = Fault("nul-in-text", gettext_noop("This text holds a NUL character. Remove it."))


def _in_range(moment: dt.datetime) -> dt.datetime:
    try:
        validate_year(moment)
    except DjangoValidationError as error:
        raise PydanticCustomError("year", "{reason}", {"reason": error.messages[0]}) from error
    return moment


# TOML has no null, so `false` takes a time or a limit away.
_false_is_none = BeforeValidator(lambda value: None if value is False else value)
Paths = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Time = Annotated[dt.datetime, Field(strict=True), AfterValidator(_in_range)]
Moment = Annotated[Time | None, _false_is_none]
Count = Annotated[int, Field(ge=0, le=1_000_000, strict=True)]
Limit = Annotated[Count | None, _false_is_none]
Audience = Literal["everyone", "participants", "organizers"]
Label = Annotated[str, Field(min_length=1, max_length=200)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    def given(self, *leaving: str) -> dict[str, Any]:
        """Only what the file mentions, so that an import resets nothing else."""
        return self.model_dump(include=self.model_fields_set - set(leaving))


class QuotaSection(Section):
    total: Limit = None
    daily: Limit = None
    shared: str = ""


class DerivedColumnSection(Section):
    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    label: Label
    measures: Annotated[list[str], Field(min_length=1)]
    normalise: bool = False


class RunSection(Section):
    """What a run's files do not say. It counts only when the run is first entered."""

    name: str
    received: Time | None = None
    withdrawn: Moment = None
    description: Annotated[str, Field(max_length=2000)] = ""
    details: dict[str, str] = {}
    baseline: bool = False
    hidden: bool = False
    late: bool = False
    saw_gold: bool = False
    ranked: bool = True
    priority: Annotated[int, Field(ge=1, le=30_000)] | None = None
    label: Annotated[str, Field(max_length=60)] = ""
    footnote: Annotated[str, Field(max_length=300)] = ""


class TaskSection(Section):
    slug: str
    type: str
    title: str = ""
    description: str = ""
    options: dict[str, Any] = {}
    opens: Moment = None
    closes: Moment = None
    own_scores_release: Moment = None
    releases: Moment = None
    gold_releases: Moment = None
    sheet_audience: Audience = "everyone"
    gold_audience: Audience = "participants"
    feedback: Literal["live", "subset", "embargo"] = "embargo"
    subset: str = ""
    quota: QuotaSection = QuotaSection()
    official: Literal["all", "last", "best", "chosen"] = "all"
    official_limit: Count = 1
    primary: str = ""
    hidden_columns: list[str] = []
    derived_columns: Annotated[list[DerivedColumnSection], Field(max_length=20)] = []
    gold: Paths = []
    sheets: Paths = []
    documents: Paths = []
    runs: Paths = []
    run_facts: list[RunSection] = []
    judgments: str = ""


class PhaseSection(Section):
    slug: str
    title: str = ""
    tasks: list[TaskSection] = []


class TeamSection(Section):
    code: str
    organization: str = ""
    system: str = ""
    organizer: bool = False
    ranked: bool = True
    label: str = ""
    footnote: str = ""


class MilestoneSection(Section):
    title: str
    date: dt.date


class PageSection(Section):
    slug: str
    title: str = ""
    body: str = ""


class DataSection(Section):
    title: str
    files: Paths = []
    url: str = ""
    audience: Audience = "participants"
    releases: Moment = None


class QuestionSection(Section):
    name: Annotated[str, Field(pattern=r"^[-a-zA-Z0-9_]{1,50}$")]
    label: Label
    choices: list[Label] = []
    required: bool = False


class CampaignFile(Section):
    slug: str
    title: str
    description: str = ""
    timezone: str = "UTC"
    registration_closes: Moment = None
    needs_approval: bool = False
    agreement: str = ""
    run_questions: list[QuestionSection] = []
    pages: list[PageSection] = []
    milestones: list[MilestoneSection] = []
    data: list[DataSection] = []
    teams: list[TeamSection] = []
    phases: list[PhaseSection] = []


def read_campaign_file(file: File, **overrides: str) -> CampaignFile:
    try:
        document = tomllib.loads(decode(file))
        problems = [NUL_IN_TEXT(Place(file.name, field=key)) for key in _keys_with_nul(document)]
    except (ValueError, RecursionError) as error:
        raise Refused(BAD_TOML(Place(file.name), reason=error)) from error
    try:
        campaign = CampaignFile.model_validate(document | overrides)
    except ValidationError as error:
        findings = Findings()
        findings.refuse(*(_problem(file, found) for found in error.errors()))
        findings.raise_if_refused()
    if problems := [*problems, *_repeats(file, campaign)]:
        raise Refused(*problems)
    return campaign


def _keys_with_nul(value: Any, key: str = "") -> Iterator[str]:
    """PostgreSQL stores no NUL, and TOML can spell one."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _keys_with_nul([name, inner], f"{key}.{name}".lstrip("."))
    elif isinstance(value, list):
        for inner in value:
            yield from _keys_with_nul(inner, key)
    elif isinstance(value, str) and "\0" in value:
        yield key


def _problem(file: File, error: Any) -> Problem:
    path = "".join(f"[{s + 1}]" if isinstance(s, int) else f".{s}" for s in error["loc"])
    place = Place(file.name, field=path.lstrip("."))
    if error["type"] == "extra_forbidden":
        *steps, key = error["loc"]
        return UNKNOWN_KEY(place, nearest=nearest(key, _section_at(steps).model_fields))
    if error["type"] == "missing":
        return MISSING_KEY(place)
    return BAD_VALUE(place, reason=error["msg"])


def _section_at(steps: list[str | int]) -> type[Section]:
    section: Any = CampaignFile
    for step in steps:
        if isinstance(step, int):
            section = get_args(section)[0]
        else:
            section = section.model_fields[step].annotation
    found: type[Section] = section
    return found


def _repeats(file: File, campaign: CampaignFile) -> Iterator[Problem]:
    groups = {
        "run_questions": [question.name for question in campaign.run_questions],
        "pages": [page.slug for page in campaign.pages],
        "data": [resource.title for resource in campaign.data],
        "teams": [team.code.lower() for team in campaign.teams],
        "phases": [phase.slug for phase in campaign.phases],
    }
    for phase in campaign.phases:
        groups[f"{phase.slug}.tasks"] = [task.slug for task in phase.tasks]
        for task in phase.tasks:
            key = f"{phase.slug}/{task.slug}"
            groups[f"{key}.derived_columns"] = [column.name for column in task.derived_columns]
            groups[f"{key}.run_facts"] = [run.name for run in task.run_facts]
    for key, names in groups.items():
        for name, count in Counter(names).items():
            if count > 1:
                yield REPEATED_NAME(Place(file.name, field=key), name=name)
