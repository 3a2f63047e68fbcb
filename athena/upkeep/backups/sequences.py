"""Numbers go on from where they were, so that none which a client, a log or a tombstone holds gets a second meaning."""

from datetime import datetime

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Min
from pydantic import BaseModel

from channels_app import events
from channels_app.models import Event

_SEQUENCES = "SELECT sequencename, coalesce(last_value, 0) FROM pg_sequences WHERE schemaname = current_schema()"


class Numbers(BaseModel):
    founded_at: datetime | None = None
    sequences: dict[str, int] = {}
    last_event: int = 0


def founded_at() -> datetime | None:
    """Tells one installation's database from another's, and travels with its backups."""
    first: datetime | None = MigrationRecorder(connection).migration_qs.aggregate(first=Min("applied"))["first"]
    return first


def gather() -> Numbers:
    return Numbers(founded_at=founded_at(), sequences=_sequences(), last_event=events.span()[1])


@transaction.atomic
def carry_over(numbers: Numbers) -> None:
    with connection.cursor() as cursor:
        for name, value in _sequences().items():
            if numbers.sequences.get(name, 0) > value:
                cursor.execute("SELECT setval(%s, %s)", [connection.ops.quote_name(name), numbers.sequences[name]])
    # One number is left out, so whoever asks for what came after an earlier event is told of a gap.
    after_a_gap = max(numbers.last_event, events.span()[1]) + 2
    Event.objects.all().delete()
    Event.objects.create(seq=after_a_gap, kind=Event.Kind.FORGOTTEN, persona_id=0)


def _sequences() -> dict[str, int]:
    with connection.cursor() as cursor:
        cursor.execute(_SEQUENCES)
        return dict(cursor.fetchall())
