"""The tools that plugins offer, and which of them work in a scene."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from athena.core.language import tr
from athena.core.text import clip, quoted
from athena.mind import plugins
from athena.mind.consent import addresses
from athena.mind.registry import SEND_MESSAGE, Result, Scene, Tool, Users
from athena.safety.rules import Level, Rules
from athena.safety.verdicts import Call, level_of
from personas.errors import AthenaError

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # what providers accept


def every_tool(scene: Scene) -> list[Tool]:
    """Whether or not they apply there. The order is fixed, since the list is part of the cached prefix."""
    return scene.once("tools", lambda: _gather(scene))


def find(name: str, scene: Scene) -> Tool | None:
    return next((tool for tool in every_tool(scene) if tool.name == name and _works(tool, scene)), None)


def offered(scene: Scene, rules: Rules) -> list[Tool]:
    return [
        tool
        for tool in every_tool(scene)
        if _works(tool, scene) and (tool.name == SEND_MESSAGE or level_of(rules, tool.as_call())[0] < Level.FORBIDDEN)
    ]


def _works(tool: Tool, scene: Scene) -> bool:
    is_for_it = (Users.WORKER if scene.turn.is_delegated else Users.HER) in tool.users
    is_wanted = scene.only_tools is None or tool.name in scene.only_tools
    return is_for_it and is_wanted and tool.name not in scene.options.tools_off and tool.applies(scene)


def _gather(scene: Scene) -> list[Tool]:
    found: dict[str, Tool] = {}
    for plugin, tools in plugins.call("tools", scene, lambda answer: list(map(_checked, answer))):
        for tool in tools:
            if tool.name in found or not _NAME.fullmatch(str(tool.name)):
                plugins.report(plugin, "tools", f"The tool name {tool.name!r} is taken, or is not valid.")
            else:
                found[tool.name] = tool if plugin.startswith(plugins.BUILT_IN) else _guarded(plugin, tool)
    return list(found.values())


def _checked(tool: Tool) -> Tool:
    return replace(
        tool,
        level=None if tool.level is None else Level(tool.level),
        users=Users(tool.users),
        categories=frozenset(map(str, tool.categories)),
    )


def _guarded(plugin: str, tool: Tool) -> Tool:
    """One that breaks or hangs is not offered, or not allowed, or costs one tool error."""
    limited = partial(plugins.limited, plugin, tool.name)

    def applies(scene: Scene) -> bool:
        with plugins.isolated(plugin, tool.name):
            return bool(limited(lambda: tool.applies(scene) and quoted(tool.definition(scene))))
        return False

    def refine(scene: Scene, arguments: Any, call: Call) -> Call:
        with plugins.isolated(plugin, tool.name):
            return addresses.guarded(scene, limited(lambda: tool.refine(scene, arguments, call)))
        return replace(call, minimum_level=Level.FORBIDDEN)

    def describe(scene: Scene, arguments: Any) -> str:
        with plugins.isolated(plugin, tool.name):
            return " ".join(limited(lambda: tool.describe(scene, arguments)).split())
        return ""

    def run(scene: Scene, arguments: Any) -> Result:
        def work() -> Result:
            return tool.run(scene, tool.prepare(scene, arguments) if tool.prepare else arguments)

        refusal = AthenaError(tr("The tool broke. It may or may not have had its effect."))
        with plugins.isolated(plugin, tool.name):
            try:
                result = limited(work, is_a_tool=True)
            except AthenaError as error:
                refusal = error
            else:
                written = quoted({**result.data})
                cut = clip(written, scene.options.tool_output_tokens)
                return result if cut == written else replace(result, data={"shortened": cut})
        raise refusal

    return replace(
        tool, applies=applies, refine=refine, describe=describe, run=run, prepare=None, is_transactional=False
    )
