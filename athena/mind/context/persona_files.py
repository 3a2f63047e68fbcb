"""What her files give a turn, with their macros filled in."""

import json
from typing import Any

from athena.core import sql
from athena.mind.attention.topics import everyday_lines
from athena.mind.context.talk import Talk
from athena.mind.prompt.world import Character
from athena.mind.registry import Scene
from memory import lore
from personas.formats.native import voice_in
from personas.lore import macros, sections
from personas.models import Persona


def character_of(persona: Persona) -> Character:
    standing = f"{sections.split(persona.lore)[0]}\n\n{persona.constant_lore}".strip()
    names_them = macros.names_the_user(" ".join([persona.soul, standing, persona.manner]))
    return Character(
        name=persona.name,
        aliases=tuple(filter(None, dict.fromkeys([*persona.aliases, persona.nickname]))),
        language=persona.language,
        soul=_filled(persona, persona.soul).strip(),
        lore=_filled(persona, standing),
        manner=_filled(persona, voice_in(json.loads(persona.manner))),
        greeting=_filled(persona, next(iter(persona.greetings), "")),
        dialogues=tuple(_filled(persona, persona.example_dialogues)),
        calls_them=macros.stand_in(persona.language) if names_them else "",
    )


def lore_for(scene: Scene, stock: sql.Rows, talk: Talk) -> tuple[str, ...]:
    lines = [*(message.wording for message in (*talk.earlier, *talk.unread)), *talk.notes]
    limits: dict[str, Any] = {"unread": len(lines) - len(talk.earlier), "tokens": scene.options.lore_tokens}
    found = lore.called_for(scene.persona, stock, lines, small_talk=everyday_lines(), **limits)
    return tuple(_filled(scene.persona, found))


def _filled(persona: Persona, value: Any) -> Any:
    return macros.expand(value, char=persona.nickname or persona.name, user=macros.stand_in(persona.language))
