"""What her files give a turn, with their macros filled in."""

import json
from typing import Any

from athena.mind.prompt.world import Character
from personas.formats.native import last_word_in, voice_in
from personas.lore import macros, sections
from personas.models import Persona


def character_of(persona: Persona) -> Character:
    standing = f"{sections.split(persona.lore)[0]}\n\n{persona.constant_lore}".strip()
    names_them = macros.names_the_user(" ".join([persona.soul, standing, persona.manner]))
    manner = json.loads(persona.manner)
    return Character(
        name=persona.name,
        aliases=tuple(filter(None, dict.fromkeys([*persona.aliases, persona.nickname]))),
        language=persona.language,
        soul=_filled(persona, persona.soul).strip(),
        lore=_filled(persona, standing),
        manner=_filled(persona, voice_in(manner)),
        last_word=_filled(persona, last_word_in(manner)).strip(),
        greeting=_filled(persona, next(iter(persona.greetings), "")),
        dialogues=tuple(_filled(persona, persona.example_dialogues)),
        calls_them=macros.stand_in(persona.language) if names_them else "",
    )


def _filled(persona: Persona, value: Any) -> Any:
    return macros.expand(value, char=persona.nickname or persona.name, user=macros.stand_in(persona.language))
