"""The entries of her lore that this turn calls for, with their macros filled in."""

from collections.abc import Sequence
from datetime import datetime

from babel.dates import format_date

from athena.core import sql
from athena.core.text import clip, quoted
from athena.mind.attention.topics import everyday_lines
from athena.mind.context.talk import Talk
from athena.mind.prompt.world import Character
from athena.mind.registry import Scene
from channels_app.models import Message
from memory import lore
from personas.lore import macros
from personas.lore.activation import Line, Moment

LONGEST_QUOTE = 200


def lore_for(scene: Scene, her: Character, stock: sql.Rows, talk: Talk) -> dict[str, tuple[str, ...]]:
    """By the section of the prompt. The chat itself is cached, so what belongs inside it comes after it instead."""
    persona, messages = scene.persona, [*talk.earlier, *talk.unread]
    lines = [Line(each.wording, each.position or 0, each.is_hers, each.pk) for each in messages]
    lines += [Line(note, Moment(lines).count) for note in talk.notes]
    char, seed = persona.nickname or persona.name, Moment(lines).seed
    speaker = next((each.sender_name for each in reversed(messages) if not each.is_hers), "")

    def as_key(text: str) -> str:
        return macros.put_in(macros.expand(text, char=char, user="{{user}}", seed=seed), {"user": speaker})

    def as_shown(text: str) -> str:
        filled = macros.expand(text, char=char, user=macros.stand_in(persona.language), seed=seed)
        return macros.put_in(filled, _of_the_moment(scene.now(), messages, her.language)) if "{{" in filled else filled

    found = lore.called_for(
        persona,
        stock,
        lines,
        unread=len(lines) - len(talk.earlier),
        tokens=scene.options.lore_tokens,
        small_talk=everyday_lines(),
        fill=as_key,
    )
    sections = {
        "lorebook": [each.content for each in found if each.chat_depth is None],
        "late_lore": [each.content for each in found if each.chat_depth],
        "last_word": [*(each.content for each in found if each.chat_depth == 0), her.last_word],
    }
    return {name: tuple(filter(None, map(as_shown, texts))) for name, texts in sections.items()}


def _of_the_moment(now: datetime, messages: Sequence[Message], language: str) -> dict[str, str]:
    def last(*hers: bool) -> str:
        """In quotes, since what people wrote must not read as her lore."""
        text = next((each.wording for each in reversed(messages) if each.is_hers in hers), "")
        return quoted(clip(text, LONGEST_QUOTE))

    locale = "zh" if language == "zh" else "en"
    return {
        "time": f"{now:%H:%M}",
        "isotime": f"{now:%H:%M}",
        "date": format_date(now, "long", locale),
        "isodate": f"{now:%Y-%m-%d}",
        "weekday": format_date(now, "EEEE", locale),
        "lastmessage": last(True, False),
        "lastusermessage": last(False),
        "lastcharmessage": last(True),
    }
