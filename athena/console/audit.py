"""Who changed what, in the admin's own log. It holds names and settings, and no text from chats or memories."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext

from channels_app.models import Channel, Person
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import Plan

FORGOTTEN = "…"


def record(request: HttpRequest, subject: object, done: str, detail: str = "") -> None:
    row = subject if isinstance(subject, Model) else None
    LogEntry.objects.create(
        user_id=request.user.pk or 0,
        content_type=ContentType.objects.get_for_model(row) if row else None,
        object_id=str(row.pk) if row else None,
        object_repr=str(row or "")[:200],
        action_flag=CHANGE,
        change_message=f"{done}\n{detail}",
    )


def described(entry: LogEntry) -> tuple[str, str]:
    """What was done, in the reader's language, and its detail."""
    if entry.is_deletion():
        return gettext("Deleted."), ""
    done, _, detail = entry.get_change_message().partition("\n")
    return gettext(done), detail


class AuditEraser(Eraser):
    def erase(self, plan: Plan) -> None:
        for model, ids in ((Person, plan.people), (Channel, plan.channels)):
            edits = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
            edits.filter(object_id__in=map(str, ids)).update(object_repr=FORGOTTEN)
