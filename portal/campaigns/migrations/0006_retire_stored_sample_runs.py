"""A sample run is now made from the task's sheet when it is downloaded.

The stored ones went stale and kept their first audience, so only organizers still get them.
"""

import re

from django.apps.registry import Apps
from django.db import migrations

# The link that a task's description was given, in English and in Japanese.
LINK = re.compile(
    r"\[(?P<text>sample run|サンプルラン)\]\(/campaigns/[\w-]+/data/(?P<id>\d{1,9})/\)"
)


def retire_stored_sample_runs(apps: Apps, schema_editor: object) -> None:
    for task in apps.get_model("campaigns", "Task").objects.select_related("phase__campaign"):
        if not (link := LINK.search(task.description)):
            continue
        campaign = task.phase.campaign
        # One that an organizer has written or edited is theirs, and stays as it is.
        edited = campaign.events.filter(action="Saved the data {title}")
        titles = [event.details.get("title") for event in edited]
        made = campaign.resources.filter(
            pk=link["id"], title__regex="^Sample run for |のサンプルラン$"
        )
        if made.exclude(title__in=titles).update(audience="organizers"):
            task.description = task.description.replace(link[0], link["text"])
            task.save(update_fields=["description"])


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0005_drafts_and_sheet_audience")]

    operations = [migrations.RunPython(retire_stored_sample_runs, elidable=True)]
