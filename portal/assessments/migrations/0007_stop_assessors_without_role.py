from typing import Any

from django.db import migrations


def stop_assessors(apps: Any, schema_editor: Any) -> None:
    """Losing a role used to leave a person in their rounds, where a team's member could go on."""
    assessors = apps.get_model("assessments", "Assessor").objects
    for assessor in assessors.filter(user__isnull=False, duty__in=["active", "stand-in"]):
        campaign, user = assessor.round.task.phase.campaign, assessor.user_id
        roles = set(campaign.memberships.filter(user=user).values_list("role", flat=True))
        lost_a_role = campaign.events.filter(
            action="Took the role {role} from account {account}", details__account=user
        ).exists()
        only_in_a_team = roles == {"participant"} and not assessor.round.by_participants
        if not roles or (only_in_a_team and lost_a_role):
            assessors.filter(pk=assessor.pk).update(duty="stopped")


class Migration(migrations.Migration):
    dependencies = [("assessments", "0006_what_imports_must_not_undo")]

    operations = [migrations.RunPython(stop_assessors, migrations.RunPython.noop, elidable=True)]
