"""Marks what only an organizer can correct, since the site kept too little to do it."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, F


def mark_imported_judgments(apps: Apps, schema_editor: object) -> None:
    """The screen timed each judgment, so one with no time came from a file."""
    Judgment = apps.get_model("assessments", "Judgment")
    untimed = Judgment.objects.filter(is_current=True, is_complete=True, seconds=None)
    in_round = untimed.filter(unit__runs__rounds=F("assessor__round"))
    shared = in_round.annotate(runs=Count("unit__runs")).filter(runs__gt=1)
    Judgment.objects.filter(pk__in=shared.values("pk")).update(run_is_unknown=True)


def mark_sampled_pools(apps: Apps, schema_editor: object) -> None:
    Round = apps.get_model("assessments", "Round")
    pools = Round.objects.filter(task__type="kbp-sentiment", state="closed", sample__isnull=False)
    pools.update(gold_lacks_sample=True)


class Migration(migrations.Migration):
    dependencies = [("assessments", "0004_imported_judgments_name_their_run")]

    operations = [
        migrations.RunPython(mark_imported_judgments, elidable=True),
        migrations.RunPython(mark_sampled_pools, elidable=True),
    ]
