"""A superseded fact ends when the newer one begins."""

from django.db import migrations

ENDS = """
UPDATE memory_fact earlier SET true_until = later.true_from FROM memory_fact later
WHERE earlier.superseded_by_id = later.memory_ptr_id AND earlier.true_until IS NULL
"""


class Migration(migrations.Migration):
    dependencies = [("memory", "0009_her_life")]

    operations = [migrations.RunSQL(ENDS, migrations.RunSQL.noop)]
