"""A connection's tokens, with the address that they are for, are not rolled back: the old ones may have leaked."""

from typing import Any

from channels_app.models import Connection

_NAMING = ("persona__slug", "platform", "adapter")
_CARRIED = ("settings", "encrypted_secrets", "encrypted_cursor", "revision")


def gather() -> list[dict[str, Any]]:
    return list(Connection.objects.values(*_NAMING, *_CARRIED))


def carry_over(rows: list[dict[str, Any]]) -> None:
    for row in rows:
        same = Connection.objects.filter(**{name: row[name] for name in _NAMING})
        if not row["encrypted_secrets"]:  # they were cleared on purpose, or lost with another secret.key
            same = same.filter(revision__lt=row["revision"])
        same.update(**{name: row[name] for name in _CARRIED})
