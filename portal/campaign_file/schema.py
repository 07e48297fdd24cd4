"""The keys of campaign.toml. docs/reference/campaign-file.md says what each means."""

import datetime as dt
import json
from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError as DjangoValidationError
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)
from pydantic_core import PydanticCustomError

from portal.campaigns.times import validate_year
from portal.runs.models import LONGEST_LABEL
from tasks.external.script_output import measure_name
from tasks.judging.form_editing import MOST_QUESTIONS
from tasks.judging.model_scores import MODEL_NAME
from tasks.judging.pools import DEEPEST
from tasks.judging.preferences import MOST_PAIRS, USUAL_PAIRS
from tasks.judging.questions import NAME
from tasks.problems import Refused
from tasks.reading.text import codec_name
from tasks.reading.values import whole_number


def _in_range(moment: dt.datetime) -> dt.datetime:
    try:
        validate_year(moment)
    except DjangoValidationError as error:
        raise PydanticCustomError("year", "{reason}", {"reason": error.messages[0]}) from error
    return moment


def _known_encoding(named: Any) -> Any:
    """Check an encoding's name, or those of a table of them."""
    if isinstance(named, dict):
        return {digest: _known_encoding(str(name)) for digest, name in named.items()}
    try:
        return codec_name(str(named)) or ("utf-8" if named else "")
    except Refused as error:
        raise PydanticCustomError("encoding", "{reason}", {"reason": str(error)}) from error


def _as_measure(name: Any) -> Any:
    return measure_name(name) if isinstance(name, str) else name


def _with_dotted_keys(table: Any) -> Any:
    """Undo TOML's nesting: without quotes, the key `bertscore.f` makes a table `bertscore`."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = _with_dotted_keys(value) if value and isinstance(value, dict) else {}
        flat |= {f"{key}.{name}": found for name, found in inner.items()} or {key: value}
    return flat


def _as_lines(value: Any) -> Any:
    """Return a question's setting as the lines that one would type in the browser."""
    if isinstance(value, dict):
        return "\n".join(f"{name} = {inner}" for name, inner in value.items())
    return "\n".join(map(str, value)) if isinstance(value, list) else value


def _as_answer(value: Any) -> Any:
    return value if isinstance(value, str) else json.dumps(value, default=str)


# TOML has no null, so `false` removes a time or a limit.
_false_is_none = BeforeValidator(lambda value: None if value is False else value)
Paths = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Time = Annotated[dt.datetime, Field(strict=True), AfterValidator(_in_range)]
Moment = Annotated[Time | None, _false_is_none]
_whole = BeforeValidator(lambda value: value if (n := whole_number(value)) is None else n)
Count = Annotated[int, Field(ge=0, le=1_000_000, strict=True), _whole]
Limit = Annotated[Count | None, _false_is_none]
Encoding = Annotated[str | dict[str, str], BeforeValidator(_known_encoding)]
Audience = Literal["everyone", "participants", "organizers"]
Label = Annotated[str, Field(min_length=1, max_length=200)]
RunLabel = Annotated[str, Field(max_length=LONGEST_LABEL)]
MeasureName = Annotated[str, BeforeValidator(_as_measure), Field(min_length=1)]
Direction = Annotated[Literal["higher", "lower"], BeforeValidator(lambda v: str(v).strip().lower())]
Directions = Annotated[dict[MeasureName, Direction], BeforeValidator(_with_dotted_keys)]
Lines = Annotated[str, BeforeValidator(_as_lines), Field(max_length=25_000)]
Answer = Annotated[str, BeforeValidator(_as_answer)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    def given(self, *exclude: str) -> dict[str, Any]:
        """Return only the keys that the file mentions, so that an import resets nothing else."""
        return self.model_dump(include=self.model_fields_set - set(exclude))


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
    """What a run's files do not say about it. It applies only when the run is first imported."""

    name: str
    team: str = ""
    own_name: RunLabel = ""
    encoding: Encoding = ""
    received: Time | None = None
    withdrawn: Moment = None
    description: Annotated[str, Field(max_length=2000)] = ""
    details: dict[str, str] = {}
    baseline: bool = False
    is_first_sitting: bool = False
    hidden: bool = False
    late: bool = False
    saw_gold: bool = False
    ranked: bool = True
    priority: Annotated[int, Field(ge=1, le=30_000)] | None = None
    label: RunLabel = ""
    footnote: Annotated[str, Field(max_length=300)] = ""


Depth = Annotated[
    Annotated[int, Field(ge=1, le=DEEPEST, strict=True), _whole] | None, _false_is_none
]


# Spans count its spaces too.
Response = Annotated[str, StringConstraints(strip_whitespace=False, max_length=100_000)]


class FormQuestionSection(Section):
    name: Annotated[str, Field(pattern=f"^{NAME}$")]
    kind: str = "grades"
    label: Annotated[str, Field(max_length=60)] = ""
    help: Annotated[str, Field(max_length=300)] = ""
    # The settings of all kinds.
    grades: Lines = ""
    scale: Lines = ""
    severities: Lines = ""
    categories: Lines = ""
    weights: Lines = ""
    measure: str = ""


class FormSection(Section):
    form: str = ""
    questions: Annotated[list[FormQuestionSection], Field(max_length=MOST_QUESTIONS)] = []
    # Changes to the form's question on errors.
    severities: Lines = ""
    categories: Lines = ""
    weights: Lines = ""


class ModelSection(Section):
    name: str
    judgments: str = ""  # without it, `formalrun assess` asks the model
    model: str = ""
    prompt: str = ""  # a path
    fills_gold: bool = False


class GoldModelSection(Section):
    name: Annotated[str, Field(pattern=f"^{MODEL_NAME}$")]
    model: Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")] = ""
    prompt: Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")] = ""  # a digest
    grades: Count


class JudgingSection(FormSection):
    average_over: str = ""
    depth: Depth = None  # for the file's rounds that give none
    models: list[ModelSection] = []  # of the round that the task's `judgments` makes
    gold_models: list[GoldModelSection] = []


class ResponseSection(Section):
    item: Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, int) else v)]
    response: Response = ""
    run: str = ""  # whose response is copied
    other_response: Response | None = None  # on a pairwise form
    other_run: str = ""


class CheckSection(ResponseSection):
    passes: dict[str, Answer]


class PracticeSection(ResponseSection):
    grades: dict[str, Answer]
    explanation: Annotated[str, Field(max_length=2000)] = ""


class RoundSection(FormSection):
    title: Label
    state: Literal["draft", "open", "closed"] = "draft"
    runs: Paths = []
    late_runs: bool = False
    depth: Depth = None
    texts: Paths = []
    sample: Annotated[Annotated[Count, Field(ge=1)] | None, _false_is_none] = None
    seed: Annotated[int, Field(ge=0, lt=2**31, strict=True), _whole] = 1
    pairs_per_item: Annotated[int, Field(ge=1, le=MOST_PAIRS, strict=True), _whole] = USUAL_PAIRS
    assessors: Paths = []
    participants_assess: bool = False
    judgments_per_unit: Annotated[int, Field(ge=1, le=50, strict=True), _whole] = 2
    hide_gold: bool = False
    context: bool = False
    in_results: bool = True
    deadline: Moment = None
    guidelines: Annotated[str, Field(max_length=50_000)] = ""
    practice: list[PracticeSection] = []
    checks: list[CheckSection] = []
    judgments: str = ""
    models: list[ModelSection] = []


class TaskSection(Section):
    slug: str
    type: str
    title: str = ""
    description: str = ""
    options: dict[str, Any] = {}
    opens: Moment = None
    closes: Moment = None
    late_runs: bool = False
    own_scores_release: Moment = None
    releases: Moment = None
    gold_releases: Moment = None
    sheet_audience: Audience = "participants"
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
    make_teams: bool = False
    run_facts: list[RunSection] = []
    judging: JudgingSection = JudgingSection()
    rounds: list[RoundSection] = []
    judgments: str = ""
    scripts: list[Annotated[str, Field(pattern=r"^[-a-zA-Z0-9_]{1,40}$")]] = []
    scores: Paths = []
    directions: Directions = {}
    human: list[MeasureName] = []
    encoding: Encoding = ""
    gold_encoding: Encoding = ""
    sheets_encoding: Encoding = ""
    documents_encoding: Encoding = ""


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
    draft: bool = False
    encoding: Encoding = ""
    registration_closes: Moment = None
    needs_approval: bool = False
    agreement: str = ""
    run_questions: list[QuestionSection] = []
    pages: list[PageSection] = []
    milestones: list[MilestoneSection] = []
    data: list[DataSection] = []
    teams: list[TeamSection] = []
    phases: list[PhaseSection] = []
