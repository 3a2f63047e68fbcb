"""What was spent after a backup was taken stays spent."""

from datetime import datetime, timedelta
from typing import Any

from django.db import connection
from psycopg import sql
from pydantic import BaseModel

from athena.llm.models import ModelCall
from personas.models import Persona

LONGEST_CALL = timedelta(hours=2)  # one that was running in the backup has since learned its real cost
_NOT_CARRIED = ("id", "persona", "error")  # a provider's error can quote a prompt


class Calls(BaseModel):
    """As a table, since there may be many."""

    columns: list[str] = []
    rows: list[list[Any]] = []


def gather(since: datetime) -> Calls:
    columns = ["persona__slug", *(each.attname for each in ModelCall._meta.fields if each.name not in _NOT_CARRIED)]
    calls = ModelCall.objects.filter(created_at__gte=since - LONGEST_CALL).order_by("pk")
    return Calls(columns=columns, rows=[list(row) for row in calls.values_list(*columns).iterator()])


def carry_over(calls: Calls) -> None:
    """A call is known by its time, since its id means another call in another installation."""
    personas = dict(Persona.objects.values_list("slug", "pk"))
    fields = [each for each in ModelCall._meta.fields if not each.primary_key]

    def call_in(row: list[Any]) -> ModelCall:
        given = dict(zip(calls.columns, row, strict=True))
        values = {each.attname: each.to_python(given[each.attname]) for each in fields if each.attname in given}
        return ModelCall(**values, persona_id=personas.get(given["persona__slug"]))

    if not calls.rows:
        return
    held = ModelCall.objects.filter(created_at__gte=call_in(calls.rows[0]).created_at - LONGEST_CALL)
    known = {time: (pk, state) for time, pk, state in held.values_list("created_at", "pk", "state")}
    settled = []
    columns = sql.SQL(", ").join(sql.Identifier(str(each.column)) for each in fields)
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(ModelCall._meta.db_table), columns)
    with connection.cursor() as cursor, cursor.cursor.copy(statement) as copy:  # `save` would stamp them with now
        for call in map(call_in, calls.rows):
            call.pk, state = known.get(call.created_at, (None, None))
            if call.pk is None:
                copy.write_row([each.get_db_prep_save(each.value_from_object(call), connection) for each in fields])
            elif state == ModelCall.State.RUNNING:
                settled.append(call)
    ModelCall.objects.bulk_update(settled, [each.name for each in fields])
