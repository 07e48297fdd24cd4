"""Finds the field with a gold's elements, and the keys to match, where no option names them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from tasks.common.options import Fields, split_fields
from tasks.common.parts import listed
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused, quoted
from tasks.reading.paths import steps_of
from tasks.reading.records import Record, fold
from tasks.types.extraction.elements import as_list
from tasks.types.extraction.sheet import SPAN, Shape

NO_LISTS = Fault(
    "no-such-field",
    gettext_noop(
        "No field here holds a list of spans or tuples. Is it the blank sheet, or for another "
        "task? If not, name that field in the option field. The file has the fields {fields}."
    ),
)
SEVERAL_LISTS = Fault(
    "unclear-field",
    gettext_noop(
        "The answers may be in any of the fields {fields}. Name one in the option field, "
        "unless this file is for another task."
    ),
)
UNCLEAR_KEYS = Fault(
    "unclear-keys",
    gettext_noop(
        "This field holds elements such as {value}. Name the keys that must be equal in the option "
        "match, unless this file is for another task."
    ),
)
LABEL_NOT_MATCHED = Fault(
    "label-not-matched",
    gettext_noop("{value} is not among the keys that must be equal, {keys}. Use one of them."),
)

ROWS_SAMPLED = 1000
LABEL_KEYS = ("label", "relation", "type", "category", "class", "tag", "polarity", "sentiment")
# Keys that say nothing about a span beyond its offsets and label.
ASIDE_KEYS = ("id", "text", "word", "mention", "score", "confidence")


def find_field(rows: Iterable[Record], fields: Fields, options: Mapping[str, Any]) -> str:
    """Return the one field with lists of objects or of lists that have the keys of `match`."""
    rows = list(rows)
    taken, keys = fields.taken(*fields.tags), split_fields(options["match"])
    names, values = dict[str, str](), defaultdict[str, list[Any]](list)
    for row in rows:
        for name, value in row.fields.items():
            values[names.setdefault(fold(name), name)].append(value)
    found = {n: m for key, n in names.items() if key not in taken and (m := members_of(values[n]))}
    found = {n: m for n, m in found.items() if isinstance(m[0], dict | list) or len(keys) == 1}
    fitting = [name for name, members in found.items() if _has_keys(members[0], keys)] or [*found]
    place = Place(rows[0].place.file)
    if not fitting:
        raise Refused(NO_LISTS(place, fields=listed(rows[0].fields)))
    if len(fitting) > 1:
        raise Refused(SEVERAL_LISTS(place, fields=listed(fitting)))
    return fitting[0]


def find_shape(members: Sequence[Any], options: Mapping[str, Any], place: Place) -> Shape:
    """Return the keys of `match`. Without it, the elements must plainly be labelled spans."""
    keys = split_fields(options["match"]) or (span_keys(members) if members else SPAN.keys)
    if not keys:
        raise Refused(UNCLEAR_KEYS(place, value=quoted(members[0])))
    return shape_of(keys, options["label"])


def shape_of(keys: Sequence[str], label: str = "") -> Shape:
    spellings = {fold(key): key for key in keys}
    if label and fold(label) not in spellings:
        raise Refused(
            LABEL_NOT_MATCHED(Place(field="label"), value=quoted(label), keys=listed(keys))
        )
    shape = Shape(tuple(keys), spellings[fold(label)] if label else label_key(keys))
    is_offset = any(keys[at] == shape.label for pair in shape.offsets for at in pair)
    return Shape(shape.keys) if is_offset else shape


def members_of(values: Iterable[Any]) -> list[Any]:
    """Return the members of the first lists among a field's values."""
    lists = (members for value in values if (members := as_list(value)))
    return [member for members in islice(lists, ROWS_SAMPLED) for member in members]


def span_keys(members: Sequence[Any]) -> Sequence[str]:
    """Return the keys of the elements' start, end and label, if nothing else may matter."""
    first = members[0]
    if isinstance(first, list):
        return SPAN.keys if list(map(type, first)) == [int, int, str] else ()
    if not isinstance(first, dict):
        return ()
    keys = [key for key in first if fold(key) not in ASIDE_KEYS]
    shape = Shape(tuple(keys), label_key(keys))
    if not shape.is_one_span:
        return ()
    return [*(keys[at] for at in shape.offsets[0]), *filter(None, [shape.label])]


def label_key(keys: Sequence[str]) -> str:
    """Return the key that is named like a label, such as `type` or `entity_type`."""
    for fits in (str.__eq__, str.endswith):
        for name in LABEL_KEYS:
            if len(found := [key for key in keys if fits(fold(key), name)]) == 1:
                return found[0]
    return ""


def _has_keys(member: Any, keys: Sequence[str]) -> bool:
    if not keys:
        return False
    if isinstance(member, dict):
        own = set(map(fold, member))
        return all(fold(key) in own or own.intersection(steps_of(key)[:1]) for key in keys)
    return len(keys) == (len(member) if isinstance(member, list) else 1)
