"""Which entries go into one prompt: a function of plain values."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from athena.core.text import clip, estimate_tokens
from personas.lore.entries import BookEntry, Scan

ROUNDS, LONGEST_LINE = 3, 4000


@dataclass(frozen=True)
class EntryInBook:
    entry: BookEntry
    book: str


def choose(
    entries: Sequence[EntryInBook],
    talk: Sequence[str],
    *,
    unread: int,
    related: Collection[int],
    tokens: int,
    budgets: Mapping[str, int],
) -> list[str]:
    """`talk` is oldest first, and its last `unread` lines are always looked at. `related` were found with no key."""
    scan, talk = Scan(), [line[:LONGEST_LINE] for line in talk]
    texts = {depth: "\n".join(talk[-max(depth, unread, 1) :]) for depth in {each.entry.depth for each in entries}}
    named: dict[int, BookEntry] = {}
    led_on = ""
    for _ in range(ROUNDS):
        waiting = (
            (at, each.entry)
            for at, each in enumerate(entries)
            if at not in named and (each.entry.is_led_to or not led_on)
        )
        looked_at = {depth: text + led_on for depth, text in texts.items()}
        new = {
            at: entry
            for at, entry in waiting
            if scan.is_named(entry, text := looked_at[entry.depth]) and scan.is_allowed(entry, text)
        }
        named |= new
        if not (more := "".join(f"\n{entry.content[:LONGEST_LINE]}" for entry in new.values() if entry.leads_on)):
            break
        led_on = (led_on + more)[: 10 * LONGEST_LINE]
    by_key = sorted(named, key=lambda at: (-named[at].priority, at not in related))
    by_meaning = [
        at for at in related if at not in named and scan.is_allowed(entries[at].entry, texts[entries[at].entry.depth])
    ]
    kept, spent = dict[int, str](), Counter[str]()
    for at in [*by_key, *by_meaning]:
        book, limit = entries[at].book, min(budgets.get(entries[at].book) or tokens, tokens)
        size = estimate_tokens(text := clip(entries[at].entry.content, limit))
        if spent[book] + size <= limit and spent.total() + size <= tokens and text not in kept.values():
            kept[at] = text
            spent[book] += size
    return [kept[at] for at in sorted(kept, key=lambda at: (entries[at].entry.order, at))]
