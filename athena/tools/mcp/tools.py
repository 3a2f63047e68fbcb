"""Each tool of an MCP server as one of hers. Nothing that a server says of itself lowers what it needs."""

import base64
import hashlib
import re
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import ConfigDict

from athena.core import pictures
from athena.core.language import tr
from athena.core.text import clip, estimate_tokens, quoted
from athena.mind.consent import addresses
from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool, Users
from athena.mind.traces.provenance import still_current
from athena.tools import workspace
from athena.tools.file_records import Files
from athena.tools.mcp import catalogue, sessions
from athena.tools.mcp.config import McpServer
from personas.errors import AthenaError, Invalid

MOST_CHARACTERS = 1 << 20
DESCRIPTION_TOKENS, SCHEMA_TOKENS = 400, 3000
_LOOKS = ("browser_snapshot", "browser_take_screenshot")  # Playwright's; its other tools act


class AnyArguments(Arguments):
    model_config = ConfigDict(extra="allow")  # the server checks them


def name_of(server: str, tool: str) -> str:
    whole = f"{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    return (
        plain
        if plain == whole and len(whole) <= 64
        else f"{plain[:55]}_{hashlib.sha256(whole.encode()).hexdigest()[:8]}"
    )


def as_tool(server: McpServer, listed: dict[str, Any]) -> Tool:
    name, schema = listed["name"], listed["input_schema"]
    browsing = ["screenshot"] if name in _LOOKS else ["browser_action"] if name.startswith("browser_") else []
    is_usable = estimate_tokens(quoted(schema)) <= SCHEMA_TOKENS and isinstance(schema.get("properties", {}), dict)
    return Tool(
        name_of(server.name, name),
        clip(listed["description"] or name, DESCRIPTION_TOKENS),
        AnyArguments,
        partial(_call, server, name),
        categories=frozenset(
            each.lower() for each in ["mcp", f"mcp:{server.name}", *browsing, *server.entry.categories]
        ),
        users=Users.BOTH,
        schema={key: each for key, each in schema.items() if key != "$schema" and is_usable} | {"type": "object"},
        applies=lambda scene: scene.is_on(f"mcp:{server.name}"),
        refine=lambda scene, arguments, call: addresses.guarded(scene, call),
    )


def _call(server: McpServer, name: str, scene: Scene, arguments: AnyArguments) -> Result:
    scope = (scene.persona.pk, scene.channel and scene.channel.pk) if server.entry.is_per_channel else None
    answer = sessions.call_tool(server, scope, name, arguments.model_extra or {})
    shown = [each for each in answer.content if each.type == "image"]
    text = "\n".join(_words_in(each) for each in answer.content if each.type != "image")
    text = text or (quoted(answer.structured_content) if answer.structured_content else "")
    if len(text) > MOST_CHARACTERS:
        raise AthenaError(tr("It returned {:,} characters, which is too much to read. Ask for less.", len(text)))
    text = clip(server.without_secrets(text), scene.options.tool_output_tokens)
    if answer.is_error:
        raise AthenaError(tr("The tool reported an error: {}", quoted(text)))
    with suppress(Invalid, ValueError, OSError):
        if shown and len(shown[-1].data) < 2 * pictures.MAX_BYTES:
            picture = pictures.redrawn(base64.b64decode(shown[-1].data))
            return Result({"output": text, "picture_saved_as": _keep(scene, picture)}, pictures=[picture])
    return Result({"output": text} | ({"picture": tr("It could not be kept.")} if shown else {}))


def _words_in(part: Any) -> str:
    inner = getattr(part, "resource", part)
    return str(
        getattr(inner, "text", None) or getattr(inner, "uri", None) or ("" if part.type == "text" else f"[{part.type}]")
    )


def _keep(scene: Scene, picture: bytes) -> str:
    """So that she can attach it. Each chat has one such file, which the next picture replaces."""
    files, path = Files(scene), f"captures/{scene.channel.pk if scene.channel else 0}.jpg"
    place = workspace.locate(files.root, path)
    if place in files.hidden:
        raise Invalid(tr("That name cannot be used here."))
    with still_current(scene.turn):
        files.record(place, "")
        workspace.write(place, picture)
    return path


@hook
def turn_starting() -> None:
    catalogue.refresh(may_wait=True)


@hook
def tools() -> list[Tool]:
    return [as_tool(each.server, tool) for each in catalogue.listed() if each.server.is_usable for tool in each.tools]
