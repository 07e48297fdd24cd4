"""Guessing the options from a gold file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scoring.chunks import OUTSIDE
from tasks.common.options import join_names
from tasks.common.proposals import CERTAIN, LIKELY, POSSIBLE, Proposal, guess, proposal_for
from tasks.common.survey import ColumnSurvey, Roles, survey, survey_of_rows
from tasks.i18n import gettext_noop
from tasks.reading.files import File
from tasks.reading.records import fold
from tasks.types.extraction.conll import TAG, TOKEN, first_tags, is_tag
from tasks.types.extraction.elements import as_list
from tasks.types.extraction.keys import ASIDE_KEYS, label_key, members_of, span_keys
from tasks.types.extraction.sheet import Shape

LAST_COLUMN = gettext_noop("Systems tag each token, as the last column does.")
OTHER_COLUMN = gettext_noop("Systems tag each token, as the first column with tags does.")

_TEXT_NAMES = ("text", "sentence", "tokens")


def propose_elements(files: Sequence[File]) -> Proposal | None:
    rows = survey_of_rows(tuple(files))
    columns = _tag_columns(rows) if rows and rows.structure.has_tokens else {}
    if files and all(_are_tags(first_tags(file)) for file in files):
        # CoNLL-2003's chunks have other labels. A second column of entities may be the answer.
        *others, last = columns.values() or [set[str]()]
        if all(map(last.isdisjoint, others)) and (last or not others):
            return Proposal({}, CERTAIN, summary=LAST_COLUMN)
    if rows and columns:
        token = next((n for n in rows.fields if not str(rows.rows[0][n]).isdecimal()), "")
        proposal = _tags_for(rows, Roles((), [token], list(columns)[:1]))
        return proposal and Proposal(proposal.options, LIKELY, summary=OTHER_COLUMN)
    if not (found := survey(files)):
        return None
    offers = (guess(found, [name], _guessed_elements, is_named=True) for name in found.columns)
    return max(filter(None, offers), key=lambda offer: offer.confidence, default=None)


def elements_for(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    if found.structure.has_tokens:
        return _tags_for(found, roles)
    name, *others = roles.answers
    if others or not (members := members_of(found.values(name))):
        return None
    # Offsets count in the first input.
    inputs = sorted(roles.inputs, key=lambda each: fold(each) not in _TEXT_NAMES)
    are_phrases = all(isinstance(m, str) for m in members) and not _are_tags(members)
    keys = ["text"] if are_phrases else span_keys(members) or _tuple_keys(members)
    own = {"inputs": join_names(inputs), "field": name, "match": join_names(keys)}
    return proposal_for(found, roles, own, POSSIBLE if are_phrases else CERTAIN) if keys else None


def _guessed_elements(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    """Return the proposal for a field that nobody chose. A list of objects may also hold items."""
    (name,) = roles.answers
    members = members_of(found.values(name))
    if not members or isinstance(members[0], str) or not (proposal := elements_for(found, roles)):
        return None
    is_sure = label_key(span_keys(members)) or _quote_the_input(found, roles)
    # SQuAD's answers are matched in another way.
    return (
        proposal if is_sure and "answer" not in fold(name) else replace(proposal, confidence=LIKELY)
    )


def _quote_the_input(found: ColumnSurvey, roles: Roles) -> bool:
    """Return whether most tuples have several keys, and a value that is a piece of the input."""
    quoting = []
    for row in found.rows:
        text = " ".join(str(row.get(name)) for name in roles.inputs)
        for member in as_list(row.get(roles.answers[0])) or ():
            values = list(member.values()) if isinstance(member, dict) else []
            pieces = (value for value in values if isinstance(value, str) and len(value) > 1)
            quoting.append(len(values) > 1 and any(piece in text for piece in pieces))
    return 2 * sum(quoting) > len(quoting)


def _tags_for(found: ColumnSurvey, roles: Roles) -> Proposal | None:
    if len(roles.inputs) != 1 or list(roles.answers) not in ([n] for n in _tag_columns(found)):
        return None
    names = {roles.inputs[0]: TOKEN, roles.answers[0]: TAG}
    columns = join_names(names.get(name, "_") for name in found.structure.columns)
    return Proposal({"columns": columns}, CERTAIN, roles)


def _tag_columns(found: ColumnSurvey) -> dict[str, set[str]]:
    """Return the labels of each column that holds tags."""
    columns = {name: found.values(name) for name in found.fields}
    return {
        name: {tag[2:] for tag in values if is_tag(tag) and tag != OUTSIDE}
        for name, values in columns.items()
        if _are_tags(values)
    }


def _are_tags(values: Sequence[str]) -> bool:
    tags = list(filter(is_tag, values))
    # Single letters, such as E, S and I, may be the labels of whole items.
    return 2 * len(tags) > len(values) and any(tag == OUTSIDE or "-" in tag for tag in tags)


def _tuple_keys(members: Sequence[Any]) -> list[str]:
    """Return the keys that all the objects have, without scores such as DimABSA's `7.5#6.2`."""
    if not all(isinstance(member, dict) for member in members):
        return []
    keys = [key for key in members[0] if all(key in member for member in members)]
    if any(isinstance(member[key], dict | list) for member in members for key in keys):
        return []
    offsets = {keys[at] for pair in Shape(tuple(keys)).offsets for at in pair}
    aside = ASIDE_KEYS if offsets else set(ASIDE_KEYS) - {"text", "word", "mention"}
    return [
        key
        for key in keys
        if fold(key) not in aside
        and (
            key in offsets
            or all(type(member[key]) is int for member in members)
            or any(letter.isalpha() for member in members for letter in str(member[key]))
        )
    ]
