from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0007_timer_askers")]

    operations = [
        migrations.RenameField("cursor", "claim", "holder"),
        migrations.RenameField("cursor", "claimed_until", "expires_at"),
        migrations.RenameField("vectorspace", "busy_until", "expires_at"),
        migrations.AddField("vectorspace", "holder", models.UUIDField(null=True)),
    ]
