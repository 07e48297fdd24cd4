from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0009_script_versions")]

    operations = [
        migrations.AddField("Task", "stored_form", models.JSONField(default=dict, blank=True)),
        migrations.AddField("Task", "average_over", models.TextField(blank=True)),
    ]
