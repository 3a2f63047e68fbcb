"""Forgetting: all of it in one transaction, or none of it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.db import transaction

from athena.core.phrases import phrase
from athena.llm.models import ModelCall, Task
from channels_app import events, live, people, tombstones
from channels_app.connections import admissions
from channels_app.keys import Key
from channels_app.models import Channel, Message, Person
from memory import store
from memory.forgetting import erasers
from memory.forgetting.derived import follow
from memory.forgetting.plan import ErasurePlan
from memory.forgetting.targets import Target, start_plan
from memory.locks import wait_for_other_work
from memory.models import Cursor, Entry, Memory
from memory.search import index
from personas.models import Persona

EXAMPLES = 10


def preview(persona: Persona, target: Target) -> ErasurePlan:
    return follow(start_plan(persona, target))


def forget(persona: Persona, target: Target) -> dict[str, Any]:
    return carry_out(persona.pk, lambda: start_plan(persona, target))


def forget_messages(persona_id: int, message_ids: set[int]) -> dict[str, Any]:
    return carry_out(persona_id, lambda: ErasurePlan(persona_id, asked_messages=message_ids))


def forget_everything(persona_id: int) -> None:
    def everything() -> ErasurePlan:
        channels = Channel.objects.filter(persona=persona_id).values_list("pk", flat=True)
        memories = Memory.objects.filter(persona=persona_id).values_list("pk", flat=True)
        return ErasurePlan(persona_id, asked_memories=set(memories), channels=set(channels))

    carry_out(persona_id, everything)


def tally(plan: ErasurePlan) -> dict[str, Any]:
    """Counts only, so that a receipt can be kept."""
    return {
        "messages": len(plan.asked_messages),
        "her_replies": len(plan.messages - plan.asked_messages),
        "memories": dict(Counter(Memory.objects.filter(pk__in=plan.memories).values_list("kind", flat=True))),
        "channels": len(plan.channels),
        "people": len(plan.people),
        "unknown_ids": len(plan.unknown_ids),
    } | {name: len(ids) for name, ids in plan.others.items()}


def describe(plan: ErasurePlan) -> dict[str, Any]:
    """For a preview: the counts, and a sample of the text that would go."""
    rows: dict[str, Any] = {
        "message": Message.objects.filter(pk__in=plan.asked_messages),
        "her reply": Message.objects.filter(pk__in=plan.messages - plan.asked_messages),
    }
    rows |= {kind: Memory.objects.filter(pk__in=plan.memories, kind=kind) for kind in Memory.Kind.values}
    texts = ((kind, found.order_by("-pk").values_list("text", flat=True)[:EXAMPLES]) for kind, found in rows.items())
    return tally(plan) | {"examples": [{"kind": kind, "text": text[:500]} for kind, found in texts for text in found]}


@transaction.atomic
def carry_out(persona_id: int, start: Callable[[], ErasurePlan]) -> dict[str, Any]:
    """`start` is called once nothing else can change her chats."""
    wait_for_other_work(persona_id)
    for eraser in erasers.registered:
        eraser.halt(persona_id)
    # With her channels locked no message arrives half way, from a person who is being forgotten or anyone else.
    channels = list(Channel.objects.filter(persona=persona_id).select_for_update(no_key=True).order_by("pk"))
    Cursor.objects.filter(channel__in=channels).update(holder=None, expires_at=None, note="")
    plan = follow(start())
    counts = tally(plan)
    for eraser in erasers.registered:
        eraser.erase(plan)
    touched = _erase_messages_and_memories(plan)
    admissions.forget(persona_id, people=plan.people, channels=plan.channels)
    people.remove_from_mentions(plan.people)
    Person.objects.filter(pk__in=plan.people).delete()
    for channel in channels:
        if channel.pk in touched | plan.channels:
            live.announce_forgetting(channel)
            _clear_usage(channel, is_gone=channel.pk in plan.channels)
    Channel.objects.filter(pk__in=plan.channels).delete()
    events.record(events.Kind.FORGOTTEN, persona_id)
    return counts


def _erase_messages_and_memories(plan: ErasurePlan) -> set[int]:
    """Returns the channels that lost messages."""
    messages = Message.objects.filter(pk__in=plan.messages)
    named = list(messages.values_list("channel", "pk", "channel__platform", "channel__external_id", "external_id"))
    stones = (
        tombstones.of_message(Key(platform, channel), message)
        for _, pk, platform, channel, message in named
        if not (plan.may_return and pk in plan.asked_messages)
    )
    tombstones.lay(plan.persona_id, [*plan.tombstones, *stones])
    summaries = Memory.objects.filter(pk__in=plan.memories, kind=Memory.Kind.SUMMARY)
    Cursor.objects.filter(channel__in=summaries.values("channel")).update(summarised=0, granted_at_position=0)
    store.discard(plan.persona_id, plan.memories)
    index.remove(plan.persona_id, Entry.objects.filter(message__in=plan.messages))
    messages.delete()
    return {channel_id for channel_id, *_ in named}


def _clear_usage(channel: Channel, *, is_gone: bool) -> None:
    """What a call cost stays. A provider's refusal can quote the prompt, so that goes."""
    calls = ModelCall.objects.filter(persona=channel.persona_id, channel=str(channel.key))
    calls.exclude(task=Task.REPLY).exclude(error="").update(error=phrase("Erased."))
    if is_gone:
        calls.update(channel="")
