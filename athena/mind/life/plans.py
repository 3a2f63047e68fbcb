"""Storing her timers and goals, with all that the turn had before it as their sources."""

from datetime import datetime
from typing import Any

from django.db.models import Q

from athena.core.language import dated, tr
from athena.mind.life import controls
from athena.mind.models import Stimulus
from athena.mind.registry import Scene
from channels_app.models import Channel, Identity, Message, Role
from memory import store
from memory.models import Goal, Memory, Timer
from personas.errors import Conflict, Invalid


def as_hers(scene: Scene, memory: Memory) -> dict[str, Any]:
    """Make it the turn's own, and return the sources to keep it with."""
    turn = scene.turn
    memory.persona, memory.channel, memory.origins = scene.persona, memory.channel or scene.channel, turn.origins
    return {
        "sources": list(Message.objects.filter(pk__in=turn.used_messages).values_list("pk", flat=True)),
        "drawn_from": list(Memory.objects.filter(pk__in=turn.used_memories)),
    }


def set_timer(
    scene: Scene, purpose: str, note: str, due_at: datetime, *, repeat: str = "", channel: Channel | None = None
) -> dict[str, Any]:
    timer = Timer(text=note, purpose=purpose, due_at=due_at, repeat=repeat, channel=channel)
    timer.time_zone, timer.role = str(scene.now().tzinfo), scene.turn.role
    timer.asker = scene.asker
    if scene.is_woken_by(*Stimulus.APPROACHES) and purpose != Timer.Purpose.ACTIVITY:  # nobody has asked for it
        timer.purpose, timer.asker = Timer.Purpose.REACH_OUT, None
    _keep(scene, timer, Timer.objects.exclude(due_at=None), scene.options.timer_capacity)
    return {"id": timer.pk, "at": dated(due_at, "%H:%M %Z")}


def keep_goal(scene: Scene, note: str) -> dict[str, Any]:
    _keep(scene, goal := Goal(text=note), Goal.objects.all(), scene.options.goal_capacity)
    return {"id": goal.pk}


def drop(scene: Scene, plan_id: int | None) -> dict[str, Any]:
    """A timer is stopped and not deleted, because the turns that it woke still point to it."""
    audience = scene.audience()
    timer = audience.narrow(Timer.objects.filter(pk=plan_id or 0).exclude(due_at=None)).first()
    plan = timer or audience.narrow(Goal.objects.filter(pk=plan_id or 0)).first()
    if plan is None:
        raise Invalid(tr("You have no such timer or goal."), field="id")
    if not _may_drop(scene, plan):
        raise Conflict(tr("It belongs to someone else or to another chat, so it stays."))
    if timer:
        Timer.objects.filter(pk=timer.pk).update(due_at=None)
    else:
        store.discard(scene.persona.pk, [plan.pk])
    return {"dropped": plan_id}


def _may_drop(scene: Scene, plan: Memory) -> bool:
    """A timer that someone asked for is theirs alone, from any chat. Her own plans belong to their chat."""
    if scene.speaks_for_all_chats:
        return True
    if isinstance(plan, Timer) and plan.asker:
        return scene.askers() == [plan.asker]
    is_from_above = isinstance(plan, Timer) and plan.role not in ("", Role.GUEST, scene.turn.role)
    return scene.channel is not None and plan.channel_id == scene.channel.pk and not is_from_above


def reach_out(scene: Scene, whom: str, note: str, when: datetime) -> dict[str, Any]:
    """It wakes her in their chat, where she decides what to say with what may be known there."""
    platform, _, own_id = whom.partition(":")
    known = Identity.objects.filter(
        Q(platform=platform, external_id=own_id) | Q(external_id=whom) | Q(person__name__iexact=whom)
    )
    known = known.filter(memberships__channel=scene.channel) if scene.channel else known.filter(persona=scene.persona)
    people = set(known.values_list("person", flat=True))
    if len(people) != 1:
        cause = (
            tr("Give the id of one person in this chat.")
            if scene.channel
            else tr("Give the id of one person whom you know.")
        )
        raise Invalid(cause, field="person")
    if scene.turn.role == Role.GUEST and people != {person.pk for person in scene.askers()}:
        raise Conflict(tr("You cannot write to someone else in private at this person's word."))
    theirs = scene.persona.channels.filter(kind=Channel.Kind.PRIVATE, memberships__identity__person=people.pop())
    channel = theirs.exclude(last_message_at=None).order_by("-last_message_at").first()
    if channel is None:
        raise Conflict(tr("You have no private chat with them. They would have to write to you first."))
    if channel == scene.channel and when <= scene.now():
        raise Invalid(tr("You are in their chat already. Just say it."))
    controls.check_may_write_first(channel)
    return set_timer(scene, Timer.Purpose.REACH_OUT, note, when, channel=channel)


def _keep(scene: Scene, memory: Memory, its_like: Any, capacity: int) -> None:
    provenance = as_hers(scene, memory)
    if its_like.filter(persona=scene.persona, channel=memory.channel).count() >= capacity:
        raise Conflict(tr("You have {} of these here, which is all that there is room for. Drop one first.", capacity))
    store.keep(memory, **provenance)
