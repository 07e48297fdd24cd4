"""Guessing the options from a gold file."""

import re
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from tasks.common.options import join_names
from tasks.common.parts import read_lines
from tasks.common.proposals import CERTAIN, LIKELY, POSSIBLE, Proposal, guess, proposal_for
from tasks.common.structures import path_step
from tasks.common.survey import ROWS_SAMPLED, ColumnSurvey, Roles, are_texts, survey, survey_of_rows
from tasks.i18n import gettext_noop
from tasks.reading.files import File
from tasks.reading.records import fold
from tasks.reading.values import printed_texts
from tasks.types.generation.file_roles import SOURCE, group_gold, role_of
from tasks.types.generation.options import Settings, output_fields, output_stem, reference_fields
from tasks.types.generation.plain_text import is_plain, read_texts
from tasks.types.generation.tokenizer_check import fitting_tokenizer

BY_LINE = gettext_noop("Each line is an item, and systems write a text for it.")

# A field such as `abstract` or `headline` may as well be the input.
_SURE_OUTPUT = re.compile(
    ".*(summary|summaries|translations?)|target|tgt|highlights|captions?|output|answer|response"
)
_REFERENCE_FILE = re.compile(r"(?<![a-z])(references?|refs?|targets?|tgt)[a-d]?(?![a-z])")
_SENTENCE = 40  # characters
_PHRASE = 3  # words


def propose_fields(files: Sequence[File], defaults: Settings) -> Proposal | None:
    """Return the likely options. Raise `Refused` if plain text cannot be the references."""
    if all(is_plain(file, defaults) for file in files):
        rows = survey_of_rows(tuple(files))
        return _propose_lines(files, defaults, has_columns=bool(rows and len(rows.fields) > 1))
    if (found := survey(files)) is None:
        return None
    texts = [name for name in found.columns if _holds_texts(found, name)]
    if named := reference_fields(texts):
        is_named = all(are_texts(_texts(found.values(name))) for name in named)
        return guess(found, named, references_for, is_named)
    outputs = _output_fields(texts) or [n for n in texts if _SURE_OUTPUT.fullmatch(fold(n))]
    if not (proposal := guess(found, outputs or texts[-1:], references_for)):
        return None
    stems = set(map(output_stem, outputs))
    if len(stems) == 1 and _SURE_OUTPUT.fullmatch(stems.pop()):
        return proposal
    # Beside a column of labels or numbers, prose is more likely the input.
    has_others = not outputs and set(found.columns) - {*texts, found.named("limit")}
    return Proposal(proposal.options, POSSIBLE / 2 if has_others else LIKELY, proposal.roles)


def references_for(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    references = [_with_sentences(found, name) for name in roles.answers]
    values = [value for name in references for value in found.values(name)]
    texts = _texts(values)
    is_prose = are_texts(texts)
    if not texts or (not is_prose and any(isinstance(value, list) for value in values)):
        return None
    is_named = bool(reference_fields(references))
    has_other_text = "text" in map(fold, set(found.fields) - set(references))
    own = {
        "references": join_names(references),
        "text": references[0] if has_other_text or not is_named else "text",
        "tokenizer": fitting_tokenizer(
            map(_texts, found.values_by_part(references[0], roles.part))
        ),
    }
    is_long = median(map(len, texts)) > _SENTENCE
    if not is_prose:
        confidence = LIKELY if is_named else POSSIBLE / 2
    elif is_named or is_long or _SURE_OUTPUT.fullmatch(output_stem(references[0])):
        confidence = CERTAIN
    else:
        has_phrases = median(len(text.split()) for text in texts) > _PHRASE
        confidence = (LIKELY + (CERTAIN if has_phrases else POSSIBLE)) / 2
    return proposal_for(found, roles, own, confidence)


def _propose_lines(files: Sequence[File], defaults: Settings, has_columns: bool) -> Proposal | None:
    parts = [
        [line for file in part.references for line in read_texts(file, defaults)[:ROWS_SAMPLED]]
        for part in group_gold(files, defaults.fields.parts).values()
    ]
    has_sources = any(role_of(file.name) == SOURCE for file in files)
    is_named = all(_REFERENCE_FILE.search(file.name.lower()) for file in files)
    if not are_texts([line for line in read_lines(files[0])[:ROWS_SAMPLED] if line.strip()]):
        confidence = LIKELY if has_sources or is_named else POSSIBLE / 2
    elif has_sources or (is_named and not has_columns):
        confidence = CERTAIN
    else:
        confidence = LIKELY if is_named or not has_columns else POSSIBLE / 2
    return Proposal({"tokenizer": fitting_tokenizer(parts)}, confidence, summary=BY_LINE)


def _output_fields(names: Sequence[str]) -> list[str]:
    """Return the fields that are named like an output, but leave one field as the input."""
    found = output_fields(names)
    if len(found) < len(names):
        return found
    # One of them must be the input.
    return [name for name in found if output_stem(name) == output_stem(found[0])]


def _holds_texts(found: ColumnSurvey, column: str) -> bool:
    texts = _texts(found.columns[column])
    return are_texts(texts) or bool(texts and reference_fields([column]))


def _texts(values: Iterable[Any]) -> list[str]:
    """Return the texts in the values, which may be lists. Return none if any is something else."""
    members = [each for v in values for each in (v if isinstance(v, list) else _listed(v))]
    texts = [member for member in members if isinstance(member, str)]
    return texts if len(texts) == len(members) else []


def _listed(value: object) -> Sequence[object]:
    return (isinstance(value, str) and value.startswith("[") and printed_texts(value)) or [value]


def _with_sentences(found: ColumnSurvey, field: str) -> str:
    """Return the path to the texts if the field is a list of sentences, each an object."""
    path = f"{path_step(field)}[].text"
    return path if path in found.paths else field
