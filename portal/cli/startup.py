"""Starting Django on a data folder, for the commands that need a site."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from portal import data_folder
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused

BAD_FOLDER = Fault(
    "bad-data-dir", gettext_noop("A site cannot be kept here: {reason}. Choose another folder.")
)
BAD_DATABASE = Fault("bad-database", gettext_noop("The database cannot be used: {reason}"))


def open_site(folder: Path | None, migrate: bool | None = None) -> None:
    """Start Django, and refuse an unsafe production site or a database of another version.

    Outside production it migrates the database first, unless `migrate` says otherwise.
    """
    start_django(folder)
    from django.conf import settings

    from portal.jobs.queues import prepare_broker
    from portal.ops import migrate as schema
    from portal.ops.deployment.checks import require_safe_production

    if migrate is None:
        migrate = not settings.PRODUCTION
    with site_errors():
        require_safe_production()
        if not migrate:
            schema.require_current()
        elif copy := schema.upgrade():
            print(f"Upgraded the database. A copy from before is in {copy}", file=sys.stderr)
        with data_folder.locked(data_folder.data_dir(), "broker"):
            prepare_broker()


def start_django(folder: Path | None) -> None:
    """Start Django without touching the database."""
    import django

    if folder:
        os.environ[data_folder.VARIABLE] = str(folder.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    with site_errors():
        django.setup()


@contextmanager
def site_errors() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except OSError as error:
        place = Place(str(error.filename or ""))
        raise Refused(BAD_FOLDER(place, reason=error.strerror or error)) from error
    except DatabaseError as error:
        raise Refused(BAD_DATABASE(reason=str(error).partition("\n")[0])) from error
