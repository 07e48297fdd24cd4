"""The whole kit as a zip, built by a worker."""

from portal.campaigns import storage
from portal.campaigns.models import Campaign
from portal.paper.building import build_paper
from portal.paper.kit.writing import write_kit
from portal.runs import background
from portal.runs.models import Job
from tasks.reading.archives import pack


@background.work
def build_kit(campaign_id: int, last_event: int) -> dict[str, str]:
    """`last_event` tells a kit from one that was asked for before some change."""
    paper = build_paper(Campaign.objects.get(pk=campaign_id))
    return {"digest": storage.put(pack(write_kit(paper)))}


def start_kit(campaign: Campaign) -> Job:
    return background.start(
        campaign, build_kit, campaign_id=campaign.pk, last_event=_last_event(campaign)
    )


def latest_kit(campaign: Campaign) -> Job | None:
    return background.latest(campaign, build_kit)


def is_outdated(kit: Job) -> bool:
    return bool(kit.arguments["last_event"] != _last_event(kit.campaign))


def _last_event(campaign: Campaign) -> int:
    return campaign.events.values_list("pk", flat=True).first() or 0
