"""Counting every call before it is made, so that the daily budgets hold across all workers."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.text import slugify
from redis import RedisError

from athena.core import sql
from athena.core.database import lock_until_commit
from athena.core.phrases import phrase
from athena.core.rows import insert, update
from athena.llm import budgets
from athena.llm.budgets import Budget, Payer
from athena.llm.failures import CallFailed
from athena.llm.models import Endpoint, ModelCall, Task, Trial
from athena.llm.types import BudgetSpent, Profile, Usage

SHORTEST_ANSWER = 200  # tokens; with less room than this a call is not worth making

logger = logging.getLogger(__name__)


def reserve(*, persona_id: int | None, task: str, channel: str, profile: Profile, prompt_tokens: int) -> ModelCall:
    """Count the most that the call can cost. Its `completion_tokens` is what it may write."""
    limits, options = budgets.limits_for(persona_id)
    with sql.transaction():
        if limits:
            lock_until_commit("budget")
        today, payers = budgets.today(limits), [budgets.OPERATOR] if task in Trial.values else budgets.current_payers()
        for budget in today:
            _announce(budget)
        rooms = [_room_to_write(budget, payers[0], profile, prompt_tokens) for budget in today]
        payer = budgets.choose_payer(payers, today, options, persona_id=persona_id, channel=channel)
        output = min([profile.output_tokens, *rooms])
        call = ModelCall(
            persona_id=persona_id,
            task=task,
            channel=channel,
            payer=payer.person_id,
            is_for_an_owner=payer.role == "owner",
            endpoint=profile.name,
            model=profile.model,
            key_mark=key_mark(profile),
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
        Q(state=ModelCall.State.DONE) | Q(key_was_refused=True), key_mark=key_mark(profile)
    )
    return bool(answered.values_list("key_was_refused", flat=True).first())


def _announce(budget: Budget) -> None:
    """In the log, once for each stage, day and amount. The console shows it for as long as it holds."""
    if budget.stage:
        terms, day = budget.terms, budgets.start_of_today(budget.terms.options).date()
        mark = slugify(f"budget {terms.key} {terms.persona_id} {terms.amount} {day} {budget.stage}")
        with suppress(RedisError):
            if cache.add(mark, True, 2 * 86_400):
                logger.warning("%s is %s: %s of %s.", budget, budget.stage, round(budget.spent, 4), budget.limit)


def _room_to_write(budget: Budget, payer: Payer, profile: Profile, prompt_tokens: int) -> int:
    prompt, each = (
        (profile.cost_of(Usage(prompt_tokens, 0)), profile.cost_of(Usage(0, 1)))
        if budget.is_money
        else (prompt_tokens, 1.0)
    )
    least, left = prompt + each * min(SHORTEST_ANSWER, profile.output_tokens), budget.open_to(payer) - budget.spent
    if least and least > left:
        kept = "" if payer.role == "owner" else phrase(" Its last tenth is kept for her owners.")
        raise BudgetSpent(
            phrase(
                "{} is {:,}: {:,} is spent, and the next call needs {:,.10g}. "
                "She is quiet until midnight, or until it is raised.{}",
                budget,
                budget.limit,
                round(budget.spent, 4),
                round(least, 4),
                kept,
            )
        )
    return int((left - prompt) / each) if each else profile.output_tokens


def key_mark(profile: Profile) -> str:
    return salted_hmac("athena.key-mark", f"{profile.base_url} {profile.api_key}", algorithm="sha256").hexdigest()[:16]


def failing_endpoints() -> list[ModelCall]:
    """The last call to each endpoint, where that failed within a day. A connection test that works clears it."""
    recent = ModelCall.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
    failed = recent.filter(state=ModelCall.State.FAILED, task__in=Task.values, seconds__isnull=False)
    is_in_use = Q(endpoint__in=Endpoint.objects.values("name")) | Q(endpoint__in=["environment", "local"])
    return [
        call
        for call in failed.filter(is_in_use).order_by("endpoint", "-pk").distinct("endpoint")
        if not recent.filter(pk__gt=call.pk, endpoint=call.endpoint, state=ModelCall.State.DONE).exists()
    ]
