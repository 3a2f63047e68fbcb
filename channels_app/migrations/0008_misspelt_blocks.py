"""A block that was written as `private:43`, or a group's as `2002`, matched nobody. It now holds."""

import re
from typing import Any

from django.db import migrations


def respell(apps: Any, schema_editor: Any) -> None:
    admissions = apps.get_model("channels_app", "Admission").objects
    for row in list(admissions.filter(state="blocked", connection__adapter__in=["onebot11", "qqbot"])):
        found = re.fullmatch(
            r"(?:(group|private):)?([0-9A-F]+)", row.subject.removeprefix(f"{row.connection.platform}:")
        )
        if found is None:
            continue
        kind = found[1] or row.kind
        subject = f"group:{found[2]}" if kind == "group" else found[2]
        if (kind, subject) != (row.kind, row.subject):
            row.delete()
            admissions.update_or_create(
                connection_id=row.connection_id, kind=kind, subject=subject, defaults={"state": "blocked"}
            )


class Migration(migrations.Migration):
    dependencies = [("channels_app", "0007_users_apart")]

    operations = [migrations.RunPython(respell, migrations.RunPython.noop)]
