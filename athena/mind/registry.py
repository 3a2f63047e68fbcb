"""What a tool is."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Flag, auto
from functools import cache
from typing import Any, TypeVar

from django.utils import timezone
from pydantic import BaseModel, ConfigDict

from athena.core import sql
from athena.core.language import tr
from athena.mind import switches
from athena.mind.models import Stimulus, Turn
from athena.mind.traces.provenance import Seen
from athena.safety.models import Confirmation
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from channels_app import chats
from channels_app.connections.abilities import Reach, ask_reach, why_cannot
from channels_app.models import Channel, Delivery, Person, Role
from channels_app.platforms.description import Ability
from memory.audience import Audience, audience_in
from personas.models import Persona
from personas.options import Options

SEND_MESSAGE = "send_message"
DECIDE = "persona_decide"
Value = TypeVar("Value")


class Users(Flag):
    HER = auto()
    WORKER = auto()  # on a task that she handed over
    BOTH = HER | WORKER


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
    only_tools: Collection[str] | None = None
    stimuli: list[Stimulus] = field(default_factory=list)  # what woke her, oldest first
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, name: str, read: Callable[[], Value]) -> Value:
        """Read on first use, and the same for the rest of the turn."""
        if name not in self._kept:
            self._kept[name] = read()
        kept: Value = self._kept[name]
        return kept

    def said(self) -> set[tuple[int, str, str]]:
        """What she has sent in this turn: the channel, the words and the file."""
        return self.once("said", set)

    def speakers(self) -> set[str]:
        """The names on the lines that she has been shown in this turn."""
        return self.once("speakers", set)

    def questions(self) -> list[Confirmation]:
        """Held calls that she knows of. What she next says here asks about one, and carries its line."""
        return self.once("questions", list)

    def askers(self) -> list[Person]:
        """Who woke her, or wanted the timer or task that did: the highest role first, and then the latest."""
        woke_her = self.turn.stimuli.select_related("person", "asker").order_by("-pk") if self.turn.pk else ()
        people = dict.fromkeys(filter(None, (each.person or each.asker for each in woke_her)))
        return sorted(people, key=lambda person: -Role(person.role).rank)

    @property
    def asker(self) -> Person | None:
        return next(iter(self.askers()), None)

    @property
    def speaks_for_all_chats(self) -> bool:
        """A chat changes only that chat, unless it is an owner who asks. With no chat, it is her own idea."""
        return self.turn.role == Role.OWNER or (self.channel is None and not self.turn.role)

    def is_on(self, subject: str) -> bool:
        channel_id = self.channel.pk if self.channel else None
        return subject not in self.once("switches", lambda: switches.switched_off(self.persona.pk, channel_id))

    def audience(self) -> Audience:
        return audience_in(self.persona.pk, self.channel)

    def ask_reach(self) -> sql.Pending[Reach | None]:
        return self.once("reach", lambda: ask_reach(self.channel) if self.channel else sql.Pending(lambda: None))

    @property
    def reach(self) -> Reach | None:
        """What she can send here, as it was when the turn began."""
        return self.ask_reach().get()

    def is_woken_by(self, *kinds: str) -> bool:
        """By these alone."""
        return bool(self.stimuli) and all(each.kind in kinds for each in self.stimuli)

    def can(self, ability: Ability) -> bool:
        return self.channel is not None and not why_cannot(self.channel, self.reach, ability)

    def now(self) -> datetime:
        """In the chat's time zone."""
        return timezone.now().astimezone(chats.zone_of(self.channel, self.options))


@dataclass(frozen=True)
class Result:
    data: dict[str, Any] = field(default_factory=dict)
    ends_turn: bool = False  # she has nothing to learn from it, so the model need not be called again
    is_as_expected: bool = False  # she need not see this result, so the turn ends if a call beside it ends it
    deliveries: list[Delivery] = field(default_factory=list)
    seen: Seen = field(default_factory=Seen)  # the messages and memories that `data` shows
    pictures: list[bytes] = field(default_factory=list)  # JPEG, for a model that can see


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Scene, Any], Result]  # raises AthenaError with a message for the model
    level: Level | None = None  # where safety.yaml does not list it; None needs confirmation
    categories: frozenset[str] = frozenset()
    is_read_only: bool = False  # it changes nothing, so a turn that is cut off after it can be run again
    is_transactional: bool = False  # its whole effect is in the database, so it commits with its record
    # Slow work for a transactional tool, done first and outside the transaction. `run` is given what it returns.
    prepare: Callable[[Scene, Any], Any] | None = None
    needs_preparing: Callable[[Any], bool] = lambda arguments: True
    users: Users = Users.HER
    schema: dict[str, Any] | None = None  # offered as it is, instead of that of `arguments`
    applies: Callable[[Scene], bool] = lambda scene: True
    idle_arguments: Callable[[Scene], Collection[str]] = lambda scene: ()  # those that cannot work there
    choices: Callable[[Scene], Mapping[str, list[str]]] = lambda scene: {}  # by argument: the values that work there
    # Lets the arguments change what the safety layer is asked, as when a message goes to another channel.
    refine: Callable[[Scene, Any, Call], Call] = lambda scene, arguments, call: call
    # What a call would do, for whoever is asked for a yes. Where it is empty, they are shown the name and arguments.
    describe: Callable[[Scene, Any], str] = lambda scene, arguments: ""

    def as_call(self, arguments: Any = None) -> Call:
        is_read_only_builtin = self.is_read_only and self.level is not None
        return Call(self.name, arguments, self.categories, self.level, is_read_only_builtin=is_read_only_builtin)

    def definition(self, scene: Scene) -> dict[str, Any]:
        idle, whole = self.idle_arguments(scene), self.schema or _schema_of(self.arguments)
        working = {name: each for name, each in whole.get("properties", {}).items() if name not in idle}
        working |= {name: working[name] | {"enum": values} for name, values in self.choices(scene).items()}
        parameters = whole | {"properties": {name: _translated(each) for name, each in working.items()}}
        return {
            "type": "function",
            "function": {"name": self.name, "description": tr(self.description), "parameters": parameters},
        }


def _translated(argument: Any) -> Any:
    described = isinstance(argument, dict) and isinstance(argument.get("description"), str)
    return argument | {"description": tr(argument["description"])} if described else argument


@cache
def _schema_of(arguments: type[Arguments]) -> dict[str, Any]:
    return _lean(arguments.model_json_schema() | {"description": None})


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
