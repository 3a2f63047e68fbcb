"""The built-in platforms, and those that packages add under the entry point `athena.platforms`."""

import logging
from functools import cache
from importlib.metadata import entry_points

from channels_app.platforms import discord, ilink, milky, onebot11, onebot12, qqbot, satori, telegram, webhook
from channels_app.platforms.description import Platform
from personas.errors import NotFound

logger = logging.getLogger(__name__)


@cache
def platforms() -> dict[str, Platform]:
    built_in = (onebot11, milky, telegram, satori, discord, onebot12, qqbot, ilink, webhook)
    found = {each.PLATFORM.name: each.PLATFORM for each in built_in}
    for point in entry_points(group="athena.platforms"):
        try:
            added = point.load()
            found.setdefault(added.name, added)
        except Exception:
            logger.exception("The platform %s could not be loaded, and is left out", point.name)
    return found


def platform_named(name: str) -> Platform:
    if name not in platforms():
        raise NotFound(f"There is no adapter {name!r}. They are: {', '.join(platforms())}.")
    return platforms()[name]


def described(name: str) -> Platform:
    """A connection outlives the package that added its adapter, and must still be shown, and deleted."""
    return platforms().get(name) or Platform(name, name, adapter="")
