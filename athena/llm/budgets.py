"""The daily budgets, and the shares that keep one guest or one chat from spending them for everybody."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.utils import timezone

from athena.core import sql
from athena.core.phrases import phrase
from athena.core.table_cache import cached
from athena.llm.types import BudgetSpent
from personas.config import options_for, stored_values
from personas.models import StoredOption
from personas.options import Options

TOKENS, MONEY = "daily_token_budget", "daily_cost_budget"
USUAL_TOKENS = 5_000_000  # about 900 replies
NEARLY_SPENT = 0.8
KEPT_FOR_OWNERS = 0.1

_SPENDING = """
SELECT persona_id, channel, payer, is_for_an_owner,
       sum(prompt_tokens + completion_tokens), max(prompt_tokens), sum(cost), max(cost)
FROM personas_modelcall WHERE created_at >= %(start)s GROUP BY 1, 2, 3, 4
"""


class Payer(NamedTuple):
    person_id: int | None
    role: str


OPERATOR, NOBODY = Payer(None, "owner"), Payer(None, "")
_payers = ContextVar[Sequence[Payer]]("payers", default=())


@contextmanager
def paid_by(payers: Sequence[Payer]) -> Iterator[None]:
    """Each call made inside is charged to the first of these who has some of their share left."""
    token = _payers.set(payers)
    try:
        yield
    finally:
        _payers.reset(token)


def current_payers() -> Sequence[Payer]:
    return _payers.get() or [NOBODY]


@dataclass(frozen=True)
class Limit:
    key: str
    persona_id: int | None  # None: it is for all personas together
    amount: float
    options: Options  # of whomever it is for: its day is in their time zone


class Spending(NamedTuple):
    """The calls of one payer in one chat."""

    persona_id: int | None
    channel: str
    payer: int | None
    is_for_an_owner: bool
    amount: float
    largest: float


@dataclass(frozen=True)
class Budget:
    """A limit, with what has been spent of it today."""

    terms: Limit
    spendings: Sequence[Spending]

    @property
    def is_money(self) -> bool:
        return self.terms.key == MONEY

    @property
    def is_shared(self) -> bool:
        return self.terms.persona_id is None

    @property
    def limit(self) -> float:
        return self.terms.amount

    @property
    def spent(self) -> float:
        return _total(self.spendings)

    @property
    def stage(self) -> str:
        """Empty, `nearly spent`, or `spent` once another call like today's would reach the owners' part."""
        if self.spent + max((each.largest for each in self.spendings), default=0) > self.open_to(NOBODY):
            return "spent"
        return "nearly spent" if self.spent >= NEARLY_SPENT * self.limit else ""

    def open_to(self, payer: Payer) -> float:
        return self.limit if payer.role == "owner" else self.limit * (1 - KEPT_FOR_OWNERS)

    def __str__(self) -> str:
        return f"{'The overall' if self.is_shared else 'Her'} {self.terms.key}"


@cached(StoredOption)
def limits_for(persona_id: int | None) -> tuple[list[Limit], Options]:
    """The limits that hold for her, and her options."""
    stored = [row for row in stored_values(persona_id) if row[0] in Options.model_fields]
    hers = Options(**{key: value for key, _, value in stored})
    overall = Options(**{key: value for key, owner, value in stored if owner is None})
    found = [(key, owner, amount) for key, owner, amount in stored if key in (TOKENS, MONEY) and amount]
    return [Limit(key, owner, amount, hers if owner else overall) for key, owner, amount in found], hers


def today(limits: Iterable[Limit]) -> list[Budget]:
    since = cache(_calls_since)  # most limits have the same day
    return [
        Budget(
            limit,
            [
                Spending(*row[:4], *(row[4:6] if limit.key == TOKENS else row[6:]))
                for row in since(start_of_today(limit.options))
                if limit.persona_id in (None, row[0])
            ],
        )
        for limit in limits
    ]


def budgets_for(persona_id: int | None) -> list[Budget]:
    return today(limits_for(persona_id)[0])


def is_undecided(persona_id: int | None) -> bool:
    """Nobody has set a budget, or said that there is to be none."""
    return not any(key in (TOKENS, MONEY) for key, _, _ in stored_values(persona_id))


def choose_payer(
    payers: Sequence[Payer], budgets: Sequence[Budget], options: Options, *, persona_id: int | None, channel: str
) -> Payer:
    """A share refuses a call only once it is used up, so that however small it is, it gives one answer."""
    if payers[0].role == "owner":
        return payers[0]
    for budget in budgets:
        shared = [each for each in budget.spendings if each.persona_id == persona_id and not each.is_for_an_owner]
        here = _total(each for each in shared if each.channel == channel)
        if channel and here >= options.chat_share * budget.limit:
            raise BudgetSpent(phrase("This chat has used its share of today's budget. It is set by chat_share."))
        payers = [
            payer
            for payer in payers
            if payer.role != "guest"
            or payer.person_id is None
            or _total(each for each in shared if each.payer == payer.person_id) < options.guest_share * budget.limit
        ]
        if not payers:
            raise BudgetSpent(phrase("This guest has used their share of today's budget. It is set by guest_share."))
    return payers[0]


def start_of_today(options: Options) -> datetime:
    return timezone.now().astimezone(ZoneInfo(options.time_zone)).replace(hour=0, minute=0, second=0, microsecond=0)


def spent_today(persona_id: int | None = None) -> dict[str, float]:
    options = options_for(persona_id)
    return {each.terms.key: each.spent for each in today(Limit(key, persona_id, 0, options) for key in (TOKENS, MONEY))}


def _total(spendings: Iterable[Spending]) -> float:
    return sum(each.amount for each in spendings)


def _calls_since(start: datetime) -> sql.Rows:
    return sql.query(_SPENDING, list, start=start).get()
