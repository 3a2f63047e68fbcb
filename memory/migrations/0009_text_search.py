from django.contrib.postgres.indexes import GinIndex, OpClass
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations
from django.db.models.functions import Upper


class Migration(migrations.Migration):
    dependencies = [("memory", "0008_leases")]

    operations = [
        TrigramExtension(),
        migrations.AddIndex("memory", GinIndex(OpClass(Upper("text"), name="gin_trgm_ops"), name="memories_by_text")),
    ]
