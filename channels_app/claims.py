"""The one-time code that makes whoever sends it her owner, so that nobody has to look up an id."""

import re
import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from channels_app.account_links import LETTERS
from channels_app.models import ClaimCode
from channels_app.tombstones import digest

LASTS = timedelta(minutes=30)
_WRITTEN = re.compile(r"[/／](?:claim|认领)(?:@\S+)?\s*([A-Z2-9]{10})\b", re.I)


def new_code(persona_id: int) -> str:
    """It replaces any earlier one."""
    code = "".join(secrets.choice(LETTERS) for _ in range(10))
    fields = {"digest": digest(code), "expires_at": timezone.now() + LASTS}
    ClaimCode.objects.update_or_create(persona_id=persona_id, defaults=fields)
    return code


def holds_the_code(persona_id: int, text: str) -> bool:
    return _matching(persona_id, text).exists()


def redeem(persona_id: int, text: str) -> bool:
    return bool(_matching(persona_id, text).delete()[0])


def _matching(persona_id: int, text: str) -> QuerySet[ClaimCode]:
    if (found := _WRITTEN.search(text)) is None:
        return ClaimCode.objects.none()
    return ClaimCode.objects.filter(persona=persona_id, digest=digest(found[1].upper()), expires_at__gt=timezone.now())
