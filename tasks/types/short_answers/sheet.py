"""The questions without their answers, and where SQuAD's JSON and its relatives keep them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from tasks.common.catalog import Catalog, read_catalog, read_inputs
from tasks.common.format_file import without_format
from tasks.common.options import Fields
from tasks.common.rows import Row, is_json
from tasks.problems import Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.paths import steps_of
from tasks.reading.records import Record, fold, read_objects, storable

ANSWERS, IMPOSSIBLE, PLAUSIBLE = "answers", "is_impossible", "plausible_answers"
# The fields that give an answer away, whichever of them is scored.
REVEALING = (ANSWERS, IMPOSSIBLE, PLAUSIBLE, "answer_start", "detected_answers")

# The keys that lead to the questions: in SQuAD, in its articles or paragraphs alone, and in the
# flat files of Hugging Face's scripts.
_NESTINGS = (("data", "paragraphs", "qas"), ("paragraphs", "qas"), ("qas",), ("data",))


@dataclass(frozen=True)
class Sheet:
    catalog: Catalog
    inputs: Mapping[str, Row]
    answer: str  # the field in which a run answers

    def texts(self, item: str) -> list[str]:
        """Return the item's inputs that are texts."""
        return [storable(value) for value in self.inputs[item].values() if isinstance(value, str)]


def read_sheet_rows(
    files: Sequence[File], fields: Fields, answer: str
) -> tuple[Catalog, dict[str, Record]]:
    findings = Findings()
    found = read_catalog(files, with_nesting(fields, files), findings, [answer])
    findings.raise_if_refused()
    return found


def sheet_of_rows(
    catalog: Catalog, rows: Mapping[str, Record], fields: Fields, answer: str, hidden: Sequence[str]
) -> Sheet:
    """Return the sheet, with no input that is `hidden` or gives an answer away."""
    shown = tuple(name for name in fields.inputs if not is_revealing(name))
    # How this file is nested says nothing about the runs.
    own = replace(catalog.fields, inputs=shown, records=fields.records)
    return Sheet(replace(catalog, fields=own), read_inputs(rows, own, [answer, *hidden]), answer)


def is_revealing(field: str) -> bool:
    return not set(map(fold, REVEALING)).isdisjoint(steps_of(field))


def with_nesting(fields: Fields, files: Sequence[File]) -> Fields:
    """Return the fields with `records` set, if it is empty and the files are nested as SQuAD is."""
    return fields if fields.records else replace(fields, records=nesting_of(files))


def nesting_of(files: Sequence[File]) -> str:
    """Return the path to the questions, or "" if the files are flat or unknown."""
    try:
        if not is_json(file := without_format(files)[0]):
            return ""
        # MRQA's first line is a header.
        first = [fields for _line, fields in islice(read_objects(file, Findings()), 2)]
    except Refused:
        return ""
    fitting = (keys for keys in _NESTINGS if _leads_to_questions(first, keys))
    return ".".join(f"{key}[]" for key in next(fitting, ()))


def _leads_to_questions(values: Any, keys: Sequence[str]) -> bool:
    objects = (v for v in values if isinstance(v, dict)) if isinstance(values, list) else ()
    records = (Record.of(Place(), fields) for fields in objects)
    if not keys:
        return any("question" in record for record in records)
    return any(_leads_to_questions(record.get(keys[0]), keys[1:]) for record in records)
