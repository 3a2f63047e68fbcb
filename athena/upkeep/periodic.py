"""What is looked at now and then. The clock is a key in Redis, so losing it only brings a round forward."""

from contextlib import suppress

from django.core.cache import cache
from redis import RedisError

from athena.core.queue import enqueue
from athena.upkeep import backup_schedule, chores
from athena.upkeep.backups import backup_folder, later
from athena.upkeep.retention import pruner
from personas.options import Options

OPTIONS = tuple(name for name in Options.model_fields if name.endswith("_days") or name.startswith("backup"))
_ROUND, _ROUND_SECONDS = "upkeep:round", 60
_PRUNING, _PRUNING_SECONDS = "upkeep:pruning", 3600


def enqueue_if_due() -> None:
    """All that a turn worker does for it."""
    with suppress(RedisError):
        if cache.add(_ROUND, True, _ROUND_SECONDS):
            enqueue("athena.upkeep.tasks.make_round", [], queue="background", expires=_ROUND_SECONDS)


def make_round() -> None:
    chores.sweep()
    backup_schedule.start_if_due()
    if cache.add(_PRUNING, True, _PRUNING_SECONDS):
        backup_folder.tidy()
        if not pruner.prune(seconds=_ROUND_SECONDS / 2):
            cache.delete(_PRUNING)  # the next round goes on with it
    later.keep_up()


def bring_forward() -> None:
    with suppress(RedisError):
        cache.delete_many([_PRUNING, _ROUND])
