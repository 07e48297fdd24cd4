"""Bytes to text."""

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading.files import File

NOT_TEXT = Fault(
    "not-text",
    gettext_noop("This is not text in UTF-8, UTF-16, Shift_JIS or EUC-JP. Save it as UTF-8."),
)

# Left to choose among all encodings, the detector takes short Japanese files for Chinese.
_OTHER_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "euc_jp"]


def decode(file: File) -> str:
    if b"\0" not in file.data:
        try:
            return file.data.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
    from charset_normalizer import from_bytes

    match = from_bytes(file.data, cp_isolation=_OTHER_ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in (text := str(match)):
        raise Refused(NOT_TEXT(Place(file.name)))
    return text.removeprefix("\ufeff")
