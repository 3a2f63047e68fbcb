"""Trying a failed turn again, so that a message outlasts a model's outage.

A failed turn keeps its stimuli, and so its whole trace, until it is due. They then wait for a turn as new ones do.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Min
from django.utils import timezone

from athena.core.backoff import wait_after
from athena.core.phrases import phrase
from athena.llm.types import BudgetSpent, ModelError
from athena.mind import stimuli
from athena.mind.models import Stimulus, Turn
from channels_app.models import Channel
from personas.errors import Conflict

FIRST_WAIT, LONGEST_WAIT = 5, 600  # seconds

# How long an answer still makes sense, from the first failure.
IN_PRIVATE = timedelta(hours=1)
IN_A_GROUP = timedelta(minutes=30)
IN_A_GROUP_THAT_MOVED_ON = timedelta(minutes=5)
MESSAGES_THAT_MOVE_A_GROUP_ON = 20
FOR_A_REMINDER = timedelta(days=1)  # and for an event or a task's end, which nobody can send again


def plan(turn: Turn, error: Exception) -> None:
    """Each wait is half as long again as the last. A request that a model itself refused gets one more try."""
    if not isinstance(error, ModelError | BudgetSpent) or has_acted(turn):
        return
    now = timezone.now()
    is_first_failure = turn.stimuli.filter(failed_at=None).update(failed_at=now)
    if not (is_first_failure or isinstance(error, BudgetSpent) or error.is_outage):
        return
    turn.stimuli.update(failures=F("failures") + 1)
    failures = turn.stimuli.aggregate(fewest=Min("failures", default=1))["fewest"]
    asked = timedelta(seconds=min(getattr(error, "retry_after", None) or 0, LONGEST_WAIT))
    retry_at = now + max(wait_after(failures, first=FIRST_WAIT, longest=LONGEST_WAIT, growth=1.5), asked)
    if _worth_answering(turn, retry_at):
        Turn.objects.filter(pk=turn.pk).update(retry_at=retry_at)


def has_acted(turn: Turn) -> bool:
    """A confirmed call does not count: it cannot run twice, and she has yet to say how it went."""
    return turn.tool_calls.filter(has_effect=True, confirmation=None).exists()


@transaction.atomic
def release(turn: Turn) -> None:
    if Turn.objects.filter(pk=turn.pk, retry_at__isnull=False).update(retry_at=None):
        Stimulus.objects.filter(pk__in=_worth_answering(turn, timezone.now())).update(turn=None)


def release_those_due() -> None:
    for turn in Turn.objects.filter(retry_at__lte=timezone.now()).select_related("channel").order_by("pk"):
        release(turn)


def bring_forward(**_: Any) -> None:
    """An endpoint, a route or an option has changed, which may have mended the cause."""
    now = timezone.now()
    Turn.objects.filter(retry_at__gt=now).update(retry_at=now)


@transaction.atomic
def retry_now(turn: Turn) -> None:
    """At an operator's word, however late."""
    if turn.state != Turn.State.FAILED or has_acted(turn):
        raise Conflict(phrase("Only a failed turn that had no effect can be tried again."))
    Turn.objects.filter(pk=turn.pk).update(retry_at=None)
    if not turn.stimuli.update(turn=None, interruptions=0):
        raise Conflict(phrase("This turn was already tried again."))
    transaction.on_commit(lambda: stimuli.enqueue_lane(turn.persona_id, turn.channel_id))


def _worth_answering(turn: Turn, moment: datetime) -> list[int]:
    return [
        stimulus.pk
        for stimulus in turn.stimuli.select_related("message")
        if stimulus.failed_at and moment - stimulus.failed_at < _patience(stimulus, turn.channel)
    ]


def _patience(stimulus: Stimulus, channel: Channel | None) -> timedelta:
    if stimulus.kind in (Stimulus.TOPIC, Stimulus.READING):
        return timedelta()
    if channel is None or stimulus.kind not in Stimulus.PROMPTS:
        return FOR_A_REMINDER
    if channel.is_turn_based and stimulus.message:
        return timedelta()  # its client was given the error, and asks again by itself
    if channel.kind == Channel.Kind.PRIVATE:
        return IN_PRIVATE
    since = channel.last_position - ((stimulus.message and stimulus.message.position) or channel.last_position)
    return IN_A_GROUP_THAT_MOVED_ON if since >= MESSAGES_THAT_MOVE_A_GROUP_ON else IN_A_GROUP
