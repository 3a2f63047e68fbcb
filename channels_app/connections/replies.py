"""Fitting what she says into as many messages as the place allows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from athena.core.language import tr, tr_phrase
from athena.core.rows import update
from athena.core.text import estimate_tokens
from channels_app import people
from channels_app.bubbles import cut_to_length, split_bubbles
from channels_app.connections.abilities import Reach, renders_markdown, why_cannot
from channels_app.models import Attachment, Channel, Delivery, Message
from channels_app.outbox import Bubble
from channels_app.plain_text import as_plain_text
from channels_app.platforms.description import Ability
from personas.errors import Conflict

SHORTEST_PAUSE, LONGEST_PAUSE = 0.4, 6.0  # seconds
MOST_MENTIONS = 5
GESTURES = (Ability.REACT, Ability.POKE, Ability.WITHDRAW)  # each is also the name of a message's act


@dataclass(frozen=True, kw_only=True)
class Utterance:
    """Something that she says or does, before it is cut into bubbles."""

    text: str = ""  # with a spoken file, what it says
    file: Attachment | None = None
    last_line: str = ""  # written by code, and sent exactly as it is
    act: str = ""
    whom: Mapping[str, str] = field(default_factory=dict)  # for a poke: the name, by id
    answers: Message | None = None
    quotes: bool = False
    is_proactive: bool = False
    is_an_approach: bool = False  # she is writing first, and not delivering a reminder or a result
    most_bubbles: int = 1
    typing_speed: float = 0
    follows_her_own: bool = False  # so even its first bubble takes time to type


def as_bubbles(channel: Channel, reach: Reach | None, said: Utterance) -> list[Bubble]:
    """Uses up replies of the channel's window. A refusal's message is for her."""
    if why := _why_not(channel, reach, said):
        raise Conflict(tr_phrase("It was not sent. {}", why))
    if said.act in GESTURES:
        delivery = Delivery(is_proactive=said.is_proactive, quotes=said.act != Ability.POKE)
        delivery.encrypted_context = reach.window.encrypted_context if reach and reach.window else ""
        return [Bubble(said.text, delivery, act=said.act, mentions=said.whom)]
    is_spoken = bool(said.file and said.file.is_transcribed)
    texts = [] if is_spoken else _texts(channel, reach, said)
    parts: list[tuple[str, Attachment | None]] = [(text, None) for text in texts]
    parts += [(said.text if is_spoken else "", said.file)] if said.file else []
    may_mention = channel.kind == Channel.Kind.GROUP and "@" in said.text and not (said.last_line or is_spoken)
    members = people.members_by_id(channel) if may_mention and not why_cannot(channel, reach, Ability.MENTION) else {}
    bubbles = []
    for number, (text, file) in enumerate(parts, 1):
        delivery = Delivery(is_proactive=said.is_proactive)
        delivery.quotes = number == 1 and said.quotes and not why_cannot(channel, reach, Ability.QUOTE)
        delivery.pause = pause_for(text, said.typing_speed) if number > 1 or said.follows_her_own else 0
        if reach and reach.window:  # fixed now, so that another try is the same request
            delivery.encrypted_context, delivery.number = reach.window.encrypted_context, reach.window.used + number
            delivery.expires_at = reach.closes_at
            if said.answers and said.answers.encrypted_context and reach.closes_at is None:  # not counted there
                delivery.encrypted_context = said.answers.encrypted_context
        bubbles.append(Bubble(text, delivery, file, act=said.act, mentions=mentioned_in(text, members)))
    if reach and reach.window:
        update(reach.window, used=reach.window.used + len(bubbles))
    return bubbles


def pause_for(text: str, typing_speed: float) -> float:
    return round(min(SHORTEST_PAUSE + estimate_tokens(text) / typing_speed, LONGEST_PAUSE), 2) if typing_speed else 0


def mentioned_in(text: str, members: Mapping[str, str]) -> dict[str, str]:
    """The members whose name follows an @. A name that two of them have calls neither."""
    names, found = list(members.values()), dict[str, str]()
    for person, name in sorted(members.items(), key=lambda member: -len(member[1])):
        if f"@{name}" in text:
            text, count = re.subn(rf"(?<![0-9A-Za-z])@{re.escape(name)}(?![0-9A-Za-z])", " ", text)
            if count and names.count(name) == 1 and len(found) < MOST_MENTIONS:
                found[person] = name
    return found


def _why_not(channel: Channel, reach: Reach | None, said: Utterance) -> str:
    needed = said.file.kind if said.file else said.act if said.act in GESTURES else ""
    why = reach.why_not(channel.kind, is_proactive=said.is_proactive) if reach else ""
    return why or (why_cannot(channel, reach, Ability(needed)) if needed else "")


def _texts(channel: Channel, reach: Reach | None, said: Utterance) -> list[str]:
    """Bubbles are merged until they fit the replies that are left, and cut where one is too long for the platform."""
    most = 1 if channel.is_turn_based or said.last_line else said.most_bubbles
    shown = str if renders_markdown(channel, reach) else as_plain_text
    left = reach.replies_left if reach else None
    room = len(said.text + said.last_line) if left is None else left - (said.file is not None)
    for count in range(max(min(most, room), 1), 0, -1):
        texts = [shown(each) for each in split_bubbles(said.text, count)]
        texts = ["\n".join([*texts, said.last_line])] if said.last_line else texts
        if reach is None:
            return texts
        platform = reach.platform
        texts = [piece for each in texts for piece in cut_to_length(each, platform.longest, platform.measure)]
        if len(texts) <= room:
            return texts
    raise Conflict(
        tr(
            "It was not sent: it is too much for the {} messages of {} characters "
            "that the platform allows before someone writes again.",
            left,
            platform.longest,
        )
    )
