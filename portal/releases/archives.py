"""The archive of a release, or of the current results."""

import io
from typing import Any

from portal.archive.capture import steady_record
from portal.archive.cautions import known_assessors, unsettled
from portal.archive.record import Record
from portal.archive.writing import write_archive
from portal.campaigns import storage
from portal.campaigns.models import Campaign, Task
from portal.releases.models import Release, chosen_release
from portal.runs import background


def record_with_cautions(
    campaign: Campaign, release: Release | None, with_gold: bool
) -> tuple[Record, list[str]]:
    record = release.record() if release else steady_record(campaign)
    tasks = [] if release else list(Task.objects.of(campaign))
    not_final = [str(problem) for task in tasks for problem in unsettled(task)]
    return record, [*not_final, *known_assessors(record, with_gold)]


@background.work
def build_archive(
    campaign_id: int, release: str, with_gold: bool, with_documents: bool
) -> dict[str, Any]:
    """`release` is its name, or empty for the current results."""
    campaign, stream = Campaign.objects.get(pk=campaign_id), io.BytesIO()
    chosen = chosen_release(campaign, release or None, current=True)
    record, cautions = record_with_cautions(campaign, chosen, with_gold)
    write_archive(record, stream, with_gold, with_documents)
    return {"digest": storage.put(stream.getvalue()), "size": stream.tell(), "cautions": cautions}
