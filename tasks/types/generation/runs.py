"""Reading, checking and writing a run, as a table or as plain text."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from tasks.base import Checked
from tasks.common.catalog import place_of
from tasks.common.lines import line_order
from tasks.common.parts import text_file
from tasks.common.rows import MISSING_VALUE
from tasks.common.runs import match_run
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading import limits
from tasks.reading.files import File
from tasks.reading.records import Record, fold
from tasks.scheme import WHOLE, Coverage
from tasks.types.generation.format_check import PRINTED_VALUES, are_printed_values
from tasks.types.generation.gold import TOO_MANY_TOKENS, Sheet
from tasks.types.generation.options import OUTPUTS, Settings, reference_fields
from tasks.types.generation.plain_text import is_plain, read_texts
from tasks.types.generation.references import read_text
from tasks.types.generation.tokenizer_check import check_run_letters

NEEDS_IDS = Fault(
    "needs-ids",
    gettext_noop(
        "This is plain text, and this task's items are not numbered by line. "
        "Is it for another task? "
        "Send a table with the columns {id} and {text}."
    ),
)
ALL_EMPTY = Fault(
    "all-empty",
    gettext_noop("Every text here is empty, as in the blank sheet. Send the filled-in one."),
)
EMPTY_TEXT = Fault("empty-text", gettext_noop("This text is empty, so it scores 0."))
TOO_LONG = Fault(
    "over-length",
    gettext_noop("This text's length is {length} and the limit is {limit}, so it counts as empty."),
)

Texts = Mapping[str, str]  # by item


def check_run(files: Sequence[File], sheet: Sheet, settings: Settings) -> Checked[Texts]:
    findings = Findings()
    texts, parts = {}, sheet.catalog.part_by_item
    for item, row in _rows(files, sheet, settings, findings).items():
        place, limit = place_of(row, item, settings.text), sheet.limits[item]
        verbatim = settings.verbatim or len(row.fields) == 1  # plain text has no spreadsheet errors
        value, own = settings.as_text(row.get(settings.text)), settings.of_part(parts[item])
        if settings.text not in row:
            findings.refuse(MISSING_VALUE(place))
        elif (text := read_text(value, place, findings, verbatim)) is not None:
            texts[item] = text
            if not text:
                findings.warn(EMPTY_TEXT(place))
            elif own.is_too_long(text, limit):
                findings.warn(TOO_LONG(place, length=own.length(text), limit=limit))
            elif own.has_too_many_tokens(text):
                findings.refuse(TOO_MANY_TOKENS(place, limit=limits.TEXT_TOKENS))
    findings.raise_if_refused()
    if not any(texts.values()):
        raise Refused(ALL_EMPTY(Place(files[0].name)))
    if not settings.verbatim and are_printed_values(texts.values()):
        raise Refused(PRINTED_VALUES(Place(files[0].name)))
    alike = defaultdict(list)  # the texts of each part with options of its own, and all the others
    for item, text in texts.items():
        alike[parts[item] if parts[item] in settings.by_part else WHOLE].append(text)
    for part, found in alike.items():
        check_run_letters(found, Place(files[0].name, field=part), settings.of_part(part), findings)
    findings.raise_if_refused()
    coverage = Coverage(len(texts), len(sheet.catalog.items))
    return Checked(texts, coverage, [*sheet.warnings, *findings.warnings])


def write_run(
    stem: str, sheet: Sheet, settings: Settings, text_of: Callable[[str], str]
) -> list[File]:
    """Write a run in the task's own format, with each text cut to its limit."""

    def text(item: str) -> str:
        own = settings.of_part(sheet.catalog.part_by_item[item])
        cut = own.cut(text_of(item), sheet.limits[item])
        while own.has_too_many_tokens(cut):
            cut = cut[: len(cut) * 9 // 10]
        return cut

    if not sheet.by_line:
        return sheet.catalog.write(stem, lambda item: {settings.text: text(item)})
    return [
        text_file(stem, part, (" ".join(text(i).split()) for i in line_order(sheet.catalog, part)))
        for part in sheet.catalog.parts
    ]


def _rows(
    files: Sequence[File], sheet: Sheet, settings: Settings, findings: Findings
) -> dict[str, Record]:
    def read_plain(file: File) -> list[str] | None:
        if not is_plain(file, settings):
            return None
        if not sheet.takes_lines:
            raise Refused(NEEDS_IDS(Place(file.name), id=settings.fields.id, text=settings.text))
        return read_texts(file, settings)

    # A run may include the reference fields, but a field such as `summary` may be its answer.
    outputs = set(map(fold, (*OUTPUTS, *settings.references)))
    outputs -= set(map(fold, ("gold", *reference_fields(settings.references), *sheet.given)))
    columns, others = [settings.text], sorted(outputs)
    return match_run(files, sheet.catalog, findings, columns, others, read_plain=read_plain)
