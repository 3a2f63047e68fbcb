"""Reading the world state from the database."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from django.utils import timezone

from athena.mind.models import Stimulus, ToolCall
from athena.mind.registry import DECIDE, SEND_MESSAGE, Scene
from athena.mind.world import Acquaintance, Character, Cue, Did, Place, Recollection, Said, World
from channels_app import chats
from channels_app.models import Channel, Delivery, Message
from memory.authored import starting_relationship
from memory.models import Episode
from personas.models import Persona
from personas.text import quoted

TOOL_CALLS_KEPT = 2
PEOPLE_SHOWN = 8


def character_of(persona: Persona) -> Character:
    return Character(
        name=persona.name,
        aliases=tuple(persona.aliases),
        language=persona.language,
        soul=persona.soul.strip(),
        lore=persona.lore.strip(),
        manner=json.loads(persona.manner),
    )


def observe(scene: Scene, stimuli: Sequence[Stimulus], results: Mapping[int, str]) -> World:
    """`results` holds, by stimulus, what came of the confirmed calls that have just run."""
    channel, options = scene.channel, scene.options
    zone = ZoneInfo((channel and channel.time_zone) or options.time_zone)
    messages = (
        chats.recent_messages(channel, upto=scene.turn.position, at_least=options.history_messages) if channel else []
    )
    episodes = Episode.objects.filter(persona=scene.persona).order_by("pk")
    return World(
        character=character_of(scene.persona),
        now=timezone.now().astimezone(zone),
        cues=tuple(_cue(stimulus, results.get(stimulus.pk, ""), zone) for stimulus in stimuli),
        place=Place(str(channel.key), channel.kind, channel.name, channel.topic) if channel else None,
        history=_history(channel, messages, zone) if channel else (),
        people=_people(scene.persona, messages),
        memories=tuple(Recollection(episode.kind, episode.text, episode.date) for episode in episodes),
    )


def _said(message: Message, zone: tzinfo) -> Said:
    sender = message.sender
    delivery = getattr(message, "delivery", None) if sender is None else None
    return Said(
        id=message.external_id,
        time=message.time.astimezone(zone),
        speaker=message.sender_name,
        speaker_id=sender.external_id if sender else "",
        text=message.text,
        is_hers=sender is None,
        is_bot=bool(sender and sender.is_bot),
        quotes=str(message.reply_to) if message.reply_to else "",
        was_lost=bool(delivery and delivery.state == Delivery.State.FAILED),
    )


def _cue(stimulus: Stimulus, result: str, zone: tzinfo) -> Cue:
    held = stimulus.confirmation
    return Cue(
        kind=stimulus.kind,
        said=_said(stimulus.message, zone) if stimulus.message else None,
        text=stimulus.text,
        data=stimulus.data,
        did=Did(held.tool, quoted(held.arguments), result) if held else None,
    )


def _history(channel: Channel, messages: Sequence[Message], zone: tzinfo) -> tuple[Said | Did, ...]:
    if not messages:
        return ()
    calls = ToolCall.objects.filter(turn__channel=channel, created_at__gte=messages[0].received_at)
    calls = calls.exclude(name__in=[SEND_MESSAGE, DECIDE]).exclude(state=ToolCall.State.INVALID)
    entries: list[tuple[datetime, Said | Did]] = [(message.received_at, _said(message, zone)) for message in messages]
    for call in calls.order_by("-id")[:TOOL_CALLS_KEPT]:
        later = (index for index, (moment, _) in enumerate(entries) if moment > call.created_at)
        did = Did(call.name, call.arguments, call.result or "unknown: it was cut off")
        entries.insert(next(later, len(entries)), (call.created_at, did))
    return tuple(entry for _, entry in entries)


def _people(persona: Persona, messages: Sequence[Message]) -> tuple[Acquaintance, ...]:
    latest = {message.sender.external_id: message.sender_name for message in messages if message.sender}
    start = starting_relationship(persona.pk) if latest else None
    if start is None:
        return ()
    return tuple(
        Acquaintance(name, sender_id, start.feeling, start.closeness, tuple(start.notes))
        for sender_id, name in list(latest.items())[-PEOPLE_SHOWN:]
    )
