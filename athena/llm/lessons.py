"""What an endpoint's refusals taught us. PostgreSQL keeps it, and Redis holds a copy so that a reply need not ask."""

import hashlib
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.core import shared_cache
from athena.llm.models import Endpoint, Lesson
from athena.llm.quirks import Quirks
from athena.llm.types import Profile, Request

COPY_SECONDS = 3600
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
    lessons: list[Lesson] | None = shared_cache.read(_key(configured.name))
    if lessons is None:
        lessons = list(Lesson.objects.filter(endpoint=configured.name))
        shared_cache.write(_key(configured.name), lessons, COPY_SECONDS, unless_there=True)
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
        _copy(lesson.endpoint)


def forget(endpoint: str, only: Collection[str] = ()) -> None:
    """All of an endpoint's lessons, or those about some settings."""
    Lesson.objects.filter(Q(setting__in=only) if only else Q(), endpoint=endpoint).delete()
    _copy(endpoint)
    # A worker may copy the old rows again until this commits.
    transaction.on_commit(lambda: _copy(endpoint))


def current() -> QuerySet[Lesson]:
    """Those of endpoints that still exist."""
    unstored = "environment" if settings.ATHENA_ENVIRONMENT_ENDPOINT else "local"
    return Lesson.objects.filter(Q(endpoint__in=Endpoint.objects.values("name")) | Q(endpoint=unstored))


def _copy(endpoint: str) -> None:
    shared_cache.write(_key(endpoint), list(Lesson.objects.filter(endpoint=endpoint)), COPY_SECONDS)


def _key(endpoint: str) -> str:
    return f"lessons-of:{endpoint}"


def _mark(configured: Profile) -> str:
    return hashlib.sha256(f"{configured.base_url} {configured.model}".encode()).hexdigest()
