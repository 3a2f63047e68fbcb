"""Who changed what, in the admin's own log. It holds names and settings, and no text from chats or memories."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, QuerySet, Value
from django.http import HttpRequest
from django.utils.translation import gettext

from athena.upkeep.models import AuditEntry
from channels_app.models import Channel, Person
from personas.models import Persona

_FORGETTABLE = (Person, Channel)  # their names are looked up for each reading, so that none outlives a forgetting


@dataclass(frozen=True)
class AuditRow:
    time: datetime
    actor: str
    subject: str
    done: str
    detail: str
    way: str = ""  # empty for the console


def record(request: HttpRequest, subject: object, done: str, detail: str = "") -> None:
    row = subject if isinstance(subject, Model) else None
    LogEntry.objects.create(
        user_id=request.user.pk or 0,
        content_type=ContentType.objects.get_for_model(row) if row else None,
        object_id=str(row.pk) if row else None,
        object_repr="" if isinstance(row, _FORGETTABLE) else str(row or "")[:200],
        action_flag=CHANGE,
        change_message=f"{done}\n{detail}",
    )


def newest_first() -> QuerySet[Any]:
    """Of the console, REST and the commands together. `lines_for` reads a page of it."""
    inside = LogEntry.objects.order_by().values_list("action_time", "pk", Value(True))
    return inside.union(AuditEntry.objects.values_list("time", "pk", Value(False)), all=True).order_by("-action_time")


def lines_for(rows: Sequence[Any]) -> list[AuditRow]:
    inside = list(LogEntry.objects.select_related("user").filter(pk__in=[pk for _, pk, is_in in rows if is_in]))
    lines = [
        AuditRow(entry.action_time, entry.user.username, subject, *_described(entry))
        for entry, subject in zip(inside, _subjects_of(inside), strict=True)
    ]
    names = dict(Persona.objects.values_list("slug", "name"))
    lines += [
        AuditRow(each.time, each.actor, names.get(each.persona, each.persona), each.action, each.detail, each.way)
        for each in AuditEntry.objects.filter(pk__in=[pk for _, pk, is_in in rows if not is_in])
    ]
    return sorted(lines, key=lambda line: line.time, reverse=True)


def _subjects_of(entries: Sequence[LogEntry]) -> list[str]:
    names: dict[tuple[int | None, str | None], str] = {}
    for model in _FORGETTABLE:
        kind = ContentType.objects.get_for_model(model).pk
        ids = [entry.object_id for entry in entries if entry.content_type_id == kind]
        found = model.objects.in_bulk([0, *ids])
        names |= {(kind, pk): str(found.get(int(pk or 0), "…")) for pk in ids}
    return [names.get((entry.content_type_id, entry.object_id), entry.object_repr) for entry in entries]


def _described(entry: LogEntry) -> tuple[str, str]:
    """What was done, in the reader's language, and its detail."""
    if entry.is_deletion():
        return gettext("Deleted."), ""
    done, _, detail = entry.get_change_message().partition("\n")
    return gettext(done), detail
