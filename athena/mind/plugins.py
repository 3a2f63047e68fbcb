"""Loading plugins, and calling each so that its failure is only its own."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import PurePath
from typing import Any

import pluggy
from django.db import OperationalError
from django.db.models import F
from django.utils import timezone

from athena.core.leases import LeaseLost
from athena.mind import hooks
from athena.mind.models import PluginFault
from athena.mind.registry import Scene

BUILT_IN = "athena."
logger = logging.getLogger(__name__)
manager = pluggy.PluginManager("athena")
manager.add_hookspecs(hooks)


@dataclass(frozen=True)
class Installed:
    name: str
    package: str
    problem: str = ""  # why it could not be loaded


@cache
def installed() -> list[Installed]:
    """On first use, so that a plugin can import any part of Athena."""
    found: list[Installed] = []
    for point in entry_points(group="athena.plugins"):
        package, problem = f"{point.dist.name} {point.dist.version}" if point.dist else "", ""
        try:
            manager.register(point.load(), point.name)
            manager.check_pending()
        except (Exception, SystemExit) as error:
            logger.error("The plugin %s could not be loaded, and is left out", point.name, exc_info=error)
            problem = f"{type(error).__name__}: {error}"
            if manager.has_plugin(point.name) and point.name not in [each.name for each in found]:
                manager.unregister(name=point.name)
        found.append(Installed(point.name, package, problem))
    return found


def hooks_of(name: str) -> list[str]:
    plugin = manager.get_plugin(name)
    return [caller.name for caller in (manager.get_hookcallers(plugin) if plugin else None) or []]


def is_heard(hook: str) -> bool:
    installed()
    return bool(getattr(manager.hook, hook).get_hookimpls())


def call(hook: str, scene: Scene | None, read: Callable[[Any], Any] = lambda value: value) -> list[tuple[str, Any]]:
    """Each plugin's name and answer. `read` runs under the same guard, so an answer of the wrong shape is a fault."""
    installed()
    answers = []
    for each in getattr(manager.hook, hook).get_hookimpls():
        if scene is None or scene.is_on(f"plugin:{each.plugin_name}"):
            with isolated(each.plugin_name, hook):
                answer = each.function(*[scene][: len(each.argnames)])
                answers += [] if answer is None else [(each.plugin_name, read(answer))]
    return answers


@contextmanager
def isolated(plugin: str, doing: str) -> Iterator[None]:
    try:
        yield
    except (LeaseLost, OperationalError):
        raise
    except (Exception, SystemExit) as error:
        logger.error("The plugin %s failed in %s", plugin, doing, exc_info=error)
        # Where, and not its message, which may quote a chat.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        report(plugin, doing, f"{type(error).__name__} at {PurePath(frame.filename).name}:{frame.lineno}")


def report(plugin: str, doing: str, cause: str) -> None:
    PluginFault.objects.bulk_create([PluginFault(plugin=plugin, doing=doing)], ignore_conflicts=True)
    PluginFault.objects.filter(plugin=plugin, doing=doing).update(cause=cause, count=F("count") + 1, at=timezone.now())
