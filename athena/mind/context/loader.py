"""Reading the world state from the database."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from athena.core import sql
from athena.core.language import dated, duration, tr
from athena.core.text import quoted
from athena.mind import toolbox
from athena.mind.context import attachments, her_day, intentions, plugin_sections
from athena.mind.context.history import ShownHistory, ask_latest_calls
from athena.mind.context.lorebooks import lore_for
from athena.mind.context.persona_files import character_of
from athena.mind.context.recollections import as_profile_line, as_recalled, recollection_of
from athena.mind.context.talk import Talk
from athena.mind.life import moods, naps
from athena.mind.models import Attention, Stimulus
from athena.mind.prompt.world import (
    Acquaintance,
    Cue,
    Picture,
    Place,
    Recollection,
    ShownCall,
    ShownMessage,
    Stirring,
    World,
)
from athena.mind.registry import Scene
from athena.mind.traces.provenance import Seen
from channels_app import chats, people
from channels_app.models import Channel, Message
from channels_app.platforms.description import Ability
from memory import lore, nicknames
from memory.audience import Audience
from memory.briefing import Standing, ask_briefing
from memory.models import Memory
from memory.search.candidates import Limits
from memory.search.request import Search
from memory.search.terms import folded
from personas import mood
from personas.presence import ask_presence

PEOPLE_SHOWN = 8
MEMORIES_RECALLED = 16


def load_world(
    scene: Scene, results: Mapping[int, str], meanwhile: Callable[[], None] = lambda: None
) -> tuple[World, Seen]:
    """`results` holds, by stimulus, what came of the confirmed calls that have just run.

    `meanwhile` is called while another core embeds the talk for recall.
    """
    persona, channel, options, stimuli, now = scene.persona, scene.channel, scene.options, scene.stimuli, scene.now()
    zone, seen = now.tzinfo or UTC, Seen(origins={channel.pk} if channel else set())

    # One batch reads what depends only on the chat.
    recent = chats.ask_recent(channel, upto=scene.turn.position, at_least=options.history_messages) if channel else None
    presence, lore_stock = ask_presence(persona.pk), lore.ask_stock(persona.pk)
    place, audience = _ask_place(scene), scene.audience()
    messages, lost = (recent.get().messages, recent.get().lost) if recent else ([], set())
    attention = {each.pk: getattr(each.message, "attention", None) for each in stimuli}
    woke_her, notes = _what_woke_her(stimuli, messages, audience, seen)
    shown, present, talk = [*messages, *woke_her], _present(messages), Talk(messages, stimuli, notes.values())
    scene.speakers().update(message.sender_name for message in shown if not message.is_hers)

    # A second reads what depends on the audience and the talk. Recall takes a few more.
    limits = Limits(skip_messages=[message.pk for message in shown], wanted=MEMORIES_RECALLED)
    earlier = [message.pk for message in talk.just_before]
    search = Search(persona, audience, talk.to_recall_for(), now, scene.turn.requester_id, limits, earlier)
    search.get_ready()
    media, calls = attachments.ask_media(shown), ask_latest_calls(messages, audience)
    plans, asked_briefing = (
        intentions.ask_plans(audience, zone),
        ask_briefing(search, channel, list(present), talk.latest()),
    )
    feeling, is_her_own_time = (
        moods.ask_feeling(persona, channel, audience, now),
        scene.is_woken_by(*Stimulus.HER_OWN_TIME),
    )
    her_now = now.astimezone(chats.zone_of(None, options))
    day = her_day.ask_day(audience, her_now, seen, is_whole=is_her_own_time)
    meanwhile()
    briefing = asked_briefing.get()
    history = ShownHistory(shown, lost=lost, media=media.get(), her_names=persona.names, zone=zone)
    lines, pictures = history.lines(messages, calls.get()), attachments.pictures_in(messages, woke_her, media.get())
    character = character_of(persona)
    from_lore = lore_for(scene, character, lore_stock.get(), talk)

    for message in shown:
        seen.add(message, used=message in woke_her)
        seen.seen_messages.update(
            [message.reply_to_id] if message.reply_to_id and (message.sender_id or message.act) else []
        )
    for call in calls.get():
        seen.seen_turns.add(call.turn_id)
        seen.origins.update(call.turn.origins)
    behind_standings = (row for standing in briefing.standings.values() for row in standing.drawn_from)
    for memory in (*behind_standings, *briefing.profiles, *(memory for memory, _ in plans.get())):
        seen.add(memory)
    for hit in (*briefing.recalled, *briefing.also_recalled):
        seen.add(hit.item, used=True)

    def told(items: Sequence[Message | Memory]) -> tuple[Recollection, ...]:
        for item in items:
            seen.add(item)
        return tuple(recollection_of(item, channel, zone) for item in items)

    world = World(
        character=character,
        now=now,
        her_now=her_now if her_now.utcoffset() != now.utcoffset() else None,
        cues=tuple(
            replace(
                _cue(stimulus, notes.get(stimulus.memory_id, ""), results.get(stimulus.pk, ""), now, history.line),
                **_why_woken(scene, stimulus.message, attention[stimulus.pk]),
            )
            for stimulus in stimuli
        ),
        place=place.get(),
        history=lines,
        pictures=tuple(
            Picture(history.line(message), content, bool(each.description), each.pk)
            for message, each, content in pictures
        ),
        people=tuple(_acquaintance(history.line(present[who]), bond) for who, bond in briefing.standings.items()),
        summary=told(briefing.summary),
        lorebook=from_lore["lorebook"],
        late_lore=from_lore["late_lore"],
        last_word=from_lore["last_word"],
        asker=woke_her[-1].sender_name if woke_her else "",
        deep=told(briefing.deep),
        memories=tuple(as_recalled(hit, channel, zone) for hit in briefing.recalled),
        habits=told(briefing.habits),
        elsewhere=told(briefing.elsewhere),
        plans=tuple(plan for _, plan in plans.get()),
        # What she writes in her diary or in a note is open, so she is shown no names from private chats for it.
        contacts=()
        if channel or scene.is_woken_by(Stimulus.EVENING, Stimulus.READING)
        else intentions.contacts(audience, now),
        mood=tr(mood.in_words(feeling.get().mood)),
        tone=mood.tone_of(feeling.get().mood),
        stirring=_stirring(feeling.get(), now, seen),
        day=day.get(),
        own_time=her_day.own_time(scene, audience, seen, can_read=is_her_own_time and _can_read(scene)),
        profiles=tuple(map(as_profile_line, briefing.profiles)),
        slang=told(briefing.slang),
        style=told(briefing.style),
        is_asleep=presence.get().is_asleep or (not scene.turn.is_prompted and naps.is_asleep_in(channel)),
        memory_tokens=options.memory_tokens,
        deep_tokens=options.deep_tokens,
    )
    return plugin_sections.enriched(scene, world), seen


def _what_woke_her(
    stimuli: Sequence[Stimulus], messages: Sequence[Message], audience: Audience, seen: Seen
) -> tuple[list[Message], dict[int | None, str]]:
    """The messages, and by id the notes of timers and the like."""
    latest = {message.pk: message for message in messages}  # a voice message may just have been transcribed
    for stimulus in stimuli:
        stimulus.message = latest.get(stimulus.message_id or 0, stimulus.message)
        if stimulus.confirmation:
            seen.seen_turns.update(stimulus.confirmation.tool_calls.values_list("turn", flat=True))
    # A note that was written where this chat may not listen is withheld, and she is only told that there was one.
    noted_ids = [each.memory_id for each in stimuli if each.memory_id]
    noted = list(audience.narrow(Memory.objects.filter(pk__in=noted_ids))) if noted_ids else []
    for memory in noted:
        seen.add(memory, used=True)
    return [each.message for each in stimuli if each.message], {memory.pk: memory.text for memory in noted}


def _can_read(scene: Scene) -> bool:
    """Whether she has a way to search the web."""
    return toolbox.find("web_search", replace(scene, only_tools=None)) is not None


def _stirring(feeling: moods.Feeling, now: datetime, seen: Seen) -> Stirring | None:
    if feeling.stirred_at is None:
        return None
    if cause := feeling.cause:
        seen.add(cause)
    return Stirring(duration(now - feeling.stirred_at), *((cause.sender_name, cause.wording) if cause else ()))


def _ask_place(scene: Scene) -> sql.Pending[Place | None]:
    if (channel := scene.channel) is None:
        return sql.Pending(lambda: None)
    reach, is_group = scene.ask_reach(), channel.kind == Channel.Kind.GROUP
    leaders = people.ask_leaders(channel) if is_group else None

    def as_place() -> Place:
        here = reach.get()
        return Place(
            str(channel.key),
            channel.kind,
            channel.name,
            channel.topic,
            why_closed=here.why_not(channel.kind, is_proactive=not scene.turn.is_prompted) if here else "",
            note=scene.options.chat_note.strip(),
            reply_length=scene.options.reply_length,
            leaders=tuple(leaders.get()) if leaders else (),
            nicknames=tuple(nicknames.in_channel(channel)),
            unanswered=channel.unanswered,
            can_mention=is_group and scene.can(Ability.MENTION),
        )

    return sql.Pending(as_place)


def _why_woken(scene: Scene, message: Message | None, attention: Attention | None) -> dict[str, Any]:
    if message is None or scene.channel is None:
        return {}
    signs = {
        "act": bool(message.act),
        "private": scene.channel.kind == Channel.Kind.PRIVATE,
        "mention": message.mentions_persona,
        "quote": message.reply_to is not None and message.reply_to.sender_id is None,
        "name": any(
            folded(name) in folded(message.text)
            for name in (*scene.persona.names, *nicknames.in_channel(scene.channel))
        ),
    }
    why = next((name for name, is_there in signs.items() if is_there), "guess")
    return {"why": why, "chance": round(100 * attention.score) if attention else 100}


def _cue(stimulus: Stimulus, note: str, result: str, now: datetime, said: Callable[[Message], ShownMessage]) -> Cue:
    held = stimulus.confirmation
    return Cue(
        kind=stimulus.kind,
        said=said(stimulus.message) if stimulus.message else None,
        text=note or stimulus.text,
        minutes_late=(now - stimulus.created_at) // timedelta(minutes=1),
        noted_on=dated(stimulus.memory.happened_at.astimezone(now.tzinfo)) if stimulus.memory else "",
        delay=duration(now - stimulus.created_at) if stimulus.failed_at else "",
        data=stimulus.data,
        did=ShownCall(held.tool, quoted(held.arguments), result) if held else None,
    )


def _present(messages: Sequence[Message]) -> dict[int, Message]:
    """The people who spoke last and have not left, latest first, each with their latest message."""
    latest: dict[int, Message] = {}
    for message in reversed(messages):
        if message.sender and len(latest) < PEOPLE_SHOWN:
            latest.setdefault(message.sender.person_id, message)
    return {person: message for person, message in latest.items() if message.act != Message.Act.LEAVE}


def _acquaintance(latest: ShownMessage, standing: Standing) -> Acquaintance:
    notes = tuple(standing.notes)
    return Acquaintance(
        latest.speaker, latest.speaker_id, standing.feeling, standing.closeness, notes, latest.has_namesake
    )
