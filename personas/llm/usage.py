"""Counting every call, and holding the daily budget across all workers."""

from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from personas.database import lock_until_commit
from personas.llm.models import ModelCall
from personas.llm.types import BudgetSpent, Profile, Usage
from personas.models import Setting


@transaction.atomic
def reserve(*, persona_id: int, task: str, channel: str, profile: Profile, prompt_tokens: int) -> ModelCall:
    """Count the most that the call can cost, before it is made."""
    budgets = Setting.objects.filter(Q(persona=None) | Q(persona=persona_id), key="daily_token_budget")
    for owner, budget in budgets.values_list("persona_id", "value"):
        if budget:
            lock_until_commit("budget")
            _check(owner, budget, prompt_tokens + profile.output_tokens)
    return ModelCall.objects.create(
        persona_id=persona_id,
        task=task,
        channel=channel,
        endpoint=profile.name,
        model=profile.model,
        prompt_tokens=prompt_tokens,
        completion_tokens=profile.output_tokens,
    )


def settle(call: ModelCall, usage: Usage, *, seconds: float, first_token_seconds: float | None, error: str) -> None:
    call.state = ModelCall.State.FAILED if error else ModelCall.State.DONE
    call.prompt_tokens, call.completion_tokens = usage.prompt_tokens, usage.completion_tokens
    call.cached_tokens, call.estimated = usage.cached_tokens, usage.estimated
    call.seconds, call.first_token_seconds, call.error = seconds, first_token_seconds, error
    call.save()


def tokens_today(persona_id: int | None = None) -> int:
    calls = ModelCall.objects.filter(created_at__gte=timezone.now().replace(hour=0, minute=0, second=0, microsecond=0))
    if persona_id is not None:
        calls = calls.filter(persona=persona_id)
    return int(calls.aggregate(total=Sum(F("prompt_tokens") + F("completion_tokens"), default=0))["total"])


def _check(persona_id: int | None, budget: int, wanted: int) -> None:
    spent = tokens_today(persona_id)
    if spent + wanted > budget:
        raise BudgetSpent(
            f"{'Her' if persona_id else 'The overall'} daily_token_budget is {budget:,}: {spent:,} tokens are spent "
            f"and the next call could take {wanted:,}. It starts afresh at 00:00 UTC."
        )
