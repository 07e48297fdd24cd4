"""The keys of campaign.toml. docs/campaign-file.md says what each means."""

import datetime as dt
import tomllib
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from django.utils.translation import gettext_noop
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tasks.problems import Fault, Place, Problem, Refused, nearest
from tasks.reading.files import File
from tasks.reading.text import decode

BAD_TOML = Fault("bad-toml", gettext_noop("This is not valid TOML: {reason}. Mend the file there."))
UNKNOWN_KEY = Fault("unknown-key", gettext_noop("There is no such key. Did you mean {nearest}?"))
MISSING_KEY = Fault("missing-key", gettext_noop("This key is missing. Add it."))
BAD_VALUE = Fault("bad-value", gettext_noop("This value cannot be used: {reason}"))
REPEATED_NAME = Fault("repeated-name", gettext_noop("{name} is used twice. Rename one of them."))

Paths = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Moment = Annotated[dt.datetime, Field(strict=True)] | None
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class QuotaSection(Section):
    total: Count | None = None
    daily: Count | None = None
    shared: str = ""


class TaskSection(Section):
    slug: str
    type: str
    title: str = ""
    description: str = ""
    options: dict[str, Any] = {}
    opens: Moment = None
    closes: Moment = None
    releases: Moment = None
    feedback: Literal["live", "subset", "embargo"] = "embargo"
    subset: str = ""
    quota: QuotaSection = QuotaSection()
    official: Literal["all", "last", "best", "chosen"] = "all"
    official_limit: Count = 1
    primary: str = ""
    gold: Paths = []
    sheets: Paths = []
    documents: Paths = []
    runs: Paths = []
    judgments: str = ""


class PhaseSection(Section):
    slug: str
    title: str = ""
    tasks: list[TaskSection] = []


class TeamSection(Section):
    code: str
    organization: str = ""
    organizer: bool = False
    ranked: bool = True


class MilestoneSection(Section):
    title: str
    date: dt.date


class CampaignFile(Section):
    slug: str
    title: str
    description: str = ""
    timezone: str = "UTC"
    milestones: list[MilestoneSection] = []
    teams: list[TeamSection] = []
    phases: list[PhaseSection] = []


def read_campaign_file(file: File) -> CampaignFile:
    try:
        campaign = CampaignFile.model_validate(tomllib.loads(decode(file)))
    except tomllib.TOMLDecodeError as error:
        raise Refused(BAD_TOML(Place(file.name), reason=error)) from error
    except ValidationError as error:
        raise Refused(*(_problem(file, found) for found in error.errors())) from error
    if repeats := list(_repeats(file, campaign)):
        raise Refused(*repeats)
    return campaign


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
        "teams": [team.code.lower() for team in campaign.teams],
        "phases": [phase.slug for phase in campaign.phases],
        **{f"{phase.slug}.tasks": [t.slug for t in phase.tasks] for phase in campaign.phases},
    }
    for key, names in groups.items():
        for name in sorted({name for name in names if names.count(name) > 1}):
            yield REPEATED_NAME(Place(file.name, field=key), name=name)
