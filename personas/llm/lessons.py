"""What an endpoint's refusals taught us, shared between workers. Losing it costs one more refusal."""

import hashlib
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache
from typing import Any

from django.core.cache import BaseCache, caches
from redis import RedisError

from personas.llm.quirks import Quirks
from personas.llm.types import Profile

REMEMBER_SECONDS = 3600
_QUIRKS = {field.name for field in fields(Quirks)}


def apply(profile: Profile, lessons: dict[str, Any]) -> Profile:
    quirks = replace(profile.quirks, **{key: value for key, value in lessons.items() if key in _QUIRKS})
    return replace(profile, quirks=quirks, **{key: value for key, value in lessons.items() if key not in _QUIRKS})


def recall(configured: Profile) -> dict[str, Any]:
    with suppress(RedisError):
        return dict(_shared().get(_key(configured), {}))
    return {}


def remember(configured: Profile, lessons: dict[str, Any]) -> None:
    with suppress(RedisError):
        _shared().set(_key(configured), lessons, REMEMBER_SECONDS)


@cache
def _shared() -> BaseCache:
    """Django's `cache` would connect again in each of a worker's threads."""
    return caches["default"]


def _key(configured: Profile) -> str:
    """Any change that the operator makes to the endpoint starts afresh."""
    return "lessons:" + hashlib.sha256(repr(configured).encode()).hexdigest()
