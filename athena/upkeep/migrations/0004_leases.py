from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("upkeep", "0003_audit_and_retention")]

    operations = [
        migrations.AddField("operation", "holder", models.UUIDField(null=True)),
        migrations.AddField("operation", "expires_at", models.DateTimeField(null=True)),
        migrations.AddField("chore", "holder", models.UUIDField(null=True)),
        migrations.AddField("chore", "expires_at", models.DateTimeField(null=True)),
    ]
