"""Reading the world state from the database."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Any

from django.db.models import QuerySet

from athena.core.language import duration, tr
from athena.core.statements import prepared
from athena.core.text import clip, quoted
from athena.mind.context import attachments, intentions, persona_files, plugin_sections
from athena.mind.context.persona_files import character_of
from athena.mind.context.recollections import recollection_of
from athena.mind.life import moods, naps
from athena.mind.models import Attention, Stimulus, ToolCall, Turn
from athena.mind.prompt.world import Acquaintance, Cue, Picture, Place, Recollection, ShownCall, ShownMessage, World
from athena.mind.registry import DECIDE, SEND_MESSAGE, Scene
from athena.mind.traces.provenance import Seen
from channels_app import chats
from channels_app.models import Attachment, Channel, Delivery, Message
from memory.audience import Audience
from memory.briefing import Standing, brief
from memory.models import Memory
from memory.search.candidates import Limits
from memory.search.request import Search
from memory.search.terms import folded
from personas import mood
from personas.presence import presence_of

TOOL_CALLS_KEPT = 2
TURNS_LOOKED_AT = 60
PEOPLE_SHOWN = 8
MEMORIES_RECALLED = 16
LINES_OF_CONTEXT = 3


def load_world(
    scene: Scene, stimuli: Sequence[Stimulus], results: Mapping[int, str], meanwhile: Callable[[], None] = lambda: None
) -> tuple[World, Seen]:
    """`results` holds, by stimulus, what came of the confirmed calls that have just run.

    `meanwhile` is called while another core embeds the talk for recall.
    """
    channel, options, now, audience = scene.channel, scene.options, scene.now(), scene.audience()
    zone, seen = now.tzinfo or UTC, Seen(origins={channel.pk} if channel else set())
    messages = (
        chats.recent_messages(channel, upto=scene.turn.position, at_least=options.history_messages) if channel else []
    )
    attention = {each.pk: getattr(each.message, "attention", None) for each in stimuli}
    latest = {message.pk: message for message in messages}  # a voice message may just have been transcribed
    for stimulus in stimuli:
        stimulus.message = latest.get(stimulus.message_id or 0, stimulus.message)
    woke_her = [stimulus.message for stimulus in stimuli if stimulus.message]
    shown = [*messages, *woke_her]
    for message in shown:
        seen.add(message, used=message in woke_her)
        if message.reply_to_id and not message.is_hers:
            seen.seen_messages.add(message.reply_to_id)
    for held in filter(None, (stimulus.confirmation for stimulus in stimuli)):
        seen.seen_turns.update(held.tool_calls.values_list("turn", flat=True))

    # A note that was written where this chat may not listen is withheld, and she is only told that there was one.
    noted_ids = [each.memory_id for each in stimuli if each.memory_id]
    noted = list(audience.narrow(Memory.objects.filter(pk__in=noted_ids))) if noted_ids else []
    notes: dict[int | None, str] = {memory.pk: memory.text for memory in noted}
    for memory in noted:
        seen.add(memory, used=True)

    limits = Limits(skip_messages=[message.pk for message in shown], wanted=MEMORIES_RECALLED)
    search = Search(
        scene.persona, audience, _dialogue(messages, stimuli, notes.values()), now, scene.turn.requester_id, limits
    )
    search.get_ready()
    meanwhile()

    def told(items: Iterable[Message | Memory], *, used: bool = False) -> tuple[Recollection, ...]:
        items = list(items)
        for item in items:
            seen.add(item, used=used)
        return tuple(recollection_of(item, channel, zone) for item in items)

    plans = intentions.plans(audience, zone)
    media = attachments.media_of(shown)
    namesakes = _namesakes(shown, scene.persona.names)
    scene.speakers().update(message.sender_name for message in shown if not message.is_hers)
    said = partial(_said, zone=zone, media=media, namesakes=namesakes)
    pictures = attachments.pictures_in(messages, woke_her, media)
    why_closed = (
        scene.reach.why_not(channel.kind, is_proactive=not scene.turn.is_prompted) if channel and scene.reach else ""
    )
    history = _history(messages, _latest_calls(messages, audience, seen), said)
    character, lorebook = character_of(scene.persona), persona_files.lore_for(scene, messages, stimuli, notes.values())
    feeling, is_asleep = moods.mood_of(scene.persona, now), presence_of(scene.persona.pk).is_asleep
    is_asleep = is_asleep or (not scene.turn.is_prompted and naps.is_asleep_in(channel))
    present = _present(messages)
    briefing = brief(search, channel, list(present))
    behind_standings = (row for standing in briefing.standings.values() for row in standing.drawn_from)
    for memory in (*behind_standings, *(memory for memory, _ in plans)):
        seen.add(memory)
    world = World(
        character=character,
        now=now,
        cues=tuple(
            replace(
                _cue(stimulus, notes.get(stimulus.memory_id, ""), results.get(stimulus.pk, ""), now, said),
                **_why_woken(scene, stimulus.message, attention[stimulus.pk]),
            )
            for stimulus in stimuli
        ),
        place=Place(str(channel.key), channel.kind, channel.name, channel.topic, why_closed) if channel else None,
        history=history,
        pictures=tuple(Picture(said(message), content) for message, content in pictures),
        people=tuple(_acquaintance(said(present[person]), standing) for person, standing in briefing.standings.items()),
        summary=told(briefing.summary),
        lorebook=lorebook,
        asker=woke_her[-1].sender_name if woke_her else "",
        deep=told(briefing.deep),
        memories=told((hit.item for hit in briefing.recalled), used=True),
        habits=told(briefing.habits),
        elsewhere=told(briefing.elsewhere),
        plans=tuple(plan for _, plan in plans),
        contacts=() if channel else intentions.contacts(audience, zone),
        mood=tr(mood.in_words(feeling)),
        is_asleep=is_asleep,
        memory_tokens=options.memory_tokens,
        deep_tokens=options.deep_tokens,
    )
    return plugin_sections.enriched(scene, world), seen


def _dialogue(messages: Sequence[Message], stimuli: Sequence[Stimulus], notes: Iterable[str]) -> str:
    """What to recall for: a few lines of the talk, then, as one line, all that she is about to answer."""
    waking = {stimulus.message_id for stimulus in stimuli}
    senders = {stimulus.message.sender_id for stimulus in stimuli if stimulus.message}
    start = next((number for number, message in enumerate(messages) if message.pk in waking), len(messages))
    burst = [message.text for message in messages[start:] if message.sender_id in senders]
    latest = " ".join([*burst, *notes, *(stimulus.text for stimulus in stimuli)])
    lines = [clip(message.text, 60) for message in messages[max(start - LINES_OF_CONTEXT, 0) : start]]
    return "\n".join(" ".join(line.split()) for line in [*lines, clip(latest, 200)]) if latest.strip() else ""


def _namesakes(messages: Sequence[Message], her_names: Sequence[str]) -> set[int]:
    """The senders whose name someone else here has too, or who have gone by more than one."""
    pairs = {("".join(folded(each.sender_name).split()), each.sender_id) for each in messages if each.sender_id}
    bearers = Counter([*(name for name, _ in pairs), *("".join(folded(name).split()) for name in her_names)])
    names = Counter(sender for _, sender in pairs)
    return {sender for name, sender in pairs if bearers[name] > 1 or names[sender] > 1}


def _why_woken(scene: Scene, message: Message | None, attention: Attention | None) -> dict[str, Any]:
    if message is None or scene.channel is None:
        return {}
    signs = {
        "private": scene.channel.kind == Channel.Kind.PRIVATE,
        "mention": message.mentions_persona,
        "quote": message.reply_to is not None and message.reply_to.sender_id is None,
        "name": any(folded(name) in folded(message.text) for name in scene.persona.names),
    }
    why = next((name for name, is_there in signs.items() if is_there), "guess")
    return {"why": why, "chance": round(100 * attention.score) if attention else 100}


def _said(
    message: Message, *, zone: tzinfo, media: Mapping[int, list[Attachment]], namesakes: set[int]
) -> ShownMessage:
    sender = message.sender
    delivery = getattr(message, "delivery", None) if sender is None else None
    return ShownMessage(
        id=message.external_id,
        time=message.time.astimezone(zone),
        speaker=message.sender_name,
        speaker_id=sender.external_id if sender else "",
        text=message.text,
        is_hers=sender is None,
        is_bot=bool(sender and sender.is_bot),
        quotes=str(message.reply_to) if message.reply_to and sender else "",
        was_lost=bool(delivery and delivery.state in (Delivery.State.FAILED, Delivery.State.CANCELLED)),
        media=tuple((each.kind, each.note) for each in media.get(message.pk, [])),
        has_namesake=message.sender_id in namesakes,
    )


def _cue(stimulus: Stimulus, note: str, result: str, now: datetime, said: Callable[[Message], ShownMessage]) -> Cue:
    held = stimulus.confirmation
    return Cue(
        kind=stimulus.kind,
        said=said(stimulus.message) if stimulus.message else None,
        text=note or stimulus.text,
        minutes_late=(now - stimulus.created_at) // timedelta(minutes=1),
        delay=duration(now - stimulus.created_at) if stimulus.failed_at else "",
        data=stimulus.data,
        did=ShownCall(held.tool, quoted(held.arguments), result) if held else None,
    )


def _latest_calls(messages: Sequence[Message], audience: Audience, seen: Seen) -> list[ToolCall]:
    if not messages:
        return []
    latest = _calls_since(audience, messages[0].channel_id, messages[0].received_at)
    for call in latest:
        seen.seen_turns.add(call.turn_id)
        seen.origins.update(call.turn.origins)
    return latest


@prepared
def _calls_since(audience: Audience, channel_id: int, since: datetime) -> QuerySet[ToolCall]:
    recent = Turn.objects.filter(channel=channel_id).order_by("-pk").values("pk")[:TURNS_LOOKED_AT]
    # A result may hold memories that this chat was allowed then and is not now.
    turns = audience.narrow(Turn.objects.filter(pk__in=recent, is_scrubbed=False, is_delegated=False))
    calls = ToolCall.objects.filter(turn__in=turns, created_at__gte=since)
    calls = calls.exclude(name__in=[SEND_MESSAGE, DECIDE]).exclude(state=ToolCall.State.INVALID)
    return calls.select_related("turn").order_by("-created_at", "-id")[:TOOL_CALLS_KEPT]


def _history(
    messages: Sequence[Message], calls: Sequence[ToolCall], said: Callable[[Message], ShownMessage]
) -> tuple[ShownMessage | ShownCall, ...]:
    entries: list[tuple[datetime, ShownMessage | ShownCall]] = [
        (message.received_at, said(message)) for message in messages
    ]
    for call in calls:
        later = (index for index, (moment, _) in enumerate(entries) if moment > call.created_at)
        # What she was told about a held call is an order to ask, which she would follow again.
        result = tr("held for a yes") if call.confirmation_id and call.step_id else call.result
        did = ShownCall(call.name, call.arguments, result or tr("unknown: it was cut off"))
        entries.insert(next(later, len(entries)), (call.created_at, did))
    return tuple(entry for _, entry in entries)


def _present(messages: Sequence[Message]) -> dict[int, Message]:
    """The people who spoke last, latest first, each with their latest message."""
    latest: dict[int, Message] = {}
    for message in reversed(messages):
        if message.sender and len(latest) < PEOPLE_SHOWN:
            latest.setdefault(message.sender.person_id, message)
    return latest


def _acquaintance(latest: ShownMessage, standing: Standing) -> Acquaintance:
    notes = tuple(standing.notes)
    return Acquaintance(
        latest.speaker, latest.speaker_id, standing.feeling, standing.closeness, notes, latest.has_namesake
    )
