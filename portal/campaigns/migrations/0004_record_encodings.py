"""Records the encoding of each stored file that is not Unicode.

Until this migration, the reader guessed it. The guess is repeated here for the last time, exactly
as it was made, so that every stored file is read as it was when it was scored.
"""

import codecs
import gzip
import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db import migrations

LARGEST = 100 * 2**20  # bytes; the reader unpacked no more
NESTED_ARCHIVES = 2
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)
XML_ENCODING = re.compile(
    rb"\s*<\?xml[^>]{0,80}?encoding\s*=\s*[\"'](?i:(?!utf))[\w.:-]{1,40}[\"']"
)

STRETCH = re.compile(r"[^\0-\x7f]{1,100}")
STRETCHES_READ = 1000
MOST_ODD = 0.25  # of the characters outside ASCII
MOST_WITHOUT_KANA = 15  # different characters; Chinese and Korean also decode as EUC-JP
KANA = re.compile("[ぁ-ヶ]")
WESTERN = re.compile(
    # A little punctuation around a letter or two. Ã and Â before a sign are damaged UTF-8.
    r"(?![ÃÂ][^A-Za-zÀ-ÿ])[‘“„«¿¡–—…\xa0]{0,2}(?P<letters>[À-ÖØ-öø-ÿŒœŠšž]{0,2})"
    r"[‘’“”«»–—…€£¢°ºª·•§©®™±×÷µ²³¼½¾´\xa0]{0,2}(?:(?<=’)[À-ÿœ])?"
)


def record_encodings(apps: Any, schema_editor: Any) -> None:
    sets = apps.get_model("campaigns", "FileSet").objects
    known: dict[str, dict[str, str]] = {}  # by the file's digest: many sets share a file
    for pk in list(sets.values_list("pk", flat=True)):
        entries = sets.get(pk=pk).entries
        for digest in {entry["digest"] for entry in entries} - known.keys():
            known[digest] = stored_encodings(digest)
        if not any(known[entry["digest"]] for entry in entries):
            continue
        entries = with_encodings(entries, known)
        digest = hashlib.sha256(json.dumps(entries).encode()).hexdigest()
        sets.filter(pk=pk).update(entries=entries, digest=digest)


def with_encodings(entries: list[dict[str, Any]], known: dict[str, dict[str, str]]) -> list[Any]:
    """Gives a file its encoding's name. Where a set has several, its zips get them by digest."""
    whole = {part: name for entry in entries for part, name in known[entry["digest"]].items()}
    names = set(whole.values())
    of_archives = dict(sorted(whole.items())) if len(names) > 1 else min(names)
    recorded = []
    for entry in entries:
        found = known[entry["digest"]]
        encoding = {"encoding": found.get(entry["digest"], of_archives)} if found else {}
        # In the order in which new entries are written; PostgreSQL keeps none.
        recorded.append({key: entry[key] for key in ("name", "digest", "size")} | encoding)
    return recorded


def stored_encodings(digest: str) -> dict[str, str]:
    try:
        with default_storage.open(f"{digest[:2]}/{digest}") as stream:
            data = stream.read()
    except FileNotFoundError:  # it cannot be scored again anyway, and `backup` reports it
        return {}
    return {hashlib.sha256(part).hexdigest(): name for part, name in encodings_in(data, 0)}


def encodings_in(data: bytes, depth: int) -> Iterator[tuple[bytes, str]]:
    """Yields each content and each member's name that is not Unicode, with its encoding."""
    if not data.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        if not XML_ENCODING.match(data) and (name := guess(data)):
            yield data, name
    elif depth < NESTED_ARCHIVES:
        with suppress(*DAMAGE):  # data for participants is stored unread, and may be anything
            if data.startswith(b"PK"):
                yield from encodings_in_zip(data, depth)
            else:
                with gzip.open(io.BytesIO(data)) as stream:
                    yield from encodings_in(stream.read(LARGEST), depth + 1)


def encodings_in_zip(data: bytes, depth: int) -> Iterator[tuple[bytes, str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return
        room = LARGEST
        for entry in archive.infolist():
            name = entry.filename
            if not entry.flag_bits & 0x800 and name == entry.orig_filename:
                raw = name.encode("cp437")
                encoding = "utf-8" if read(raw, "utf-8") is not None else guess(raw) or "cp437"
                name = raw.decode(encoding)
            else:
                raw, encoding = b"", "utf-8"
            if encoding != "utf-8":
                yield raw, encoding
            is_safe = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_safe and not was_passed_over(name) and (room := room - entry.file_size) >= 0:
                with archive.open(entry) as stream:
                    yield from encodings_in(stream.read(entry.file_size), depth + 1)


def was_passed_over(name: str) -> bool:
    steps = [step for step in re.split(r"[/\\]", name.lower()) if step not in ("", ".", "..")]
    if not steps or any(step.startswith(".") or step == "__macosx" for step in steps):
        return True
    return steps[-1] in ("thumbs.db", "desktop.ini") or steps[-1].startswith(("readme", "~$"))


def guess(data: bytes) -> str:
    """Returns the code page in which the reader took these bytes, or "" if it took none."""
    marks = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    if data.startswith(marks) or b"\0" in data or read(data, "utf-8") is not None:
        return ""
    pages = {"cp932": is_japanese, "euc_jp": is_japanese, "cp1252": is_western}
    likely = [
        encoding
        for encoding, is_likely in pages.items()
        if (text := read(data, encoding)) and (found := stretches_of(text)) and is_likely(found)
    ]
    return likely[0] if len(likely) == 1 else ""


def read(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


class Stretch(NamedTuple):
    """Characters outside ASCII, in a row."""

    text: str
    touches_letter: bool


def stretches_of(text: str) -> list[Stretch]:
    found = []
    for match in islice(STRETCH.finditer(text), STRETCHES_READ):
        start, end = match.span()
        neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
        found.append(Stretch(match[0], any(c.isalpha() for c in neighbours)))
    return found


def is_japanese(stretches: list[Stretch]) -> bool:
    characters = "".join({c for stretch in stretches for c in stretch.text})
    if len(characters) > MOST_WITHOUT_KANA and not KANA.search(characters):
        return False
    return is_seldom(odd_in_japanese, stretches)


def is_western(stretches: list[Stretch]) -> bool:
    return is_seldom(odd_in_western, stretches)


def is_seldom(count_odd: Callable[[Stretch], int], stretches: list[Stretch]) -> bool:
    return sum(map(count_odd, stretches)) <= MOST_ODD * sum(len(s.text) for s in stretches)


def odd_in_japanese(stretch: Stretch) -> int:
    if stretch.touches_letter and len(stretch.text) == 1 and stretch.text >= "一":
        return 1  # what becomes of an accent or an apostrophe: don’t reads as don稚
    # In this code page, signs and kana lead with 81 to 83 or 87, and common kanji with 88 to 98.
    codes = (character.encode("cp932", "replace") for character in stretch.text)
    return sum(not (b"\x81" < code < b"\x83\x97" or b"\x87" < code < b"\x98\x73") for code in codes)


def odd_in_western(stretch: Stretch) -> int:
    found = WESTERN.fullmatch(stretch.text)
    is_usual = found and (stretch.touches_letter or not found["letters"] or len(stretch.text) == 1)
    return 0 if is_usual else len(stretch.text)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0003_bounded_integers")]

    operations = [migrations.RunPython(record_encodings, migrations.RunPython.noop, elidable=True)]
