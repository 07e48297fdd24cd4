"""`formalrun campaign`."""

import argparse
import sys
from pathlib import Path

from portal.cli.common import Commands, add_command, add_data_dir, add_group
from portal.cli.site import open_site
from tasks.reading.files import read_paths


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "campaign", "Bring a campaign in from its campaign.toml.")
    parser = add_command(group, "import", import_file)
    parser.add_argument("file", type=Path, metavar="FILE.toml")
    add_data_dir(parser)


def import_file(options: argparse.Namespace) -> int:
    """Create or update a campaign, and score its runs."""
    path = options.file / "campaign.toml" if options.file.is_dir() else options.file
    (file,) = read_paths([path])
    open_site(options.data_dir)
    from portal.campaigns.models import Task
    from portal.exchange.importer import import_campaign
    from portal.exchange.sources import Folder
    from portal.runs.jobs import score_here
    from portal.runs.models import Scoring, Status
    from portal.runs.rescoring import accept_proposal

    campaign = import_campaign(file, Folder(path.parent))
    score_here(Scoring.objects.filter(run__team__campaign=campaign))
    failed = False
    for task in Task.objects.of(campaign):
        accept_proposal(task, organizer=None)
        statuses = [run.status for run in task.runs.with_status()]
        counts = [f"{statuses.count(status)} {status}" for status in sorted(set(statuses))]
        print(f"{campaign.slug}/{task}: {', '.join(counts) or 'no runs'}")
        for scoring in Scoring.objects.filter(basis=task.basis, status=Status.FAILED):
            print(f"{scoring}: {scoring.failure}", file=sys.stderr)
            failed = True
    return int(failed)
