from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("personas", "0009_plain_names")]

    operations = [migrations.AlterField(model_name="soulrevision", name="author", field=models.TextField())]
