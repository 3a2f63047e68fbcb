"""Counting every call, and holding the daily budgets across all workers."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone
from django.utils.crypto import salted_hmac

from personas.config import stored_values
from personas.database import lock_until_commit
from personas.llm.failures import CallFailed
from personas.llm.models import ModelCall
from personas.llm.types import BudgetSpent, Profile, Usage
from personas.statements import insert, update

TOKENS, MONEY = "daily_token_budget", "daily_cost_budget"
SHORTEST_ANSWER = 200  # tokens; with less room than this a call is not worth making


@dataclass(frozen=True)
class Budget:
    is_money: bool
    is_shared: bool  # by all personas
    limit: float
    spent: float


def reserve(*, persona_id: int | None, task: str, channel: str, profile: Profile, prompt_tokens: int) -> ModelCall:
    """Count the most that the call can cost, before it is made. Its `completion_tokens` is what it may write."""
    output, limits = profile.output_tokens, _limits(persona_id)
    with transaction.atomic() if limits else nullcontext():
        for key, owner, budget in limits:
            lock_until_commit("budget")
            output = min(output, _room_to_write(key, owner, budget, profile, prompt_tokens))
        call = ModelCall(
            persona_id=persona_id,
            task=task,
            channel=channel,
            endpoint=profile.name,
            model=profile.model,
            key_mark=_key_mark(profile),
            prompt_tokens=prompt_tokens,
            completion_tokens=output,
            cost=profile.cost_of(Usage(prompt_tokens, output)),
        )
        insert([call])
    return call


def settle(
    call: ModelCall,
    profile: Profile,
    used: Usage,
    failure: CallFailed | None,
    *,
    seconds: float,
    first_token: float | None = None,
) -> None:
    """A request that was refused, or never arrived, cost nothing."""
    used = Usage(0, 0) if failure and not failure.may_have_cost else used
    update(
        call,
        state=ModelCall.State.FAILED if failure else ModelCall.State.DONE,
        error=str(failure or ""),
        key_was_refused=bool(failure and failure.is_about_the_key),
        prompt_tokens=used.prompt_tokens,
        completion_tokens=used.completion_tokens,
        cached_tokens=used.cached_tokens,
        estimated=used.estimated,
        cost=profile.cost_of(used),
        seconds=seconds,
        first_token_seconds=first_token,
    )


def is_key_refused(profile: Profile) -> bool:
    """Whether the last word from this endpoint about this key was no."""
    answered = ModelCall.objects.filter(
        Q(state=ModelCall.State.DONE) | Q(key_was_refused=True), key_mark=_key_mark(profile)
    )
    return bool(answered.values_list("key_was_refused", flat=True).first())


def start_of_today() -> datetime:
    return timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)


def spent_today(persona_id: int | None = None) -> dict[str, float]:
    calls = ModelCall.objects.filter(created_at__gte=start_of_today())
    if persona_id is not None:
        calls = calls.filter(persona=persona_id)
    return calls.aggregate(
        **{TOKENS: Sum(F("prompt_tokens") + F("completion_tokens"), default=0), MONEY: Sum("cost", default=0)}
    )


def budgets_for(persona_id: int) -> list[Budget]:
    return [
        Budget(key == MONEY, owner is None, limit, spent_today(owner)[key]) for key, owner, limit in _limits(persona_id)
    ]


def _limits(persona_id: int | None) -> list[tuple[str, int | None, float]]:
    return [(key, owner, limit) for key, owner, limit in stored_values(persona_id) if key in (TOKENS, MONEY) and limit]


def _room_to_write(key: str, persona_id: int | None, budget: float, profile: Profile, prompt_tokens: int) -> int:
    spent = spent_today(persona_id)[key]
    prompt, each = (
        (prompt_tokens, 1.0)
        if key == TOKENS
        else (profile.cost_of(Usage(prompt_tokens, 0)), profile.cost_of(Usage(0, 1)))
    )
    least = prompt + each * min(SHORTEST_ANSWER, profile.output_tokens)
    if least and spent + least > budget:
        raise BudgetSpent(
            f"{'Her' if persona_id else 'The overall'} {key} is {budget:,}: {round(spent, 4):,} is spent, and the next "
            f"call needs {round(least, 4):,.10g}. She is quiet until 00:00 UTC, or until it is raised."
        )
    return int((budget - spent - prompt) / each) if each else profile.output_tokens


def _key_mark(profile: Profile) -> str:
    return salted_hmac("athena.key-mark", f"{profile.base_url} {profile.api_key}", algorithm="sha256").hexdigest()[:16]
