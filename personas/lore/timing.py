"""Sticky entries and cooldowns. Nothing is stored: her earlier replies in the recent chat are played through again."""

from collections.abc import Mapping, Sequence

from personas.lore.activation import Activation, Line, Moment
from personas.lore.entries import BookEntry, Scan

MOST_REPLAYED = 500  # entries. Of more, only the timed and the grouped are played through


def moment_of(
    entries: Mapping[int, BookEntry], talk: Sequence[Line], *, unread: int, tokens: int, scan: Scan
) -> Moment:
    """The end of `talk`, with the effects that last until then."""
    timed = {at: entry for at, entry in entries.items() if entry.sticky or entry.cooldown}
    started: dict[int, int] = {}  # by entry, the number of the message that last set it off

    def after(lines: Sequence[Line], unread: int) -> Moment:
        ages = {at: lines[-1].number - start for at, start in started.items()}
        sticking = {at for at, age in ages.items() if timed[at].sticky and age <= timed[at].sticky}
        lasting = {at for at, age in ages.items() if age <= timed[at].sticky + timed[at].cooldown}
        return Moment(lines, unread, sticking, lasting - sticking)

    if len(entries) > MOST_REPLAYED:
        entries = {at: entry for at, entry in entries.items() if at in timed or entry.groups}
    for end in range(1, len(talk)) if timed else ():
        if talk[end].is_hers and talk[end - 1].number and not talk[end - 1].is_hers:
            then = after(talk[:end], 1)
            active = Activation(entries, then, scan).run(tokens).rounds
            started |= {at: then.count for at in active if at in timed and at not in then.sticking}
    return after(talk, unread)
