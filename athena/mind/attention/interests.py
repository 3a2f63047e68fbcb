"""After a group's messages are embedded: does she want to join in?"""

from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from athena.llm.embedders import Vectors, embedder_for
from athena.mind import stimuli
from athena.mind.attention import topics
from athena.mind.attention.decision import DIALS, NEVER
from athena.mind.attention.topics import Moment
from athena.mind.life import doings, moods, naps
from athena.mind.models import Attention, Stimulus
from channels_app import events
from channels_app.chat_options import end_of_quiet_hours
from channels_app.models import Channel, Message
from memory.audience import Audience, audience_in
from memory.briefing import ask_standings
from memory.models import Interest, Vector
from memory.search import vectors
from personas.config import options_for
from personas.presence import presence_of

STILL_CURRENT = timedelta(minutes=2)
IGNORED_FOR = timedelta(minutes=30)


def on_embedded(persona_id: int, entry_ids: Sequence[int], **_: Any) -> None:
    fresh = Message.objects.filter(
        entry__in=entry_ids, position__isnull=False, received_at__gt=timezone.now() - STILL_CURRENT
    )
    dials = [name for name, dial in DIALS.items() if dial.joins_from < NEVER]
    for channel in Channel.objects.filter(pk__in=fresh.values("channel"), kind=Channel.Kind.GROUP, dial__in=dials):
        consider(channel)


def consider(channel: Channel) -> None:
    """Only the latest embedded message is weighed: she joins the talk as it is now."""
    state = presence_of(channel.persona_id)
    if state.is_muted or state.is_asleep or state.is_disabled or naps.is_asleep_in(channel):
        return
    now = timezone.now()
    if channel.why_silent(now) or end_of_quiet_hours(channel, now) or doings.busy_until(channel.persona_id):
        return
    recent = channel.messages.filter(position__gt=max(channel.last_position - 20, 0), act="").order_by("position")
    messages = list(recent.select_related("sender", "attention", "entry__vector"))
    talk = [each for each in messages if each.sender and each.entry.vector.embedding is not None][
        -topics.LINES_OF_TALK :
    ]
    audience = audience_in(channel.persona_id, channel)
    interests = audience.narrow(Interest.objects.all())
    known = list(
        Vector.objects.filter(entry__memory__in=interests, embedding__isnull=False).select_related("entry__memory")
    )
    if not (talk and known) or not _is_open_to_her(talk[-1], messages):
        return
    space = vectors.space_of(channel.persona_id)
    common = _common_directions(channel.persona_id, space.embedder, space.width)
    said, liked = _stack([each.entry.vector for each in talk]), _stack(known)
    if not common.shape[1] == said.shape[1] == liked.shape[1]:
        return
    nearest, closeness = topics.nearest_interest(said, liked, common)
    _decide(channel, audience, talk[-1], known[nearest].entry.memory, closeness, sum(each.is_hers for each in messages))


@lru_cache(maxsize=32)
def _common_directions(persona_id: int, embedder: str, width: int) -> Vectors:
    """The last two arguments only tell the cache when her embedder has changed."""
    return topics.common_directions(embedder_for(persona_id).embed(topics.everyday_lines()))


def _stack(rows: Sequence[Vector]) -> Vectors:
    return np.array([np.asarray(row.embedding, dtype=np.float32) for row in rows])


def _is_open_to_her(latest: Message, messages: Sequence[Message]) -> bool:
    is_person = latest.sender is not None and not latest.sender.is_bot
    has_answered = any(each.is_hers for each in messages[messages.index(latest) :])
    attention = getattr(latest, "attention", None)  # none if it was pruned, or she has moved here since
    return is_person and not has_answered and attention is not None and not (attention.wake or attention.was_weighed)


@transaction.atomic
def _decide(
    channel: Channel, audience: Audience, latest: Message, interest: Any, closeness: float, her_messages: int
) -> None:
    assert latest.sender is not None
    Channel.objects.select_for_update(no_key=True).get(pk=channel.pk)
    if stimuli.waiting(channel.persona_id, channel.pk).exists():
        return  # she is about to look anyway
    persona, person = channel.persona, latest.sender.person_id
    standing = ask_standings(audience, [person]).get().get(person)
    here = Stimulus.objects.filter(channel=channel, created_at__gt=timezone.now() - IGNORED_FOR)
    last_taken_up = here.filter(kind=Stimulus.MESSAGE).values_list("pk", flat=True).last() or 0
    ignored = here.filter(kind=Stimulus.TOPIC, pk__gt=last_taken_up).count()
    bond = standing.closeness if standing else 0
    # Reasons are kept after a memory is forgotten, so they hold no words that came from a chat.
    name = interest.text if interest.is_authored else f"memory {interest.pk}, from her diary"
    moment = Moment(
        name,
        closeness,
        bond,
        moods.ask_feeling(persona, channel, audience, timezone.now()).get().mood,
        persona.traits,
        her_messages,
        ignored,
    )
    decision = topics.weigh(moment, channel.dial)
    reasons = [*latest.attention.reasons, *decision.reasons]
    is_ours = Attention.objects.filter(pk=latest.pk, was_weighed=False).update(
        wake=decision.wake, reasons=reasons, was_weighed=True
    )
    events.record(events.Kind.ATTENTION, persona.pk, latest.pk)
    if is_ours and decision.wake:
        due_at = timezone.now() + timedelta(seconds=options_for(persona.pk).burst_seconds)
        # Nobody asked her for anything, so she acts for a guest, whoever spoke.
        stimulus = Stimulus(
            channel=channel, kind=Stimulus.TOPIC, message=latest, memory=interest, role="guest", due_at=due_at
        )
        stimuli.raise_stimulus(persona.pk, stimulus)
