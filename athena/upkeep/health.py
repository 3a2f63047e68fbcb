"""Whether a message would be processed right now."""

from contextlib import suppress

from django.core.cache import cache
from django.db import Error, connection
from redis import RedisError

PULSE_SECONDS = 1
_PULSE_LASTS = {"web": 600, "turns": 5, "background": 30}  # the web process only says that it has started


def pulse(process: str) -> None:
    with suppress(RedisError):
        cache.set(f"pulse:{process}", True, _PULSE_LASTS[process])


def forget_pulses() -> None:
    cache.delete_many([f"pulse:{process}" for process in _PULSE_LASTS])


def silent_processes() -> list[str]:
    with suppress(RedisError):
        return [process for process in _PULSE_LASTS if not cache.get(f"pulse:{process}")]
    return list(_PULSE_LASTS)


def checks() -> dict[str, bool]:
    results = {"database": False, "redis": False, "worker": False}
    with suppress(RedisError):
        results |= {"worker": bool(cache.get("pulse:turns")), "redis": True}
    with suppress(Error), connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        results["database"] = True
    return results
