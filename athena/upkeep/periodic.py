"""What is looked at now and then, with no task queued unless there is work. Losing Redis only brings it forward."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from django.core.cache import cache
from django.db import OperationalError
from redis import RedisError

from athena.core.database import release_connection
from athena.core.storage import copies
from athena.mind import sweep as mind_sweep
from athena.mind.attention import fits
from athena.safety import policy
from athena.tools import jobs
from athena.tools.mcp import catalogue
from athena.upkeep import alerts, backup_schedule, chores, operations
from athena.upkeep.backups import backup_folder, later
from athena.upkeep.retention import pruner
from memory import tasks as memory_tasks
from personas.options import Options

OPTIONS = tuple(name for name in Options.model_fields if name.endswith("_days") or name.startswith("backup"))
_ROUND, _ROUND_SECONDS = "upkeep:round", 60
_PRUNING, _PRUNING_SECONDS = "upkeep:pruning", 3600
SWEEP_SECONDS = 2

logger = logging.getLogger(__name__)


def sweep() -> None:
    """Fires what is due and finds work that nobody holds. One process for the installation does this."""
    for part in (mind_sweep.sweep, jobs.sweep, operations.sweep, memory_tasks.enqueue_those_due, alerts.send_if_due):
        with _logged():
            part()


def refresh_this_worker() -> None:
    """What each turn worker keeps for itself."""
    catalogue.refresh(may_wait=False)
    copies.refresh_if_stale()
    policy.in_force()  # so that a valid edit is kept, and a bad one logged, even while she is idle


def make_round_if_due() -> None:
    """Once a minute, in whichever background worker comes first."""
    if cache.add(_ROUND, True, _ROUND_SECONDS):
        make_round()


def repeat(work: Callable[[], None]) -> NoReturn:
    while True:
        for step in (work, release_connection):
            with _logged():
                step()
        time.sleep(SWEEP_SECONDS)


@contextmanager
def _logged() -> Iterator[None]:
    try:
        yield
    except (OperationalError, RedisError) as error:
        logger.warning("Periodic work waits for PostgreSQL or Redis: %s", error)
    except Exception:
        logger.exception("Periodic work failed, and is tried again")


def make_round() -> None:
    chores.sweep()
    backup_schedule.start_if_due()
    if cache.add(_PRUNING, True, _PRUNING_SECONDS):
        backup_folder.tidy()
        if not pruner.prune(seconds=_ROUND_SECONDS / 2):
            cache.delete(_PRUNING)  # the next round goes on with it
    later.keep_up()
    fits.refit_if_due()


def bring_forward() -> None:
    with suppress(RedisError):
        cache.delete_many([_PRUNING, _ROUND])
