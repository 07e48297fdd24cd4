from typing import Any

from django.db import migrations, models


def find_makers(apps: Any, schema_editor: Any) -> None:
    """The event log names each token's maker. A token without a present organizer is revoked."""
    for token in apps.get_model("external", "ScorerToken").objects.all():
        task, phase = token.task, token.task.phase
        events = phase.campaign.events.filter(
            action="Made a scorer's token for {task}",
            details__task=f"{phase.slug}/{task.slug}",
            at__gte=token.created,
        )
        user = events.order_by("pk").values_list("user", flat=True).last()
        token.maker = phase.campaign.memberships.filter(user=user, role="organizer").first()
        if token.maker:
            token.save(update_fields=["maker"])
        else:
            token.delete()
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # it alters no table with checks pending


class Migration(migrations.Migration):
    dependencies = [("external", "0003_token_maker")]

    operations = [
        migrations.RunPython(find_makers, migrations.RunPython.noop, elidable=True),
        migrations.AlterField(
            model_name="scorertoken",
            name="maker",
            field=models.ForeignKey("campaigns.membership", models.CASCADE, related_name="+"),
        ),
    ]
