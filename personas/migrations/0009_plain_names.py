from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("personas", "0008_safe_defaults")]

    operations = [
        migrations.AlterModelTable("attachment", "personas_attachment"),
        migrations.RenameModel("Attachment", "PersonaFile"),
        migrations.AlterModelTable("setting", "personas_setting"),
        migrations.RenameModel("Setting", "StoredOption"),
    ]
