from typing import Any

from django.db import migrations


def find_askers(apps: Any, schema_editor: Any) -> None:
    """The latest message among a timer's sources is the one that woke her when she set it."""
    for timer in apps.get_model("memory", "Timer").objects.exclude(due_at=None).exclude(role=""):
        latest = timer.sources.exclude(sender=None).order_by("-pk")
        timer.asker_id = latest.values_list("sender__person", flat=True).first()
        timer.save(update_fields=["asker"])


class Migration(migrations.Migration):
    dependencies = [("memory", "0006_safe_defaults")]

    operations = [migrations.RunPython(find_askers, migrations.RunPython.noop)]
