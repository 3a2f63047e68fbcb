"""Playing one scene through the real turn, or the real consolidation, in the scratch tables."""

from datetime import datetime, timedelta
from itertools import count

from django.utils import timezone

from athena.core import storage
from athena.mind import ingest, outgoing, stimuli
from athena.mind.models import Attention, Stimulus
from athena.mind.turn import runner
from athena.safety.models import Confirmation
from athena.upkeep.evaluation.checks import Played
from athena.upkeep.evaluation.scenes import HER, Script, Talk
from channels_app import chats, inbox, people
from channels_app.keys import Key
from channels_app.models import Channel, Delivery, Message
from memory import store
from memory.consolidation.passes import claimed
from memory.consolidation.review import consolidate, write_diary
from memory.models import DiaryEntry, Doing, Fact, Memory, Timer
from memory.search import vectors
from personas import config
from personas.config import options_for
from personas.errors import AthenaError
from personas.models import Persona

GUESS = 0.35  # what attention makes of the side talk that wakes her by mistake
LONG_AGO = timedelta(days=3)
_ids = count()


def play(script: Script, persona: Persona, key: Key) -> Played:
    last = _set_up(script, persona, key)
    channel = chats.get_channel(persona, key)
    zone, known = chats.zone_of(channel, options_for(persona.pk)), list(Memory.objects.values_list("pk", flat=True))
    began = timezone.now().astimezone(zone)
    error = _take_the_turn(script, last) if script.is_a_turn else _think_back(script, channel)
    kept = (DiaryEntry if script.kind == "diary" else Memory).objects.exclude(pk__in=known)
    spans = Fact.objects.exclude(pk__in=known).values_list("true_from", "true_until")
    return Played(
        began=began,
        ended=timezone.now().astimezone(zone),
        her_name=persona.name,
        said=[each.text for each in channel.messages.filter(pk__gt=last.pk).order_by("position")],
        timers=[(each.due_at, each.text) for each in Timer.objects.all() if each.due_at],
        held=[(each.tool, each.arguments, each.question_id is not None) for each in Confirmation.objects.all()],
        kept=[] if script.is_a_turn else list(kept.values_list("text", flat=True)),
        dates=[day for span in spans for day in span if day],
        plan=[(each.state, each.text) for each in Doing.objects.all()],
        error=error,
    )


def _set_up(script: Script, persona: Persona, key: Key) -> Message:
    """Returns the last message. Only that one may wake her."""
    now = timezone.now()
    config.store_changes(persona=persona, changes={"daily_life": True, "quiet_hours": "none"})
    if script.in_the_group:
        _say(script.in_the_group, persona, key._replace(id=f"{key.id}-group"), Channel.Kind.GROUP, now - LONG_AGO)
    last = _say(script.talk, persona, key, script.chat, now, calls_her=script.kind != "silence")
    assert last.sender is not None
    people.set_role(persona=persona, key=key._replace(id=last.sender.external_id), role=script.role)
    for subject, relation, value in script.facts:
        fact = Fact(persona=persona, channel=last.channel, subject=subject, relation=relation, value=value)
        fact.happened_at = now - LONG_AGO
        store.keep(fact)
    for name in script.files:
        storage.store().write(f"workspaces/{persona.slug}/{name}", b"...")
    vectors.embed_missing(persona.pk)
    Stimulus.objects.all().delete()
    return Message.objects.get(pk=last.pk)


def _say(talk: Talk, persona: Persona, key: Key, kind: str, until: datetime, *, calls_her: bool = False) -> Message:
    """A line a minute. A person speaks first and last."""
    message = None
    for left, line in zip(reversed(range(len(talk))), talk, strict=True):
        [(speaker, words)] = line.items()
        text, time = words.replace("{her}", persona.name), until - timedelta(minutes=left)
        if speaker == HER:
            delivered = Delivery(state=Delivery.State.DELIVERED)
            hers = outgoing.send_whole(channel=chats.get_channel(persona, key), text=text, delivery=delivered)
            Message.objects.filter(pk=hers.message.pk).update(time=time)
        else:
            is_a_mention = calls_her and not left and kind == Channel.Kind.GROUP
            incoming = inbox.Incoming(
                key, kind, str(next(_ids)), speaker, speaker, text, time=time, mentions_persona=is_a_mention
            )
            message = ingest.receive(persona, incoming)[0]
    assert message is not None
    return message


def _take_the_turn(script: Script, last: Message) -> str:
    if script.kind == "silence":
        Attention.objects.filter(message=last).update(wake=True, score=GUESS)
    persona, channel = last.channel.persona, None if script.kind == "morning" else last.channel
    if script.kind == "morning":
        stimuli.raise_stimulus(persona.pk, Stimulus(kind=Stimulus.MORNING))
    elif script.kind == "following_up":
        store.keep(note := Timer(persona=persona, channel=channel, text=script.note, purpose=Timer.Purpose.FOLLOW_UP))
        stimuli.raise_stimulus(persona.pk, Stimulus(channel=channel, kind=Stimulus.FOLLOW_UP, memory=note))
    else:
        ingest.hear_again(last)
    runner.run_lane(persona.pk, channel.pk if channel else None)
    turn = persona.turns.first()
    return turn.error if turn else "No turn was taken."


def _think_back(script: Script, channel: Channel) -> str:
    with claimed(channel.pk) as work:
        assert work is not None
        work.is_ordered = True
        try:
            (write_diary if script.kind == "diary" else consolidate)(work)
        except AthenaError as error:
            return str(error)
    return ""
