"""What a failed request means, and what to try next."""

import re
from dataclasses import asdict
from typing import Any

from athena.core.phrases import edited, phrase
from athena.core.text import storable
from athena.llm.quirks import ABOUT_THE_KEY, OVERFLOW, STATED_WINDOW, lessons_in
from athena.llm.types import ModelError, Profile, Request

SMALLEST_WINDOW = 512
_OUTAGES = (402, 404, 408, 409, 429)  # no credit, no such model, and three ways of being busy
_ABOUT_PICTURES = re.compile(r"image|vision|multi-?modal", re.I)
_KEY_LIKE = re.compile(r"\b(sk|key)-[\w*.-]{8,}")


class CallFailed(ModelError):
    def __init__(
        self,
        cause: str,
        profile: Profile,
        status: int | None = None,
        retry_after: float | None = None,
        *,
        was_reached: bool = True,
    ) -> None:
        # Providers echo the key in their errors, and this text goes into traces and logs.
        if len(profile.api_key) >= 4:
            cause = edited(cause, lambda text: text.replace(profile.api_key, "[key]"))
        self.cause = edited(cause, lambda text: storable(_KEY_LIKE.sub("[key]", text))[:600])
        self.status = status
        self.retry_after = retry_after
        self.may_have_cost = was_reached and status is None
        self.is_outage = status is None or status in _OUTAGES or status >= 500 or self.is_about_the_key
        hint = phrase(" Check its API key.") if self.is_about_the_key else ""
        super().__init__(phrase("The model endpoint {!r} failed: {}.{}", profile.name, self.cause, hint))

    @property
    def is_about_the_key(self) -> bool:
        return self.status == 401 or (self.status == 403 and bool(ABOUT_THE_KEY.search(self.cause)))

    @property
    def may_pass(self) -> bool:
        if self.status is None:
            return True
        return (self.status in (408, 409, 429) or self.status >= 500) and "insufficient_quota" not in self.cause

    def lesson(self, profile: Profile, request: Request) -> dict[str, Any]:
        """A change to the profile that answers this refusal; empty if there is none left to try."""
        if self.status == 429 or self.is_about_the_key:
            return {}
        blind: dict[str, Any] = {"can_see": False} if request.pictures else {}
        if OVERFLOW.search(self.cause):
            return self._smaller_window(profile, request)
        if self.status == 413:
            return blind or self._smaller_window(profile, request)
        if blind and self.status and _ABOUT_PICTURES.search(self.cause):
            return blind
        known = asdict(profile.quirks) | {"has_tools": profile.has_tools and bool(request.tools)}
        untried = (change for change in lessons_in(self.cause) if not change.items() <= known.items())
        # A model that cannot see refuses in many words, so any refusal left over is put down to the pictures.
        return next(untried, blind if self.status in (400, 415, 422) else {}) if self.status else {}

    def _smaller_window(self, profile: Profile, request: Request) -> dict[str, Any]:
        stated = STATED_WINDOW.search(self.cause)
        if stated and int(stated[1]) < profile.context_window:
            window = int(stated[1])
        else:
            # Its tokenizer counts more than we do, or it does not say how much it takes.
            window = min(profile.context_window, request.estimate_tokens() + profile.output_tokens) * 3 // 4
        return {"context_window": window} if window >= SMALLEST_WINDOW else {}
