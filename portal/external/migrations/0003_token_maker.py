from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0001_initial"), ("external", "0002_initial")]

    operations = [
        migrations.AddField(
            model_name="scorertoken",
            name="maker",
            field=models.ForeignKey(
                "campaigns.membership", models.CASCADE, null=True, related_name="+"
            ),
        ),
    ]
