from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("mind", "0005_safe_defaults")]

    operations = [
        migrations.RenameModel("Lease", "LaneLease"),
        migrations.AlterField("lanelease", "holder", models.UUIDField(null=True)),
        migrations.AlterField("lanelease", "expires_at", models.DateTimeField(null=True)),
        migrations.AddField("stimulus", "failures", models.PositiveIntegerField(default=0)),
    ]
