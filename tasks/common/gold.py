"""Reading a gold's items, with the checks that a sheet does not need."""

from collections.abc import Mapping, Sequence

from tasks.common.catalog import Catalog, read_catalog
from tasks.common.options import Fields
from tasks.common.parts import listed
from tasks.common.rows import is_json
from tasks.common.total_rows import refuse_totals
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.paths import PATH_FINDS_NOTHING, is_path
from tasks.reading.records import Record

NO_SUCH_TAG = Fault(
    "no-such-field",
    gettext_noop(
        "The gold has no values in this field. Correct the option tags. The gold has {fields}."
    ),
)


def read_gold_catalog(
    files: Sequence[File], fields: Fields, answers: Sequence[str] = (), others: Sequence[str] = ()
) -> tuple[Catalog, dict[str, Record]]:
    """Return a gold's items and each item's row, or refuse it.

    `answers` and `others` are the type's own fields. A path among `others` may find nothing.
    """
    findings = Findings()
    catalog, rows = read_catalog(files, fields, findings, [*answers, *others], is_gold=True)
    refuse_totals(catalog, rows, findings)
    findings.raise_if_refused()
    for path in filter(is_path, (*answers, *fields.inputs) if any(map(is_json, files)) else ()):
        if all(row.get(path) in (None, "", []) for row in rows.values()):
            first = next(iter(rows.values()))
            present = listed(name for name in first.fields if name != path)
            findings.refuse(PATH_FINDS_NOTHING(Place(first.place.file, field=path), fields=present))
    findings.raise_if_refused()
    require_tags(catalog, rows)
    return catalog, rows


def require_tags(catalog: Catalog, rows: Mapping[str, Record]) -> None:
    """Refuse a gold that has no values of a tag."""
    if absent := [tag for tag in catalog.fields.tags if tag not in catalog.tag_values]:
        first = next(iter(rows.values()))
        places = (Place(first.place.file, field=tag) for tag in absent)
        raise Refused(*(NO_SUCH_TAG(place, fields=listed(first.fields)) for place in places))
