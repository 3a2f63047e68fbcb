"""Which entries one moment of a chat sets off, by SillyTavern's rules: keys, recursion, groups and chance."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from athena.core.text import estimate_tokens
from personas.lore.entries import BookEntry, Scan
from personas.lore.macros import luck

MOST_ROUNDS, LONGEST_LINE = 10, 4000


@dataclass(frozen=True)
class Line:
    text: str
    number: int = 0  # its place in the chat, from 1. Imported history has none
    is_hers: bool = False
    id: int = 0


@dataclass(frozen=True)
class Moment:
    talk: Sequence[Line]  # oldest first
    unread: int = 1  # this many of the last lines are always looked at
    sticking: Collection[int] = ()  # entries, by their place
    cooling: Collection[int] = ()

    @property
    def count(self) -> int:
        return self.talk[-1].number if self.talk else 0

    @property
    def seed(self) -> str:
        """Chance comes from the last message, so that a turn can be replayed."""
        return f"{self.talk[-1].id} {self.talk[-1].text}" if self.talk else ""


class Activation:
    def __init__(self, entries: Mapping[int, BookEntry], moment: Moment, scan: Scan) -> None:
        self.entries, self.moment, self.scan = entries, moment, scan
        self.rounds: dict[int, int] = {}  # each active entry, with the round that set it off
        self._waiting = {
            at: entry for at, entry in entries.items() if at not in moment.cooling and moment.count >= entry.delay
        }
        self._texts = {depth: self._latest(depth) for depth in {entry.depth for entry in entries.values()}}

    def run(self, tokens: int) -> "Activation":
        """The first round looks at the chat, and each later one also at what is active, until `tokens` are filled."""
        levels = sorted({entry.recursion_level for entry in self.entries.values()} - {0}) or [0]
        for round in range(MOST_ROUNDS):
            called = [at for at in self._waiting if self._is_called(at, levels[0] if round else None)]
            new = [self.entries[at] for at in self._admit(called, round)]
            tokens -= sum(estimate_tokens(entry.content) for entry in new if not entry.is_outside_budget)
            more = "".join(f"\n{self.scan.fill(entry.content[:LONGEST_LINE])}" for entry in new if entry.leads_on)
            if tokens < 0 or not (more or levels[1:]):
                break
            levels = levels if more else levels[1:]
            self._texts = {depth: text + more[: 10 * LONGEST_LINE] for depth, text in self._texts.items()}
        return self

    def add_related(self, related: Iterable[int]) -> None:
        """Closeness in meaning stands in for a key. Every other condition still holds."""
        for at in related:
            entry = self._waiting.get(at)
            if entry and not entry.recursion_level and self.scan.is_allowed(entry, self._texts[entry.depth]):
                self._admit([at], MOST_ROUNDS)

    def _latest(self, depth: int) -> str:
        lines = self.moment.talk[-max(depth, self.moment.unread) :] if depth else []
        return "\n".join(line.text[:LONGEST_LINE] for line in lines)

    def _is_called(self, at: int, level: int | None) -> bool:
        """`level` is None until recursion begins."""
        entry, text = self.entries[at], self._texts[self.entries[at].depth]
        if at in self.moment.sticking:
            return True
        if entry.recursion_level > (level or 0) or not (level is None or entry.is_led_to):
            return False
        return entry.is_constant or (self.scan.is_named(entry, text) and self.scan.is_allowed(entry, text))

    def _admit(self, called: list[int], round: int) -> list[int]:
        """An entry gets one try: it is not called again once it has lost in its group or failed its chance."""
        for at in called:
            del self._waiting[at]
        for group in dict.fromkeys(name for at in called for name in self.entries[at].groups):
            rivals = [at for at in called if group in self.entries[at].groups]
            losers = set(rivals).difference(self._winners(group, rivals))
            called = [at for at in called if at not in losers]
        admitted = [at for at in called if at in self.moment.sticking or self._is_lucky(self.entries[at])]
        self.rounds |= dict.fromkeys(admitted, round)
        return admitted

    def _is_lucky(self, entry: BookEntry) -> bool:
        return entry.chance >= 100 or self._roll(entry.content) * 100 < entry.chance

    def _roll(self, subject: str) -> float:
        return luck(f"{self.moment.seed}\n{subject}") / 2**32

    def _winners(self, group: str, rivals: list[int]) -> list[int]:
        entries = self.entries
        if sticking := [at for at in rivals if at in self.moment.sticking]:
            return sticking
        if not rivals or any(group in entries[at].groups for at in self.rounds):
            return []
        if any(entries[at].is_scored for at in rivals):
            scores = {at: self.scan.score(entries[at], self._texts[entries[at].depth]) for at in rivals}
            rivals = [at for at in rivals if not entries[at].is_scored or scores[at] == max(scores.values())]
        if preferred := [at for at in rivals if entries[at].is_preferred]:
            return [max(preferred, key=lambda at: entries[at].order)]
        left = self._roll(group) * sum(entries[at].weight for at in rivals)
        for at in rivals:
            if (left := left - entries[at].weight) < 0:
                return [at]
        return rivals[:1]
