"""The mind's part in forgetting: her replies that used it, the traces that held it, and turns in progress."""

from django.db.models import Q

from athena.core.phrases import phrase
from athena.llm.models import ModelCall
from athena.mind.models import LaneLease, PromptPart, PromptText, Step, Stimulus, ToolCall, Turn
from athena.safety.models import Confirmation
from channels_app.models import Message
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import ErasurePlan
from memory.models import Memory
from memory.search.terms import telling_terms

TURNS = "traces"


class TraceEraser(Eraser):
    def halt(self, persona_id: int) -> None:
        """A turn writes only under its lease, so while these are locked none can take in or say anything more."""
        list(LaneLease.objects.filter(persona=persona_id).select_for_update().order_by("pk"))

    def extend(self, plan: ErasurePlan) -> None:
        speech = ToolCall.objects.filter(turn__persona=plan.persona_id, deliveries__isnull=False)
        held = plan.others.setdefault(TURNS, set())
        held.update(speech.filter(deliveries__message__in=plan.messages).values_list("turn", flat=True))
        held.update(Turn.objects.filter(stimuli__message__in=plan.messages).values_list("pk", flat=True))
        used = set()
        kept_memories = set(Memory.objects.filter(persona=plan.persona_id).values_list("pk", flat=True))
        not_older = Q(finished_at__gte=plan.since) | Q(finished_at=None) | Q(channel__in=plan.channels)
        if plan.people:  # a turn with no channel is shown everyone whom she knows
            held.update(Turn.objects.filter(persona=plan.persona_id, channel=None).values_list("pk", flat=True))
        # Oldest first, so that one pass follows a tool result from turn to turn.
        for turn in Turn.objects.filter(not_older, persona=plan.persona_id).order_by("pk").iterator():
            if _saw(turn, plan, held, kept_memories):
                held.add(turn.pk)
            if plan.asked_messages.intersection(turn.used_messages) or plan.memories.intersection(turn.used_memories):
                used.add(turn.pk)
        fields = ("pk", "turn", "deliveries__message", "deliveries__message__text")
        bubbles = list(speech.filter(turn__in=held).values_list(*fields))
        tainted = {call for call, turn, _, text in bubbles if turn in used or plan.terms & telling_terms(text)}
        plan.messages.update(message for call, _, message, _ in bubbles if call in tainted)
        # The answer to a command can show a name, or a held call's arguments.
        notices = Message.objects.filter(channel__persona=plan.persona_id, act=Message.Act.COMMAND, sender=None)
        for pk, text in notices.filter(received_at__gte=plan.since, text__contains='"').values_list("pk", "text"):
            if plan.people or plan.terms & telling_terms(text):
                plan.messages.add(pk)

    def erase(self, plan: ErasurePlan) -> None:
        turns = plan.others[TURNS]
        # Those still running lose their lease. One that had no effect yet starts again, without it.
        for turn in Turn.objects.filter(pk__in=turns, state=Turn.State.RUNNING):
            LaneLease.objects.filter(persona=turn.persona_id, channel=turn.channel_id).delete()
        parts = PromptPart.objects.filter(step__turn__in=turns)
        digests = list(parts.values_list("content", flat=True).distinct())
        parts.delete()
        PromptText.objects.filter(pk__in=digests, parts=None).delete()
        Stimulus.objects.filter(Stimulus.IS_OWED, memory__in=plan.memories).delete()
        steps = Step.objects.filter(turn__in=turns)
        steps.update(text="", reasoning="")
        # A provider's refusal can quote the prompt.
        ModelCall.objects.filter(pk__in=steps.values("call")).exclude(error="").update(error=phrase("Erased."))
        Turn.objects.filter(pk__in=turns).exclude(error="").update(error=phrase("Erased."))
        Confirmation.objects.filter(tool_calls__turn__in=turns).delete()
        ToolCall.objects.filter(turn__in=turns).update(arguments="", result="")
        Turn.objects.filter(pk__in=turns).update(is_scrubbed=True)


def _saw(turn: Turn, plan: ErasurePlan, held_turns: set[int], kept_memories: set[int]) -> bool:
    # An earlier summary, or a memory since merged or let go, no longer says what it was made from. Assume the worst.
    saw_a_lost_memory = not kept_memories.issuperset(turn.seen_memories) and plan.origins.intersection(turn.origins)
    return bool(
        turn.channel_id in plan.channels
        or plan.messages.intersection(turn.seen_messages)
        or plan.memories.intersection(turn.seen_memories)
        or held_turns.intersection(turn.seen_turns)
        or saw_a_lost_memory
    )
