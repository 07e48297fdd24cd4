from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_letter_awaits_recipient")]

    operations = [
        migrations.AddField(
            model_name="letter", name="refusal", field=models.TextField(db_default="")
        ),
    ]
