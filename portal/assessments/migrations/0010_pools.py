import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assessments", "0009_context_and_drafts")]

    operations = [
        # The table that Django made for `Unit.runs` stays, and gets a model of its own.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="UnitRun",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "unit",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="unit_runs",
                                to="assessments.unit",
                            ),
                        ),
                        (
                            "run",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="runs.run",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "assessments_unit_runs",
                        "unique_together": {("unit", "run")},
                    },
                ),
                migrations.AlterField(
                    model_name="unit",
                    name="runs",
                    field=models.ManyToManyField(
                        related_name="units", through="assessments.UnitRun", to="runs.run"
                    ),
                ),
            ]
        ),
        migrations.AddField(
            model_name="unitrun",
            name="rank",
            field=models.PositiveIntegerField(
                default=0, validators=[django.core.validators.MaxValueValidator(100000)]
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="depth",
            field=models.PositiveIntegerField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="pool depth",
            ),
        ),
        migrations.CreateModel(
            name="PooledText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.TextField(blank=True)),
                ("key", models.CharField(max_length=64)),
                ("title", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pooled_texts",
                        to="campaigns.task",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("task", "part", "key"), name="one_pooled_text")
                ]
            },
        ),
    ]
