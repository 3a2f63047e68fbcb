from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("channels_app", "0008_misspelt_blocks")]

    operations = [
        migrations.RenameField("connection", "held_until", "expires_at"),
    ]
