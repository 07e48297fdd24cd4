from django.core.validators import MaxValueValidator
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assessments", "0008_reword_judgments_per_unit")]

    operations = [
        migrations.AddField("Judgment", "drafts", models.JSONField(default=dict)),
        migrations.AddField(
            "Round",
            "in_context",
            models.BooleanField(default=False, verbose_name="show each segment in its document"),
        ),
        migrations.AddField(
            "Unit", "context", models.CharField(blank=True, db_index=True, max_length=64)
        ),
        migrations.AddField(
            "Unit",
            "position",
            models.PositiveIntegerField(default=0, validators=[MaxValueValidator(2147483647)]),
        ),
        migrations.RemoveConstraint("Unit", "one_unit"),
        migrations.AddConstraint(
            "Unit",
            models.UniqueConstraint(fields=("task", "item", "key", "context"), name="one_unit"),
        ),
    ]
