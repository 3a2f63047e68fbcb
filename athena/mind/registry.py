"""What a tool is, and the tools that have registered with the mind."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils import timezone
from pydantic import BaseModel, ConfigDict

from athena.mind.models import Turn
from athena.mind.provenance import Seen
from athena.safety.rules import Level, Rules
from athena.safety.verdicts import Call, level_of
from channels_app import chats
from channels_app.connections.abilities import Reach, reach_of
from channels_app.models import Channel, Delivery
from memory.audience import Audience, audience_in
from personas.models import Persona
from personas.options import Options

SEND_MESSAGE = "send_message"
DECIDE = "persona_decide"


class Arguments(BaseModel):
    # Models invent extra arguments, and write ids as numbers. Neither is worth another model call.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Scene:
    """Where, and for whom, a tool runs."""

    persona: Persona
    channel: Channel | None
    turn: Turn
    options: Options

    def audience(self) -> Audience:
        return audience_in(self.persona.pk, self.channel)

    @cached_property
    def reach(self) -> Reach | None:
        """As it was when the turn began."""
        return reach_of(self.channel) if self.channel else None

    def now(self) -> datetime:
        return timezone.now().astimezone(chats.zone_of(self.channel, self.options))


@dataclass(frozen=True)
class Result:
    data: dict[str, Any] = field(default_factory=dict)
    ends_turn: bool = False  # she has nothing to learn from it, so the model need not be called again
    deliveries: list[Delivery] = field(default_factory=list)
    seen: Seen = field(default_factory=Seen)  # the messages and memories that `data` shows


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Scene, Any], Result]  # raises AthenaError with a message for the model
    level: Level | None = None  # built-in tools have a default
    categories: frozenset[str] = frozenset()
    is_read_only: bool = False
    is_transactional: bool = False  # its whole effect is in the database, so it commits with its record
    applies: Callable[[Scene], bool] = lambda scene: True
    idle_arguments: Callable[[Scene], Collection[str]] = lambda scene: ()  # those that cannot work there
    # Lets the arguments change what the safety layer is asked, as when a message goes to another channel.
    refine: Callable[[Scene, Any, Call], Call] = lambda scene, arguments, call: call

    def as_call(self, arguments: Any = None) -> Call:
        is_read_only_builtin = self.is_read_only and self.level is not None
        return Call(self.name, arguments, self.categories, self.level, is_read_only_builtin=is_read_only_builtin)

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        return _lean(self.arguments.model_json_schema() | {"description": None})

    def definition(self, scene: Scene) -> dict[str, Any]:
        idle = self.idle_arguments(scene)
        working = {name: each for name, each in self._parameters["properties"].items() if name not in idle}
        parameters = self._parameters | {"properties": working}
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }


_tools: dict[str, Tool] = {}


def register(tool: Tool) -> None:
    _tools[tool.name] = tool


def every_tool() -> list[Tool]:
    return list(_tools.values())


def find(name: str, scene: Scene) -> Tool | None:
    tool = _tools.get(name)
    return tool if tool and tool.applies(scene) else None


def offered(scene: Scene, rules: Rules) -> list[Tool]:
    """Only what can work here, in a fixed order, since the list is part of the cached prefix."""
    usable = [tool for tool in _tools.values() if tool.applies(scene)]
    return [
        tool for tool in usable if tool.name == SEND_MESSAGE or level_of(rules, tool.as_call())[0] < Level.FORBIDDEN
    ]


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop what costs tokens on every call, and the `anyOf` of optional fields, which some providers refuse."""
    if choices := [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]:
        schema = choices[0] | schema
    lean: dict[str, Any] = {key: schema[key] for key in ("type", "description", "enum", "required") if schema.get(key)}
    if "const" in schema:
        lean["enum"] = [schema["const"]]
    if "items" in schema:
        lean["items"] = _lean(schema["items"])
    if "properties" in schema:
        # Models write arguments in this order, and the required text should stream first.
        order = sorted(schema["properties"], key=lambda name: name not in (*schema.get("required", ()), "action"))
        lean["properties"] = {name: _lean(schema["properties"][name]) for name in order}
    return lean
