import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


class Migration(migrations.Migration):
    dependencies = [("assessments", "0011_pairs")]

    operations = [
        migrations.RenameModel("Practice", "KnownUnit"),
        migrations.AlterField(
            "knownunit",
            "round",
            models.ForeignKey(
                on_delete=CASCADE, related_name="known_units", to="assessments.round"
            ),
        ),
        migrations.AlterField(
            "knownunit",
            "unit",
            models.OneToOneField(on_delete=CASCADE, related_name="known", to="assessments.unit"),
        ),
        migrations.AddField("knownunit", "is_hidden", models.BooleanField(default=False)),
        migrations.CreateModel(
            name="PersonalLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64, null=True, unique=True)),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("language", models.CharField(max_length=10)),
                (
                    "assessor",
                    models.OneToOneField(
                        on_delete=CASCADE, related_name="link", to="assessments.assessor"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LinkAcceptance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=CASCADE, related_name="acceptances", to="assessments.personallink"
                    ),
                ),
            ],
        ),
    ]
