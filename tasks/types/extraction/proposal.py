"""Guessing the options from a gold file."""

from collections.abc import Sequence
from typing import Any

from scoring.chunks import OUTSIDE
from tasks.common.options import join_names, split_fields
from tasks.common.proposals import CERTAIN, LIKELY, POSSIBLE, ColumnSurvey, Proposal, survey
from tasks.reading.files import File
from tasks.reading.records import fold
from tasks.types.extraction.conll import first_tags, is_tag
from tasks.types.extraction.elements import as_list
from tasks.types.extraction.keys import ASIDE_KEYS, label_key, members_of, span_keys
from tasks.types.extraction.sheet import Shape


def propose_elements(files: Sequence[File]) -> Proposal | None:
    tags = [set(filter(is_tag, first_tags(file))) for file in files]
    # A column of single letters, such as E, S and I, may be the labels of whole items.
    if tags and all(tags) and any(tag == OUTSIDE or "-" in tag for tag in set.union(*tags)):
        return Proposal({}, CERTAIN)
    if not (found := survey(files)):
        return None
    offers = filter(None, (_propose_field(found, name) for name in found.columns))
    return max(offers, key=lambda offer: offer.confidence, default=None)


def _propose_field(found: ColumnSurvey, name: str) -> Proposal | None:
    if len(found.columns[name]) < 2 or not (members := members_of(found.columns[name])):
        return None
    keys = span_keys(members)
    is_plain = bool(keys)
    if not (keys := keys or _tuple_keys(members)):
        return None
    others = {other: values for other, values in found.columns.items() if _is_text(values)}
    options = ColumnSurvey(found.id, found.part, others).options([name])
    text = found.named("text", "sentence", "tokens")
    texts = [text] if text in others else []
    inputs = list(dict.fromkeys([*texts, *split_fields(options["inputs"])]))
    options |= {"inputs": join_names(inputs), "field": name, "match": join_names(keys)}
    if "answer" in fold(name):  # such as SQuAD's, which are matched in another way
        return Proposal(options, POSSIBLE)
    if is_plain and label_key(keys):
        return Proposal(options, CERTAIN)
    return Proposal(options, (LIKELY + CERTAIN) / 2 if inputs and len(keys) > 1 else POSSIBLE)


def _is_text(values: Sequence[Any]) -> bool:
    """Return whether a field holds texts or tokens. Another list of objects may hold answers."""
    return all(isinstance(member, str) for value in values for member in as_list(value) or ())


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
