"""One look for each way that work can stand. The word and the icon differ as well as the colour."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

_ICONS = {
    "submitted": "schedule",
    "running": "progress_activity",
    "paused": "pause_circle",
    "failed": "error",
    "unknown": "help",
    "done": "check_circle",
    "quiet": "do_not_disturb_on",
    "stopped": "block",
}


@dataclass(frozen=True)
class Look:
    tone: str
    label: StrOrPromise

    @property
    def icon(self) -> str:
        return _ICONS[self.tone]


LOOKS = {
    "queued": Look("submitted", _("Submitted")),
    "running": Look("running", _("Running")),
    "paused": Look("paused", _("Paused")),
    "failed": Look("failed", _("Failed")),
    "unknown": Look("unknown", _("Outcome unknown")),
    "done": Look("done", _("Done")),
    "interrupted": Look("quiet", _("Cut off, and run again")),
    "cancelled": Look("quiet", _("Cancelled")),
    "invalid": Look("failed", _("Not a valid call")),
    "refused": Look("stopped", _("Not run")),
    "message.imported": Look("quiet", _("Imported")),
    "backup.unusable": Look("failed", _("Cannot be restored")),
    "message.pruned": Look("quiet", _("Record no longer kept")),
    "message.untraced": Look("quiet", _("It woke her, and no trace is kept")),
    "message.ignored": Look("quiet", _("Stayed silent")),
    "message.declined": Look("quiet", _("Read it, and chose silence")),
    "message.running": Look("running", _("Thinking")),
    "message.done": Look("done", _("Answered")),
    "delivery.waiting": Look("submitted", _("Waiting to be sent")),
    "delivery.claimed": Look("running", _("Being sent")),
    "delivery.delivered": Look("done", _("Delivered")),
    "confirmation.waiting": Look("paused", _("Waiting for a yes")),
    "confirmation.confirmed": Look("submitted", _("Approved")),
    "confirmation.used": Look("done", _("Approved and run")),
    "confirmation.declined": Look("stopped", _("Declined")),
    "confirmation.lapsed": Look("quiet", _("Lapsed")),
    "confirmation.expired": Look("quiet", _("Expired")),
    "connection.off": Look("quiet", _("Switched off")),
    "connection.connecting": Look("running", _("Connecting")),
    "connection.waiting": Look("paused", _("Waiting")),
    "connection.online": Look("done", _("Online")),
    "proposal.waiting": Look("paused", _("Waiting for you")),
    "proposal.approved": Look("done", _("Approved")),
    "proposal.rejected": Look("stopped", _("Rejected")),
    "verdict.ALLOWED": Look("done", _("Allowed")),
    "verdict.NEED_CONFIRMATION": Look("paused", _("Needs a yes")),
    "verdict.FORBIDDEN": Look("stopped", _("Forbidden")),
    "verdict.UNAUTHORIZED": Look("stopped", _("Not for a guest")),
}


def look_of(state: str, of: str = "") -> Look:
    return LOOKS.get(f"{of}.{state}") or LOOKS[state]
