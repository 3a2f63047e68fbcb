"""Filling an installation with synthetic years of chat."""

import random
from datetime import timedelta
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from athena.core.rows import insert
from athena.llm.embedders import embedder_for
from athena.llm.models import ModelCall
from athena.mind.models import Attention, MoodChange, Step, Stimulus, ToolCall, Turn
from channels_app import chats, people
from channels_app.keys import Key
from channels_app.models import Delivery, Message
from memory import store
from memory.models import Episode, Relationship, Vector
from memory.search import index, vectors

GROUPS = 50
_SPREAD = "UPDATE {0} SET {1} = now() - ((SELECT max(id) FROM {0}) - id) * interval '10 minutes'"
_DATED = dict.fromkeys(["personas_modelcall", "mind_moodchange", "mind_toolcall"], "created_at")
_DATED |= {"mind_turn": "started_at", "mind_stimulus": "due_at"}


def fill(persona: Any, texts: list[str], size: int) -> None:
    """Each message joins halves of two real texts, and its vector is the mean of theirs plus noise."""
    dice, noise = random.Random(0), np.random.default_rng(0)
    real = embedder_for(persona.pk).embed(texts)
    store.keep(Episode(persona=persona, summary="I began."))
    vectors.embed_missing(persona.pk)
    _sql(f"DROP INDEX vectors_of_width_{real.shape[1]}")  # built faster at the end
    for group in range(GROUPS):
        pairs = [(dice.randrange(len(texts)), dice.randrange(len(texts))) for _ in range(size // GROUPS)]
        lines = [" ".join(texts[one].split()[:7] + texts[other].split()[-7:]) for one, other in pairs]
        with transaction.atomic():
            channel = chats.lock_channel(persona, Key("bench", str(group)), "group")
            messages = _talk(channel, lines)
            _answer(channel, messages[8::10], messages[9::10])
            _remember(channel, messages[::25])
            made = real[np.array(pairs + pairs[::25])].mean(axis=1)
            made += noise.normal(0, 0.01, made.shape)
            rows = Vector.objects.filter(scope=channel.pk).order_by("pk").values_list("pk", flat=True)
            vectors.store(list(rows), made / np.linalg.norm(made, axis=1, keepdims=True))
        _sql("ANALYZE")
    for table, column in _DATED.items():
        _sql(_SPREAD.format(table, column))
    _sql("UPDATE channels_app_message SET received_at = time")
    _sql("VACUUM FULL ANALYZE", "SET maintenance_work_mem = '3GB'")
    with transaction.atomic():
        vectors.create_index(real.shape[1])
    _sql("VACUUM ANALYZE")


def _talk(channel: Any, lines: list[str]) -> list[Message]:
    """Ann is in every group, and there is one more person for each 100 messages."""
    names = ["ann", *(f"member{channel.pk}x{number}" for number in range(len(lines) // 100))]
    members = [people.meet(persona_id=channel.persona_id, key=Key("bench", name)) for name in names]
    people.join(channel, members)
    now, messages = timezone.now(), []
    for number, text in enumerate(lines):
        sender = None if number % 10 == 9 else members[number * 7 % len(members)]
        message = Message(channel=channel, position=number + 1, external_id=str(number), sender=sender, text=text)
        message.sender_name = sender.external_id if sender else channel.persona.name
        message.time = now - timedelta(hours=(len(lines) - number) // 30 * 20, minutes=(len(lines) - number) % 30)
        messages.append(message)
    insert(messages)
    index.add_messages(channel, messages)
    insert([Attention(message=each, wake=False, score=0, reasons=["no"]) for each in messages if each.sender])
    chats.change_settings(channel, last_position=len(lines), last_message_at=now)
    return messages


def _answer(channel: Any, asked: list[Message], replies: list[Message]) -> None:
    hers, now = {"persona": channel.persona}, timezone.now()
    insert(turns := [Turn(channel=channel, state="done", finished_at=now, origins=[channel.pk], **hers) for _ in asked])
    insert(
        costs := [ModelCall(task="reply", state="done", prompt_tokens=900, completion_tokens=20, **hers) for _ in turns]
    )
    insert(calls := [ToolCall(turn=turn, name="send_message", state="done") for turn in turns])
    insert(sent := [Delivery(message=each, state="delivered") for each in replies])
    cause = hers | {"channel": channel, "kind": "message", "due_at": now}
    insert([Stimulus(message=a, person=a.sender.person, turn=b, **cause) for a, b in zip(asked, turns, strict=True)])
    insert([Step(turn=turn, call=cost) for turn, cost in zip(turns, costs, strict=True)])
    insert([MoodChange(valence=0.2, arousal=0.5, **hers) for _ in turns])
    insert([ToolCall.deliveries.through(toolcall=a, delivery=b) for a, b in zip(calls, sent, strict=True)])


def _remember(channel: Any, sources: list[Message]) -> None:
    for number, each in enumerate(sources):
        where = {"persona": channel.persona, "channel": channel, "happened_at": each.time}
        if number % 5:
            memory = Episode(summary=each.text, **where)
        else:
            memory = Relationship(person=each.sender.person, name=each.sender_name, notes=[each.text], **where)
        store.keep(memory, sources=[each.pk])


def _sql(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
