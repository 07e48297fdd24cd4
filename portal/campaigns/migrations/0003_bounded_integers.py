import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0002_late_runs"),
    ]

    operations = [
        migrations.AlterField(
            model_name="page",
            name="position",
            field=models.PositiveSmallIntegerField(
                default=0,
                validators=[django.core.validators.MaxValueValidator(30000)],
                verbose_name="position",
            ),
        ),
        migrations.AlterField(
            model_name="phase",
            name="position",
            field=models.PositiveSmallIntegerField(
                default=0,
                validators=[django.core.validators.MaxValueValidator(30000)],
                verbose_name="position",
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="official_limit",
            field=models.PositiveSmallIntegerField(
                default=1,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(30000),
                ],
                verbose_name="runs that a team may choose",
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="position",
            field=models.PositiveSmallIntegerField(
                default=0,
                validators=[django.core.validators.MaxValueValidator(30000)],
                verbose_name="position",
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="quota_daily",
            field=models.PositiveIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MaxValueValidator(2147483647)],
                verbose_name="runs a day",
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="quota_total",
            field=models.PositiveIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MaxValueValidator(2147483647)],
                verbose_name="runs in all",
            ),
        ),
    ]
