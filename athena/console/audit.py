"""Who changed what, in the admin's own log. It holds names and settings, and no text from chats or memories."""

from collections.abc import Sequence

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext

from channels_app.models import Channel, Person

_FORGETTABLE = (Person, Channel)  # their names are looked up for each reading, so that none outlives a forgetting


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


def subjects_of(entries: Sequence[LogEntry]) -> list[str]:
    names: dict[tuple[int | None, str | None], str] = {}
    for model in _FORGETTABLE:
        kind = ContentType.objects.get_for_model(model).pk
        ids = [entry.object_id for entry in entries if entry.content_type_id == kind]
        found = model.objects.in_bulk([0, *ids])
        names |= {(kind, pk): str(found.get(int(pk or 0), "…")) for pk in ids}
    return [names.get((entry.content_type_id, entry.object_id), entry.object_repr) for entry in entries]


def described(entry: LogEntry) -> tuple[str, str]:
    """What was done, in the reader's language, and its detail."""
    if entry.is_deletion():
        return gettext("Deleted."), ""
    done, _, detail = entry.get_change_message().partition("\n")
    return gettext(done), detail
