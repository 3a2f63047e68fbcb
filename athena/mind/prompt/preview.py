"""The prompt outside a turn: printed for the operator, and tried out before a change to it is stored."""

from collections.abc import Mapping
from datetime import UTC, datetime

from athena.mind import registry
from athena.mind.models import Turn
from athena.mind.observing import character_of
from athena.mind.prompt.builder import Part, build_prompt, build_system, join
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
from personas.services import take_on_files


def system_prompt(persona: Persona) -> str:
    return join(system_sections(persona, character_of(persona)), "system")


def system_sections(persona: Persona, her: Character) -> list[Part]:
    """As her next turn in a chat would have them. No model is called or started."""
    scene = imagined_scene(persona)
    tools = [tool.definition(scene) for tool in registry.offered(scene, policy.in_force().rules)]
    return build_system(her, routing.expected_profile(Task.REPLY, persona.pk), tools, read_overrides(scene.options))


def imagined_scene(persona: Persona) -> Scene:
    """A private chat that is not stored."""
    return Scene(
        persona, Channel(persona=persona, kind=Channel.Kind.PRIVATE), Turn(persona=persona), options_for(persona.pk)
    )


def character_from(persona: Persona, files: Mapping[str, str]) -> Character:
    """Who she would be with these files, which are not saved."""
    draft = Persona(slug=persona.slug, name=persona.name)
    take_on_files(draft, files)
    return character_of(draft)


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
