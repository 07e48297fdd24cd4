"""These files are Unicode. A guess at another encoding would change fillers and move offsets."""

from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused
from tasks.reading.files import File

NOT_UNICODE = Fault(
    "not-unicode", gettext_noop("This line is not in UTF-8. Save the file as UTF-8.")
)


def require_unicode(file: File) -> None:
    if b"\0" in file.data:  # UTF-16 or no text at all, which `decode` tells apart
        return
    try:
        file.data.decode()
    except UnicodeDecodeError as error:
        line = file.data.count(b"\n", 0, error.start) + 1
        raise Refused(NOT_UNICODE(Place(file.name, line))) from error
