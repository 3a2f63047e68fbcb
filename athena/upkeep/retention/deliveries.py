"""Pruning old receipts. Her message stays, and so does the way from it to the turn that wrote it."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from athena.mind.models import ToolCall, Turn
from athena.mind.traces.eraser import TURNS
from athena.upkeep.models import PrunedDelivery
from channels_app.models import Delivery
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import ErasurePlan
from memory.locks import hold_off_forgetting
from memory.search.terms import telling_terms


def due(persona_id: int, before: datetime) -> QuerySet[Delivery]:
    """A failed or cancelled one is all that says that nobody saw the message. A trace and the gallery show theirs."""
    return Delivery.objects.filter(
        ~Exists(ToolCall.objects.filter(deliveries=OuterRef("pk"), turn__pruned=None)),
        state__in=[Delivery.State.DELIVERED, Delivery.State.UNKNOWN],
        message__channel__persona=persona_id,
        message__received_at__lt=before,
        works=None,
    )


@transaction.atomic
def prune(persona_id: int, ids: list[UUID]) -> None:
    hold_off_forgetting(persona_id)
    deliveries = Delivery.objects.filter(pk__in=ids)
    links = deliveries.values_list("pk", "message", "tool_calls")
    left = (PrunedDelivery(id=pk, message_id=message, tool_call_id=call) for pk, message, call in links)
    PrunedDelivery.objects.bulk_create(left, ignore_conflicts=True)
    deliveries.delete()


class ReplyEraser(Eraser):
    """Finds her replies as the mind's eraser does, where no delivery leads to them any more."""

    def extend(self, plan: ErasurePlan) -> None:
        speech = PrunedDelivery.objects.filter(tool_call__turn__persona=plan.persona_id)
        held = plan.others.setdefault(TURNS, set())
        held.update(speech.filter(message__in=plan.messages).values_list("tool_call__turn", flat=True))
        fields = ("tool_call", "tool_call__turn", "message", "message__text")
        bubbles = list(speech.filter(tool_call__turn__in=held).values_list(*fields))
        turns = Turn.objects.filter(pk__in={turn for _, turn, _, _ in bubbles})
        used = {
            pk
            for pk, messages, memories in turns.values_list("pk", "used_messages", "used_memories")
            if plan.asked_messages.intersection(messages) or plan.memories.intersection(memories)
        }
        tainted = {call for call, turn, _, text in bubbles if turn in used or plan.terms & telling_terms(text)}
        plan.messages.update(message for call, _, message, _ in bubbles if call in tainted)
        # One call's bubbles go together, and one that failed still has its delivery.
        plan.messages.update(Delivery.objects.filter(tool_calls__in=tainted).values_list("message", flat=True))
