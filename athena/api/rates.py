"""How often a token may call. Each web process counts for itself, in memory, so it costs no query."""

import math
import threading
import time
from collections.abc import Hashable

from django.conf import settings

from channels_app.models import Token
from channels_app.tokens import Access
from personas.errors import AthenaError

BURST_SECONDS = 20
_MOST_REMEMBERED = 10_000  # beyond this, callers who owe nothing are dropped

# For each caller, when the calls made so far would have ended, had they come evenly at the allowed rate.
_paid_until: dict[Hashable, float] = {}
_lock = threading.Lock()


class TooOften(AthenaError):
    code = "rate_limited"

    def __init__(self, per_second: float, wait: float) -> None:
        self.retry_after = math.ceil(wait)
        super().__init__(
            f"This token is over its {per_second:g} calls a second. Send it again in {self.retry_after} s."
        )


def spend(access: Access) -> None:
    """Count one request or frame. One that is refused is not counted."""
    is_client = access.scope == Token.Scope.CLIENT
    per_second = settings.ATHENA_CLIENT_RATE if is_client else settings.ATHENA_RATE
    if per_second <= 0:
        return
    # Each user counts apart, so that one browser cannot use up its front end's calls.
    caller, now = (access.token_id or access.name, access.user), time.monotonic()
    with _lock:
        if caller not in _paid_until and len(_paid_until) >= _MOST_REMEMBERED:
            for each in [each for each, until in _paid_until.items() if until <= now]:
                del _paid_until[each]
        owed = max(_paid_until.get(caller, now) - now, 0)
        if owed >= BURST_SECONDS:
            raise TooOften(per_second, max(owed - BURST_SECONDS, 1))
        _paid_until[caller] = now + owed + 1 / per_second
