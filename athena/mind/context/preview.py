"""The prompt outside a turn: printed for the operator, and tried out before a change to it is stored."""

from collections.abc import Mapping
from datetime import UTC, datetime

from athena.core.language import speaking
from athena.llm import routing
from athena.llm.models import DEFAULT_CONTEXT_WINDOW, Task
from athena.llm.types import Profile
from athena.mind import toolbox
from athena.mind.context import plugin_sections
from athena.mind.context.persona_files import character_of
from athena.mind.models import Turn
from athena.mind.prompt.builder import Part, build_prompt, build_system, join
from athena.mind.prompt.overrides import read_overrides
from athena.mind.prompt.sections import SECTIONS
from athena.mind.prompt.world import (
    Acquaintance,
    Character,
    Contact,
    Cue,
    Intention,
    Place,
    Recollection,
    ShownCall,
    ShownMessage,
    World,
)
from athena.mind.registry import Scene
from athena.safety import policy
from channels_app.chat_options import options_in
from channels_app.models import Channel, Transport
from personas.errors import Invalid
from personas.models import Persona
from personas.options import Options
from personas.services import take_on_files


def system_prompt(persona: Persona) -> str:
    return join(system_sections(persona, character_of(persona)), "system")


def system_sections(persona: Persona, her: Character) -> list[Part]:
    """As her next turn in a chat would have them. No model is called or started."""
    scene = imagined_scene(persona)
    with speaking(her.language):
        tools = [tool.definition(scene) for tool in toolbox.offered(scene, policy.in_force().rules)]
    profile, added = (
        routing.expected_profile(Task.REPLY, persona.pk),
        plugin_sections.for_the_system_message(scene, her),
    )
    return build_system(her, profile, tools, read_overrides(scene.options), added)


def imagined_scene(persona: Persona) -> Scene:
    """A private chat that is not stored."""
    channel = Channel(persona=persona, kind=Channel.Kind.PRIVATE, transport=Transport.SOCKET)
    return Scene(persona, channel, Turn(persona=persona), options_in(persona.pk, channel))


def character_from(persona: Persona, files: Mapping[str, str]) -> Character:
    """Who she would be with these files, which are not saved."""
    draft = Persona(slug=persona.slug, name=persona.name, constant_lore=persona.constant_lore)
    take_on_files(draft, files)
    return character_of(draft)


def check_overrides(options: Options) -> None:
    """Render every section once, so that a mistake is refused now instead of failing her next turn."""
    known = [*SECTIONS, *plugin_sections.sections()]
    for key in ("prompt_sections_off", "prompt_sections"):
        for name in getattr(options, key):
            if name not in known:
                raise Invalid(f"There is no section {name!r}. They are: {', '.join(known)}.", field=key)
    now = datetime(2000, 1, 1, tzinfo=UTC)
    said = ShownMessage("1", now, "name", "id", "text")
    world = World(
        character=Character("name", (), "en", "soul", "lore", {}),
        now=now,
        cues=(Cue("message", said),),
        place=Place("platform:id", "group", "name", "topic"),
        history=(said, ShownCall("tool", "{}", "{}")),
        lorebook=("text",),
        late_lore=("text",),
        last_word=("text",),
        plans=(Intention(1, "goal", "text"),),
        contacts=(Contact("name", "id", "", 0),),
        people=(Acquaintance("name", "id", "feeling", 0, ()),),
        **dict.fromkeys(["summary", "deep", "memories", "habits", "elsewhere"], (Recollection("episode", "text"),)),  # type: ignore[arg-type]
    )
    build_prompt(world, Profile("", "", "model", "", DEFAULT_CONTEXT_WINDOW), [], read_overrides(options))
