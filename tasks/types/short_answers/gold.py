"""Reading the gold: each question's right answers, and its article."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scoring.answers import ANSWER_TOKENIZERS, fitting_tokenizer
from scoring.tokenizers import Split
from tasks.common.catalog import Catalog, place_of
from tasks.common.gold import read_gold_catalog
from tasks.common.options import Fields, split_fields
from tasks.common.parts import listed
from tasks.common.rows import as_name
from tasks.common.tabular import require_fields
from tasks.i18n import gettext_noop
from tasks.options import require_known_parts
from tasks.problems import Fault, Findings, Place, Problem, Refused
from tasks.reading.files import File
from tasks.reading.records import Record, storable
from tasks.reading.values import is_blank
from tasks.reading.wrong_file import SHEET_AS_GOLD
from tasks.types.short_answers.options import AUTO
from tasks.types.short_answers.sheet import (
    ANSWERS,
    IMPOSSIBLE,
    Sheet,
    is_revealing,
    sheet_of_rows,
    with_nesting,
)
from tasks.types.short_answers.texts import read_references

NO_REFERENCE = Fault(
    "no-reference",
    gettext_noop("This question has no answer. Give it one, or write [] if it is unanswerable."),
)
CONTRADICTED = Fault(
    "contradicted-flag",
    gettext_noop(
        "is_impossible disagrees with this question's answers. As in SQuAD's script, "
        "a question is unanswerable only if it has no answers."
    ),
)
REVEALING_KEY = Fault(
    "field-is-taken",
    gettext_noop(
        "This field would give answers away in the sheet, so it cannot be an id or a part."
    ),
)
NO_SUCH_ARTICLE = Fault(
    "no-such-field",
    gettext_noop(
        "The gold has no values in this field. Correct the option article. The gold has {fields}."
    ),
)

TITLE, CONTEXT = "title", "context"


@dataclass(frozen=True)
class Gold:
    sheet: Sheet
    references: Mapping[str, Sequence[str]]  # none for an unanswerable question
    tokenizers: Mapping[str, str]  # by part, with `auto` decided
    grouped_by: str  # the field that `groups` come from, if any
    groups: Mapping[str, str]
    warnings: Sequence[Problem]

    def split_of(self, item: str) -> Split:
        return ANSWER_TOKENIZERS[self.tokenizers[self.sheet.catalog.part_by_item[item]]]


def read_gold(files: Sequence[File], options: Mapping[str, Any], answer: str) -> Gold:
    fields, named = Fields.of(options), split_fields(options["references"])
    if taken := [name for name in fields.keys if is_revealing(name)]:
        raise Refused(REVEALING_KEY(Place(field=taken[0])))
    others = [answer, options["article"]]
    catalog, rows = read_gold_catalog(files, with_nesting(fields, files), named, others)
    require_known_parts(options, catalog.part_names)
    names = named or [ANSWERS if any(ANSWERS in row for row in rows.values()) else answer]
    require_fields(names, "references", catalog, rows)

    findings = Findings()
    references = {item: _references(item, row, names, findings) for item, row in rows.items()}
    findings.raise_if_refused()
    for ids in catalog.parts.values():
        if not any(references[item] for item in ids.values()):
            raise Refused(SHEET_AS_GOLD(Place(rows[next(iter(ids.values()))].place.file)))
    sheet = sheet_of_rows(catalog, rows, fields, answer, names)
    tokenizers = _tokenizers(catalog, references, options)
    return Gold(
        sheet, references, tokenizers, *_groups(rows, options["article"]), findings.warnings
    )


def is_impossible(row: Record) -> bool | None:
    """Return SQuAD 2.0's flag, or `None` if the row has none."""
    flags = {"true": True, "1": True, "false": False, "0": False}
    return flags.get((as_name(row.get(IMPOSSIBLE)) or "").lower())


def _references(item: str, row: Record, names: Sequence[str], findings: Findings) -> list[str]:
    texts, flag = [], is_impossible(row)
    # A blank cell may be an oversight, so only the flag or an empty list means "unanswerable".
    if not flag and all(is_blank(row.get(name)) for name in names):
        findings.refuse(NO_REFERENCE(place_of(row, item, names[0])))
    for name in names:
        try:
            texts += read_references(row.get(name), place_of(row, item, name))
        except Refused as refusal:
            findings.refuse(*refusal.problems)
    if flag == bool(texts):
        findings.warn(CONTRADICTED(place_of(row, item, IMPOSSIBLE)))
    return list(dict.fromkeys(texts))


def _tokenizers(
    catalog: Catalog, references: Mapping[str, Sequence[str]], options: Mapping[str, Any]
) -> dict[str, str]:
    chosen = {}
    for part, ids in catalog.parts.items():
        name = options.get(f"{part}.tokenizer", options["tokenizer"])
        texts = (text for item in ids.values() for text in references[item])
        chosen[part] = fitting_tokenizer(texts) if name == AUTO else name
    return chosen


def _groups(rows: Mapping[str, Record], named: str) -> tuple[str, dict[str, str]]:
    """Return the field that groups the questions, and the group of each that has a value in it."""
    for name in [named] if named else [TITLE, CONTEXT]:
        # The questions of a passage share it, so it is not copied for each.
        values = {i: str(v) for i, row in rows.items() if not is_blank(v := row.get(name))}
        groups = {text: as_name(text) or _digest(text.strip()) for text in set(values.values())}
        # A file with one title for everything has no articles.
        if len(set(groups.values())) > (0 if named else 1):
            return name, {item: groups[text] for item, text in values.items()}
    if named:
        first = next(iter(rows.values()))
        place = Place(first.place.file, field=named)
        raise Refused(NO_SUCH_ARTICLE(place, fields=listed(first.fields)))
    return "", {}


def _digest(text: str) -> str:
    return hashlib.sha256(storable(text).encode()).hexdigest()[:16]
