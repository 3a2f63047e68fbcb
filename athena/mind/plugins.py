"""Loading plugins, and calling each so that its failure is only its own."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import PurePath
from typing import Any, TypeVar

import pluggy
from django.db import OperationalError
from django.db.models import F
from django.utils import timezone

from athena.core.leases import LeaseLost
from athena.mind import hooks, plugin_limits
from athena.mind.models import PluginFault
from athena.mind.registry import Scene

BUILT_IN = "athena."
Value = TypeVar("Value")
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

    def ask(function: Callable[..., Any], arguments: list[Scene | None]) -> list[Any]:
        return [] if (answer := function(*arguments)) is None else [read(answer)]

    installed()
    answers = []
    for each in getattr(manager.hook, hook).get_hookimpls():
        if scene is None or scene.is_on(f"plugin:{each.plugin_name}"):
            with isolated(each.plugin_name, hook):
                found = limited(each.plugin_name, hook, partial(ask, each.function, [scene][: len(each.argnames)]))
                answers += [(each.plugin_name, answer) for answer in found]
    return answers


def limited(plugin: str, doing: str, function: Callable[[], Value], *, is_a_tool: bool = False) -> Value:
    """Call it inside `isolated`. Athena's own hooks set their own limits, and so need no thread."""
    if plugin.startswith(BUILT_IN):
        return function()
    seconds = plugin_limits.TOOL_SECONDS if is_a_tool else plugin_limits.HOOK_SECONDS
    return plugin_limits.within(seconds, f"{plugin} {doing}", function)


@contextmanager
def isolated(plugin: str, doing: str) -> Iterator[None]:
    try:
        yield
    except (LeaseLost, OperationalError):
        raise
    except plugin_limits.Resting:
        logger.info("The plugin %s is left out of %s, where it was cut off before", plugin, doing)
    except plugin_limits.CutOff as error:
        logger.error("The plugin %s hung in %s. %s", plugin, doing, error)
        report(plugin, doing, str(error))
    except (Exception, SystemExit) as error:
        logger.error("The plugin %s failed in %s", plugin, doing, exc_info=error)
        # Where, and not its message, which may quote a chat.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        report(plugin, doing, f"{type(error).__name__} at {PurePath(frame.filename).name}:{frame.lineno}")


def report(plugin: str, doing: str, cause: str) -> None:
    PluginFault.objects.bulk_create([PluginFault(plugin=plugin, doing=doing)], ignore_conflicts=True)
    PluginFault.objects.filter(plugin=plugin, doing=doing).update(cause=cause, count=F("count") + 1, at=timezone.now())
