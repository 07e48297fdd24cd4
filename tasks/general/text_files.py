"""Plain text files, which have lines and no fields, so that only a name can tell their part."""

from collections.abc import Iterable

from tasks.general.parts import file_stem
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading import limits
from tasks.reading.bulk import TOO_MANY_RECORDS
from tasks.reading.files import File
from tasks.reading.text import decode

UNCLEAR_PART = Fault(
    "unclear-part",
    gettext_noop("It is unclear which part this file answers. Put one into its name: {parts}."),
)


def read_lines(file: File) -> list[str]:
    """Not `splitlines`: a form feed or U+2028 in a text would shift every line after it."""
    text = decode(file)
    end = "\n" if "\n" in text else "\r"
    if text.count(end) > limits.RECORDS:
        raise Refused(TOO_MANY_RECORDS(Place(file.name), limit=limits.RECORDS))
    return [line.rstrip("\r") for line in text.removesuffix(end).split(end)] if text else []


def text_file(stem: str, part: str, lines: Iterable[str]) -> File:
    name = f"{stem}_{file_stem(part)}.txt" if part else f"{stem}.txt"
    return File(name, "".join(f"{line}\n" for line in lines).encode())
