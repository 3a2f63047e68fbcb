"""The prompt outside a turn: printed for the operator, and tried out before a change to it is stored."""

from datetime import UTC, datetime

from athena.mind import registry
from athena.mind.models import Turn
from athena.mind.observing import character_of
from athena.mind.prompt.builder import build_prompt, build_system, join
from athena.mind.prompt.overrides import read_overrides
from athena.mind.registry import Scene
from athena.mind.world import Acquaintance, Character, Contact, Cue, Did, Place, Plan, Recollection, Said, World
from athena.safety import policy
from channels_app.models import Channel
from personas.config import options_for
from personas.llm import routing
from personas.llm.models import DEFAULT_CONTEXT_WINDOW, Task
from personas.llm.types import Profile
from personas.models import Persona
from personas.options import Options


def system_prompt(persona: Persona) -> str:
    """As her next turn in a chat would have it. No model is called or started."""
    options = options_for(persona.pk)
    scene = Scene(persona, Channel(persona=persona, kind=Channel.Kind.PRIVATE), Turn(persona=persona), options)
    tools = [tool.definition for tool in registry.offered(scene, policy.in_force().rules)]
    profile = routing.expected_profile(Task.REPLY, persona.pk)
    return join(build_system(character_of(persona), profile, tools, read_overrides(options)), "system")


def check_overrides(options: Options) -> None:
    """Render every section once, so that a mistake is refused now instead of failing her next turn."""
    now = datetime(2000, 1, 1, tzinfo=UTC)
    said = Said("1", now, "name", "id", "text")
    world = World(
        character=Character("name", (), "en", "soul", "lore", {}),
        now=now,
        cues=(Cue("message", said),),
        place=Place("platform:id", "group", "name", "topic"),
        history=(said, Did("tool", "{}", "{}")),
        plans=(Plan(1, "goal", "text"),),
        contacts=(Contact("name", "id", "", 0),),
        people=(Acquaintance("name", "id", "feeling", 0, ()),),
        **dict.fromkeys(["summary", "deep", "memories", "habits", "elsewhere"], (Recollection("episode", "text"),)),  # type: ignore[arg-type]
    )
    build_prompt(world, Profile("", "", "model", "", DEFAULT_CONTEXT_WINDOW), [], read_overrides(options))
