"""Which entries go into one prompt, and where: a function of plain values."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from athena.core.text import clip, estimate_tokens
from personas.lore import timing
from personas.lore.activation import Activation, Line
from personas.lore.entries import BookEntry, Scan


@dataclass(frozen=True)
class EntryInBook:
    entry: BookEntry
    book: str


def choose(
    entries: Sequence[EntryInBook],
    talk: Sequence[Line],
    *,
    unread: int,
    related: Collection[int],
    tokens: int,
    budgets: Mapping[str, int],
    fill: Callable[[str], str] = str,
) -> list[BookEntry]:
    """In the order of the prompt. `related` were found with no key, and `fill` fills in the macros of a key."""
    plain = {at: each.entry for at, each in enumerate(entries)}
    # The past has an allowance of time of its own, so that it cannot use up the present's.
    moment = timing.moment_of(plain, talk, unread=unread, tokens=tokens, scan=Scan(fill))
    active = Activation(plain, moment, Scan(fill)).run(tokens)
    active.add_related(related)

    def rank(at: int) -> tuple[float, ...]:
        return at not in moment.sticking, active.rounds[at], -plain[at].priority, at not in related

    kept, spent = dict[int, BookEntry](), Counter[str]()
    shown = {entry.content for entry in plain.values() if entry.is_standing}
    for at in sorted(active.rounds, key=rank):
        entry, book = plain[at], entries[at].book
        limit = min(budgets.get(book) or tokens, tokens)
        text = entry.content if entry.is_outside_budget else clip(entry.content, limit)
        size = 0 if entry.is_outside_budget else estimate_tokens(text)
        fits = entry.is_outside_budget or (0 < size <= min(limit - spent[book], tokens - spent.total()))
        if fits and text not in shown:
            kept[at] = replace(entry, content=text)
            spent[book] += size
            shown.add(text)
    return [kept[at] for at in sorted(kept, key=lambda at: (kept[at].place, at))]
