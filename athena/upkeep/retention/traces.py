"""Pruning old traces.

Forgetting finds her replies, her appearances and later turns by what a turn saw. So a turn that may have left any of
those keeps its row, and the links to its replies, and loses all its text. Any other goes whole.
"""

from datetime import datetime

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from athena.core.phrases import phrase
from athena.llm.models import ModelCall
from athena.mind.models import PromptPart, PromptText, Step, Stimulus, ToolCall, Turn
from athena.mind.registry import DECIDE
from athena.safety.models import Confirmation
from athena.tools.models import Appearance, DelegatedTask
from athena.upkeep.models import PrunedTurn
from channels_app.models import Delivery
from memory.locks import hold_off_forgetting

_ITS = OuterRef("pk")


def due(persona_id: int, before: datetime, *, unresolved_before: datetime | None) -> QuerySet[Turn]:
    calls = ToolCall.objects.filter(turn=_ITS)
    in_doubt = Q(state=ToolCall.State.UNKNOWN) | Q(
        deliveries__state__in=[Delivery.State.WAITING, Delivery.State.CLAIMED]
    )
    is_unresolved = (
        Q(state=Turn.State.UNKNOWN)
        | Q(Exists(Stimulus.objects.filter(turn=_ITS)), state=Turn.State.FAILED)
        | Q(Exists(calls.filter(in_doubt)))
    )
    held = calls.filter(
        Q(confirmation__state__in=[Confirmation.State.WAITING, Confirmation.State.CONFIRMED])
        | Q(Exists(Stimulus.objects.filter(confirmation=OuterRef("confirmation"), turn=None)))
    )
    return Turn.objects.filter(
        ~Exists(PrunedTurn.objects.filter(turn=_ITS)),
        ~Exists(DelegatedTask.objects.filter(turn=_ITS)),  # the task archive has its own capacity
        ~Exists(held),
        ~is_unresolved | Q(finished_at__lt=unresolved_before) if unresolved_before else ~is_unresolved,
        persona=persona_id,
        finished_at__lt=before,
    )


@transaction.atomic
def prune(persona_id: int, ids: list[int]) -> None:
    hold_off_forgetting(persona_id)
    turns, calls = Turn.objects.filter(pk__in=ids), ToolCall.objects.filter(turn__in=ids)
    left_something = Q(deliveries__isnull=False) | Q(confirmation__isnull=False) | ~Q(name=DECIDE)
    followed = {*calls.filter(left_something).values_list("turn", flat=True)}
    followed.update(Appearance.objects.filter(turn__in=ids).values_list("turn", flat=True))
    parts = PromptPart.objects.filter(step__turn__in=ids)
    digests = list(parts.order_by().values_list("content", flat=True).distinct())

    calls.filter(deliveries=None).delete()
    calls.update(step=None, confirmation=None, arguments="", result="", verdict_reason="")
    parts.delete()
    steps = Step.objects.filter(turn__in=ids)
    # A provider's refusal can quote the prompt, and forgetting finds it only through its step.
    ModelCall.objects.filter(pk__in=steps.values("call")).exclude(error="").update(error=phrase("Erased."))
    steps.delete()
    Stimulus.objects.filter(turn__in=ids).delete()
    turns.exclude(pk__in=followed).delete()
    turns.exclude(error="").update(error="")
    PrunedTurn.objects.bulk_create((PrunedTurn(turn_id=pk) for pk in followed), ignore_conflicts=True)
    _drop_unused(digests)


def _drop_unused(digests: list[str]) -> None:
    """Writers are held off for this one statement, so that no turn stores a text just as it goes."""
    texts, parts = PromptText._meta.db_table, PromptPart._meta.db_table
    connection.check_constraints()  # now, and not under the lock
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL lock_timeout = '100ms'")  # turns queue behind us while we wait
        cursor.execute(f"LOCK TABLE {texts} IN SHARE ROW EXCLUSIVE MODE")
        is_used = f"EXISTS (SELECT FROM {parts} WHERE content_id = digest)"
        cursor.execute(f"DELETE FROM {texts} WHERE digest = ANY(%s) AND NOT {is_used}", [digests])
