"""What an endpoint's refusals taught us about the requests that it accepts."""

import hashlib
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.core.table_cache import cached
from athena.llm.models import Endpoint, Lesson
from athena.llm.quirks import Quirks
from athena.llm.types import Profile, Request

_QUIRKS = {field.name for field in fields(Quirks)}


def apply(profile: Profile, lessons: Collection[Lesson]) -> Profile:
    """A later lesson wins. One that is due to be tried again is left out."""
    changes: dict[str, Any] = {each.setting: each.value for each in lessons if not each.is_due}
    changes["context_window"] = min(changes.get("context_window", profile.context_window), profile.context_window)
    quirks = replace(profile.quirks, **{key: value for key, value in changes.items() if key in _QUIRKS})
    return replace(profile, quirks=quirks, **{key: value for key, value in changes.items() if key not in _QUIRKS})


def drawn(configured: Profile, changes: dict[str, Any], words: str) -> list[Lesson]:
    """Not stored yet: a lesson counts only once a request has gone through with it."""
    about = {"endpoint": configured.name, "model": configured.model, "mark": _mark(configured)}
    return [
        Lesson(**about, setting=setting, value=value, words=words, learned_at=timezone.now())
        for setting, value in changes.items()
    ]


def recall(configured: Profile) -> list[Lesson]:
    lessons = _stored(configured.name)
    if outdated := [each for each in lessons if each.mark != _mark(configured)]:
        forget(configured.name, [each.setting for each in outdated])
    return [each for each in lessons if each not in outdated]


def revise(known: Collection[Lesson], new: Collection[Lesson], accepted: Request) -> None:
    """After a request went through: keep what made it pass, and drop what it has shown to be over."""
    shown = {"has_tools": accepted.tools, "can_see": accepted.pictures}
    for lesson in known:
        if lesson.is_due and (
            accepted.estimate_tokens() > lesson.value if lesson.setting == "context_window" else shown[lesson.setting]
        ):
            forget(lesson.endpoint, [lesson.setting])
    for lesson in new:
        Lesson.objects.bulk_create(
            [lesson],
            update_conflicts=True,
            unique_fields=["endpoint", "setting"],
            update_fields=["model", "mark", "value", "words", "learned_at"],
        )


def forget(endpoint: str, only: Collection[str] = ()) -> None:
    """All of an endpoint's lessons, or those about some settings."""
    Lesson.objects.filter(Q(setting__in=only) if only else Q(), endpoint=endpoint).delete()


def current() -> QuerySet[Lesson]:
    """Those of endpoints that still exist."""
    unstored = "environment" if settings.ATHENA_ENVIRONMENT_ENDPOINT else "local"
    return Lesson.objects.filter(Q(endpoint__in=Endpoint.objects.values("name")) | Q(endpoint=unstored))


@cached(Lesson)
def _stored(endpoint: str) -> list[Lesson]:
    return list(Lesson.objects.filter(endpoint=endpoint))


def _mark(configured: Profile) -> str:
    return hashlib.sha256(f"{configured.base_url} {configured.model}".encode()).hexdigest()
