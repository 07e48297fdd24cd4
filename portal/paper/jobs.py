"""What a worker does for the Paper page: the whole kit as a zip, and one exhibit's statistics."""

from portal.campaigns import storage
from portal.campaigns.models import Campaign
from portal.paper.building import Contents, build_paper
from portal.paper.kit.writing import write_kit
from portal.paper.scope import Scope
from portal.runs import background
from portal.runs.models import Job
from tasks.problems import Refused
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


@background.work
def compute_statistics(campaign_id: int, exhibit_key: str) -> None:
    """Making the exhibit stores the findings that it needs."""
    contents = Contents(Scope.of_campaign(Campaign.objects.get(pk=campaign_id), computes=True))
    if exhibit := contents.exhibits.get(exhibit_key):
        exhibit.made(contents.choices[exhibit_key])
    if contents.scope.refusals:
        raise Refused(*contents.scope.refusals.values())


def start_statistics(campaign: Campaign, key: str) -> Job:
    return background.start(
        campaign, compute_statistics, key, campaign_id=campaign.pk, exhibit_key=key
    )


def latest_statistics(campaign: Campaign, key: str) -> Job | None:
    return background.latest(campaign, compute_statistics, key)
