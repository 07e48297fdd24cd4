from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_scripts")]

    operations = [
        migrations.AddField("run", "own_name", models.CharField(blank=True, max_length=255)),
        migrations.AlterField(
            "run", "label", models.CharField(blank=True, max_length=255, verbose_name="label")
        ),
    ]
