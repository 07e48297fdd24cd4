"""Reading the texts of pooled documents from JSON Lines."""

import unicodedata
from collections.abc import Container, Iterable
from typing import NamedTuple

from tasks.i18n import gettext_noop
from tasks.judging.pools import DocumentText
from tasks.problems import Fault, Findings, Place, Refused, quoted
from tasks.reading.files import File
from tasks.reading.records import Record, read_objects, storable

NO_FIELD = Fault(
    "missing-field", gettext_noop("This object has none of the fields {names}. Add one of them.")
)
NOT_TEXT = Fault(
    "not-a-text", gettext_noop("{value} is not a text. Write a string, or a list of strings.")
)
TWO_TEXTS = Fault(
    "repeated-document",
    gettext_noop("An earlier line gives the document {document} another text. Keep only one."),
)

# The first that an object has is read. A passage's `docid` names the document that it is from.
ID_FIELDS = ("pid", "docno", "doc_id", "document_id", "id", "_id")
TEXT_FIELDS = ("text", "contents", "body", "content", "passage", "segment", "abstract")
TITLE_FIELDS = ("title", "headline")


class FoundTexts(NamedTuple):
    texts: dict[str, DocumentText]  # by the document's id
    ignored: int  # how many of the file's documents are not wanted


def read_texts(file: File, wanted: Container[str], findings: Findings) -> FoundTexts:
    """Return the wanted documents of a file. One with neither title nor text is left out."""
    texts, ignored = dict[str, DocumentText](), 0
    for line, fields in read_objects(file, findings):
        record = Record.of(Place(file.name, line), fields)
        try:
            name = _id_of(record)
            if name not in wanted:
                ignored += 1
            elif any(text := _text_of(record)) and texts.setdefault(name, text) != text:
                raise Refused(TWO_TEXTS(record.place, document=quoted(name)))
        except Refused as refusal:
            findings.refuse(*refusal.problems)
    return FoundTexts(texts, ignored)


def _id_of(record: Record) -> str:
    for name in ID_FIELDS:
        # `id` and `_id` are one name to a record, and an export of a database may have both.
        value = record.fields.get(name, record.get(name))
        if isinstance(value, str | int):
            return unicodedata.normalize("NFC", str(value).strip())
    raise Refused(NO_FIELD(record.place, names=", ".join(ID_FIELDS)))


def _text_of(record: Record) -> DocumentText:
    if not any(name in record for name in TEXT_FIELDS):
        raise Refused(NO_FIELD(record.place, names=", ".join(TEXT_FIELDS)))
    return DocumentText(_first_text(record, TITLE_FIELDS), _first_text(record, TEXT_FIELDS))


def _first_text(record: Record, names: Iterable[str]) -> str:
    for name in names:
        value = record.get(name)
        paragraphs = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(each, str | int) for each in paragraphs):
            raise Refused(NOT_TEXT(record.place.at(name), value=quoted(value)))
        if text := "\n\n".join(map(str, paragraphs)).strip():
            return storable(text)
    return ""
