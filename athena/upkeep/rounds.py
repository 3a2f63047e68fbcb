"""What is looked at now and then. The clock is a key in Redis, so losing it only brings a round forward."""

from contextlib import suppress

from django.core.cache import cache
from redis import RedisError

from athena.mind.ringing import ring
from athena.upkeep import chores
from athena.upkeep.backups import later, schedule, shelf
from athena.upkeep.retention import pruning
from personas.options import Options

OPTIONS = tuple(name for name in Options.model_fields if name.endswith("_days") or name.startswith("backup"))
_ROUND, _ROUND_SECONDS = "upkeep:round", 60
_PRUNING, _PRUNING_SECONDS = "upkeep:pruning", 3600


def ring_if_due() -> None:
    """All that a turn worker does for it."""
    with suppress(RedisError):
        if cache.add(_ROUND, True, _ROUND_SECONDS):
            ring("athena.upkeep.tasks.make_round", [], queue="background", expires=_ROUND_SECONDS)


def make_round() -> None:
    chores.sweep()
    schedule.start_if_due()
    if cache.add(_PRUNING, True, _PRUNING_SECONDS):
        shelf.tidy()
        if not pruning.prune(seconds=_ROUND_SECONDS / 2):
            cache.delete(_PRUNING)  # the next round goes on with it
    later.keep_up()


def bring_forward() -> None:
    with suppress(RedisError):
        cache.delete_many([_PRUNING, _ROUND])
