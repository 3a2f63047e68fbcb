"""Values that workers share through Redis. Each can be found out again, so an outage only costs time."""

from contextlib import suppress
from functools import cache
from typing import Any

from django.core.cache import BaseCache, caches
from redis import RedisError


def read(key: str) -> Any:
    with suppress(RedisError):
        return _cache().get(key)
    return None


def write(key: str, value: Any, seconds: int, *, unless_there: bool = False) -> None:
    with suppress(RedisError):
        (_cache().add if unless_there else _cache().set)(key, value, seconds)


@cache
def _cache() -> BaseCache:
    """Django's `cache` would connect again in each of a worker's threads."""
    return caches["default"]
