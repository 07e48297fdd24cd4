from typing import Any

from django.db import migrations
from django.db.models import F


def mark_teams(apps: Any, schema_editor: Any) -> None:
    """A member who was made an organizer after joining left no mark on their team."""
    seats = apps.get_model("teams", "Member").objects.filter(
        user__memberships__campaign=F("campaign"), user__memberships__role="organizer"
    )
    apps.get_model("teams", "Team").objects.filter(members__in=seats).update(organizer=True)


class Migration(migrations.Migration):
    dependencies = [("teams", "0001_initial")]

    operations = [migrations.RunPython(mark_teams, migrations.RunPython.noop, elidable=True)]
