"""A new campaign from a file, from a template, or from last year's."""

import logging
from datetime import datetime
from typing import Any

from django.db import transaction

from portal.accounts.models import User
from portal.campaigns.models import Campaign, Feedback, Role, Task
from portal.exchange.exporter import campaign_settings, task_settings
from portal.exchange.importer import load
from portal.exchange.reading import read_campaign_file
from portal.exchange.saving import Import
from portal.exchange.schema import CampaignFile
from portal.exchange.sources import CAMPAIGN_FILE, Source
from tasks.problems import Place, Refused
from tasks.reading.files import File
from tasks.registry import campaign_templates


@transaction.atomic
def create_campaign(spec: CampaignFile, source: Source, creator: User) -> Campaign:
    """Always a new one: a short name that is taken is refused."""
    campaign = load(Import(Campaign(), Place(CAMPAIGN_FILE), source, creator), spec)
    campaign.grant(creator, Role.ORGANIZER)
    return campaign


def templates() -> dict[str, CampaignFile]:
    found = {}
    for name, text in campaign_templates().items():
        try:
            found[name] = read_campaign_file(
                File(f"{name}/template.toml", text.encode()), slug=name
            )
        except Refused as refusal:  # a plug-in's must not hide the others
            logging.getLogger(__name__).warning("A template is left out: %s", refusal)
    return found


def structure_of(campaign: Campaign) -> CampaignFile:
    """Its pages, phases, tasks and rules, with no team, file or date."""
    phases = [
        {"slug": phase.slug, "title": phase.title, "tasks": list(map(_rules, phase.tasks.all()))}
        for phase in campaign.phases.all()
    ]
    return CampaignFile.model_validate({**_undated(campaign_settings(campaign)), "phases": phases})


def _rules(task: Task) -> dict[str, Any]:
    """The new gold will have other items, so feedback on a subset gives way to the safest rule."""
    feedback = Feedback.EMBARGO.value if task.feedback == Feedback.SUBSET else task.feedback
    return {**_undated(task_settings(task)), "feedback": feedback}


def _undated(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not isinstance(value, datetime)}
