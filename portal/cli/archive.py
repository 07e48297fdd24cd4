"""`formalrun archive` and `verify`."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from portal.cli.campaign import UNWRITABLE
from portal.cli.common import Commands, add_command, add_data_dir
from portal.cli.site import open_site
from tasks.problems import Place, Refused


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "archive", archive)
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
    parser.add_argument(
        "--with-gold", action="store_true", help="and the sheets, and all that tells of the gold"
    )
    parser.add_argument("--with-documents", action="store_true", help="and the sheets")
    add_data_dir(parser)

    parser = add_command(commands, "verify", verify)
    parser.add_argument("file", type=Path, metavar="FILE.zip")
    parser.add_argument(
        "--gold",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a file, zip or folder with gold, sheets or documents that the archive lacks",
    )


def archive(options: argparse.Namespace) -> None:
    """Write a campaign's runs, judgments and scores as one zip that anyone can verify."""
    open_site(options.data_dir)
    from portal.archive.capture import steady_record
    from portal.archive.cautions import cautions_about, cautions_about_present
    from portal.archive.writing import write_archive
    from portal.campaigns.models import Task
    from portal.campaigns.rules import find_campaign

    campaign = find_campaign(options.slug)
    record = steady_record(campaign)
    cautions = [c for task in Task.objects.of(campaign) for c in cautions_about_present(task)]
    try:
        options.out.parent.mkdir(parents=True, exist_ok=True)
        # Written beside its place and then moved, so that a failure leaves no half of a zip.
        with TemporaryDirectory(dir=options.out.parent) as folder:
            with (draft := Path(folder, "archive.zip")).open("wb") as stream:
                write_archive(record, stream, options.with_gold, options.with_documents)
            draft.replace(options.out)
    except OSError as error:
        raise Refused(UNWRITABLE(Place(str(options.out)), reason=error.strerror)) from error
    for caution in [*cautions, *cautions_about(record, options.with_gold)]:
        print(f"Warning: {caution}", file=sys.stderr)
    print(f"Wrote {options.out} from the current results.")


def verify(options: argparse.Namespace) -> int:
    """Score an archive's runs again, with no server, and name whatever differs."""
    from portal.archive import verifying

    report = verifying.verify(options.file, options.gold)
    print("\n".join(report.lines()))
    return int(not report.passed)
