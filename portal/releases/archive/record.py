"""The schema of record.json. The manual promises this shape, so no field may be renamed."""

import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import IO, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator
from pydantic_core import from_json

from scoring.measures import Values
from tasks.judging.base import Form
from tasks.judging.model_scores import ModelLabel

FORMAT = "formalrun-archive"
VERSION = 3  # every earlier version stays readable

RECORD = "record.json"
DIGESTS = "SHA256SUMS"
README = "README.md"

Sums = tuple[int, float, float]  # how many items, and the sums of their numerators and denominators


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Stored(Part):
    """A file as it was sent. Its name is only a label."""

    name: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    size: int
    path: str | None = None  # in the zip, unless it is left out
    encoding: str | dict[str, str] = ""  # of what is not Unicode; written only if there is one


class Labelled(Part):
    """Says which model gave some grades."""

    name: str
    model: str
    prompt_digest: str

    @property
    def label(self) -> ModelLabel:
        return ModelLabel(self.name, self.model, self.prompt_digest)


class ModelInGold(Labelled):
    grades: int


class Basis(Part):
    gold_version: int
    gold_digest: str
    gold: list[Stored]
    outline: dict[str, Any]
    signature: str
    models: list[ModelInGold] = []


class Scoring(Part):
    variant: str
    script: str = ""  # its name, if a script made this scoring
    signature: str
    measures: Values
    breakdowns: Values
    coverage: dict[str, tuple[int, int]]  # answered and total, of the whole and of each part


class Upload(Part):
    name: str
    files: list[Stored]
    sheet: int | None  # an index into the task's sheets
    tells_gold: bool  # a trivial baseline, or a copy of a gold file
    repeats_input: bool = False  # its files have text of the sheet or documents, and are left out
    redacted: list[Stored] = []  # those files, unpacked and without that text


class Run(Upload):
    team: str
    received: str
    status: str
    facts: dict[str, Any]
    first_sitting: Upload | None
    scorings: list[Scoring]  # the primary variant first
    human: Values
    imported: Values
    derived: Values
    models: Values = {}
    scripts: list[Scoring] = []  # all but the one in `scorings`, where the type has no scorer
    partial_in: list[str] = []  # the measures in which it lacks items, and so has no rank
    item_values: Stored | None = None  # of its external measures
    item_sums: dict[str, dict[str, Sums]] = {}  # by measure, then of the whole and of each part
    rounded: list[str] = []  # the measures that were reported with fewer digits than the sums give

    @property
    def automatic(self) -> Values:
        return self.scorings[0].measures if self.scorings else {}

    @property
    def script_scorings(self) -> list[Scoring]:
        return [*(scoring for scoring in self.scorings if scoring.script), *self.scripts]

    @property
    def external(self) -> Values:
        by_script = (pair for scoring in self.script_scorings for pair in scoring.measures.items())
        return dict(by_script) | self.imported

    @property
    def scores(self) -> Values:
        """Return the scores from all sources, as the result tables show them."""
        return self.automatic | self.human | self.models | self.external | self.derived

    @property
    def stages(self) -> list[Upload]:
        return [self.first_sitting, self] if self.first_sitting else [self]


class Unit(Part):
    """One distinct response to one item, with its judgments."""

    item: str
    key: str
    tags: dict[str, str]
    runs: list[str]
    judgments: dict[str, dict[str, str]]  # each assessor's grades, by pseudonym
    adjudication: dict[str, str] | None
    response: dict[str, Any] | None  # its text, details and class, where the round makes gold
    # Only in a pairwise round: the second response, which each of `runs` is compared with.
    other_key: str = ""
    other_run: str = ""


class Model(Labelled):
    """A model that graded a round's units. Its grades are apart from people's."""

    answered_as: str
    prompt: str
    parameters: dict[str, Any]
    is_imported: bool
    failures: dict[str, int]  # how many have each code
    units: list[Unit]


def _read_form(value: Any) -> Form:
    try:
        return value if isinstance(value, Form) else Form.from_stored(value)
    except (KeyError, TypeError) as error:
        raise ValueError(f"the form has an unknown or a missing part: {error}") from error


class Round(Part):
    number: int
    title: str
    outcome: Literal["measures", "gold"]
    form: Annotated[Form, PlainValidator(_read_form), PlainSerializer(Form.stored)]
    guidelines: str
    seed: int
    sample: list[str]  # empty for all items
    by_participants: bool
    units: list[Unit]
    # By pseudonym, the numbers given to runs that are left out. Each z-score rests on them too.
    other_numbers: dict[str, list[dict[str, str]]] = {}
    depth: int | None = None  # of a pool of ranked documents
    models: list[Model] = []

    def all_units(self) -> Iterator[Unit]:
        """Yield the units with people's grades, and then those with each model's."""
        return chain(self.units, *(model.units for model in self.models))


class Mean(Part):
    """The definition of a derived score: the mean of some other scores of a run."""

    name: str
    measures: list[str]
    higher_is_better: list[bool | None]
    scaled_over: list[str] | None  # the runs whose worst and best are 0 and 1, if it is normalised


class Ranking(Part):
    measure: str
    label: str
    higher_is_better: bool | None  # `None` if it is not known, and then there are no ranks
    ranks: dict[str, int]  # of the official runs


class Task(Part):
    name: str  # PHASE/TASK
    title: str
    type: str
    options: dict[str, Any]
    settings: dict[str, Any]
    basis: Basis | None
    sheets: list[list[Stored]]
    documents: list[Stored]
    rest_on_documents: list[str]  # the measures whose values need the documents
    columns: list[dict[str, Any]]  # of external scores
    means: list[Mean]
    rankings: list[Ranking]
    average_over: str = ""  # the tag whose means the human scores are the mean of
    rounds: list[Round]
    runs: list[Run]

    def organizer_files(self) -> Iterator[Stored]:
        return chain(self.basis.gold if self.basis else [], *self.sheets, self.documents)

    def model_labels(self) -> Iterator[ModelLabel]:
        return (model.label for round in self.rounds for model in round.models)

    def uploads(self) -> Iterator[Upload]:
        return (stage for run in self.runs for stage in run.stages)

    def item_files(self) -> Iterator[Stored]:
        return (run.item_values for run in self.runs if run.item_values)

    def files(self) -> Iterator[Stored]:
        sent = (upload.files + upload.redacted for upload in self.uploads())
        return chain(self.organizer_files(), *sent, self.item_files())

    def assume_encodings(self, of_runs: str, of_others: str) -> None:
        """Give an encoding to the files that have none, as those of an older archive."""
        for file in (file for upload in self.uploads() for file in upload.files):
            file.encoding = file.encoding or of_runs
        for file in self.organizer_files():
            file.encoding = file.encoding or of_others


class Record(Part):
    format: str = FORMAT
    version: int = VERSION
    software: str
    release: str = ""
    date: str = ""
    campaign: dict[str, Any]
    teams: list[dict[str, Any]]
    tasks: list[Task]

    @classmethod
    def read(cls, stream: IO[bytes]) -> Self:
        """Read what `write` wrote. Runs and units are parsed in place, to save memory."""
        plain = from_json(stream.read())
        for task in plain["tasks"]:
            _validate_in_place(task["runs"], Run)
            for round in task["rounds"]:
                for graded in (round, *round.get("models", ())):
                    _validate_in_place(graded["units"], Unit)
        return cls.model_validate(plain)

    def write(self, stream: IO[bytes]) -> None:
        """Write the JSON as a stream, since a large campaign has millions of numbers."""
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        json.dump(self, text, ensure_ascii=False, indent=1, default=_as_json)
        text.detach()


def _validate_in_place(parts: list[Any], kind: type[Part]) -> None:
    for index, part in enumerate(parts):
        parts[index] = kind.model_validate(part)


def _as_json(value: Part | Form) -> object:
    if isinstance(value, Stored):
        return value.model_dump(exclude=None if value.encoding else {"encoding"})
    if isinstance(value, Unit) and not value.other_run:
        return {name: field for name, field in value if name not in ("other_key", "other_run")}
    return dict(value) if isinstance(value, Part) else value.stored()
