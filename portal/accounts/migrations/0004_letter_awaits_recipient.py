from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_outbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="letter",
            name="awaits_recipient",
            field=models.BooleanField(db_default=False),
        ),
    ]
