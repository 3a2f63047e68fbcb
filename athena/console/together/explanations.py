"""Messages, each with what came of it and why."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch

from athena.mind.attention import fits
from athena.mind.models import Stimulus, ToolCall, Turn
from channels_app.models import Attachment, Message
from personas.models import Presence


@dataclass(frozen=True)
class ExplainedMessage:
    message: Message
    of: str  # whose state it is: the message's, or its delivery's
    state: str
    reasons: list[str]
    turn_id: int | None = None

    @property
    def can_be_marked(self) -> bool:
        return fits.can_be_marked(self.message)


def explained(message_ids: Iterable[int], presence: Presence) -> list[ExplainedMessage]:
    """In the order given, and in four queries."""
    speech = ToolCall.objects.filter(turn=OuterRef("turn"), deliveries__isnull=False)
    stimuli = Stimulus.objects.select_related("turn").annotate(has_spoken=Exists(speech))
    messages = Message.objects.select_related(
        "channel", "sender", "attention", "attention_mark", "delivery"
    ).prefetch_related(
        Prefetch("attachments", Attachment.objects.defer("content")),
        Prefetch("stimuli", stimuli),
        Prefetch("delivery__tool_calls", ToolCall.objects.only("turn")),
    )
    found = messages.in_bulk(ids := list(message_ids))
    return [_line(found[pk], presence) for pk in ids if pk in found]


def _line(message: Message, presence: Presence) -> ExplainedMessage:
    if delivery := getattr(message, "delivery", None):
        turn_id = next((call.turn_id for call in delivery.tool_calls.all()), None)
        return ExplainedMessage(
            message, "delivery", delivery.state, [delivery.detail] if delivery.detail else [], turn_id
        )
    attention = getattr(message, "attention", None)
    if attention is None:
        return ExplainedMessage(message, "message", "imported" if message.position is None else "pruned", [])
    stimulus = next(iter(message.stimuli.all()), None)
    if stimulus is None:
        return ExplainedMessage(message, "message", "untraced" if attention.wake else "ignored", attention.reasons)
    if stimulus.turn is None:
        is_paused = presence.is_disabled or (presence.is_asleep and stimulus.kind not in Stimulus.ALARMS)
        return ExplainedMessage(message, "message", "paused" if is_paused else "queued", attention.reasons)
    turn = stimulus.turn
    state = "declined" if turn.state == Turn.State.DONE and not vars(stimulus)["has_spoken"] else turn.state
    return ExplainedMessage(message, "message", state, [*attention.reasons, *filter(None, [turn.error])], turn.pk)
