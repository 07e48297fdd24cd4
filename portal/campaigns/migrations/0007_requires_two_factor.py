from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0006_retire_stored_sample_runs")]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="requires_two_factor",
            field=models.BooleanField(default=False),
        ),
    ]
