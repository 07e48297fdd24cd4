"""Starts Django on a data folder, and sets the folder up if it is new."""

import os
from pathlib import Path

from portal import datadir
from tasks.i18n import gettext_noop
from tasks.problems import Fault, Place, Refused

BAD_FOLDER = Fault(
    "bad-data-dir", gettext_noop("A site cannot be kept here: {reason}. Choose another folder.")
)


def open_site(folder: Path | None) -> None:
    import django
    from django.core.management import call_command

    if folder:
        os.environ[datadir.VARIABLE] = str(folder.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        with datadir.locked(datadir.data_dir(), "migrate"):
            django.setup()
            from portal.runs.queues import prepare_broker

            call_command("migrate", verbosity=0, skip_checks=True)
            prepare_broker()
    except OSError as error:
        raise Refused(BAD_FOLDER(Place(str(error.filename)), reason=error.strerror)) from error
