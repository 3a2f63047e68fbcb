"""Putting messages and memories into the index, and taking them out. Callers hold the channel's lock."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import IntFlag
from typing import Any

from django.db.models import QuerySet

from athena.core import sql
from athena.core.rows import as_json
from channels_app.models import Channel, Message
from memory.models import Document, Entry, Memory
from memory.search.dates import spans_in
from memory.search.terms import terms_of

MESSAGE = "message"
HERSELF = 0
ANY_TERM = ""  # every entry counts as holding it, which gives each scope's size
SITTING = 128
_LONGEST_SITTING = SITTING - 16  # the gap keeps the ends of two sittings from looking like neighbours
_AT_ONCE = 500
_SITTING_GAP = timedelta(hours=1)

_COUNT = """
INSERT INTO memory_term (key, persona_id, count)
SELECT key, %(persona)s, count FROM unnest(%(keys)s::bigint[], %(counts)s::int[]) given(key, count)
ON CONFLICT (key) DO UPDATE SET count = memory_term.count + excluded.count
"""
_COLUMNS = ", ".join(each.column or "" for each in Entry._meta.concrete_fields if not each.primary_key)
_ADD = f"""
WITH counted AS ({_COUNT}), added AS (
    INSERT INTO memory_entry ({_COLUMNS})
    SELECT {_COLUMNS} FROM json_populate_recordset(NULL::memory_entry, %(entries)s) RETURNING id
) INSERT INTO memory_vector (entry_id, persona_id, scope) SELECT id, %(persona)s, %(scope)s FROM added
"""
_END = """
SELECT place, time FROM memory_entry WHERE channel_id = %(channel)s AND place IS NOT NULL ORDER BY place DESC LIMIT 1
"""

End = tuple[int, datetime] | None  # the place and the time of a channel's last entry


class Trait(IntFlag):
    ASKS = 1
    ENDS_ASKING = 2
    FIRST_PERSON = 4
    SECOND_PERSON = 8
    TIME_WORD = 16
    NUMBER = 32
    PROPER_NAME = 64


_SIGNS = {
    Trait.ASKS: re.compile(r"[?？]"),
    Trait.ENDS_ASKING: re.compile(r"[?？]\s*(\[[^\[\]]*\])?\s*\Z"),
    Trait.FIRST_PERSON: re.compile(r"\b(i|my|me|we|our)\b|我", re.I | re.A),
    Trait.SECOND_PERSON: re.compile(r"\b(you|your|u)\b|[你您]", re.I | re.A),
    Trait.TIME_WORD: re.compile(
        r"\b(yesterday|today|tonight|tomorrow|ago|recently|lately|since|last|next|weekend|weeks?|months?|years?"
        r"|(mon|tues|wednes|thurs|fri|satur|sun)day)\b|[昨今明前后]天|[上下这]个?(周|月|星期)|[去今明]年|最近|周末",
        re.I | re.A,
    ),
    Trait.NUMBER: re.compile(r"\d|\b(two|three|four|five|six|seven|eight|nine|ten|twice)\b", re.I),
    Trait.PROPER_NAME: re.compile(r"(?<=[a-z] )[A-Z][a-z]{2}|[\"“《「]"),
}


def traits_of(text: str) -> Trait:
    return Trait(sum(trait for trait, sign in _SIGNS.items() if sign.search(text[:2000])))


def scope_of(persona_id: int, channel_id: int | None, origins: Sequence[int] = ()) -> int:
    """A channel's id, a limited document's number, or a number of her own for all else that is from no channel."""
    return channel_id or next((each for each in origins if each < 0), -persona_id)


def term_hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


def scope_hash(scope: int) -> int:
    """A key is a term's hash XOR this, so either can be had back from the other."""
    return term_hash(f" scope {scope}")


def size_key(scope: int) -> int:
    """Its count is how many entries the scope holds."""
    return term_hash(ANY_TERM) ^ scope_hash(scope)


def ask_end(channel: Channel) -> sql.Pending[End]:
    return sql.query(_END, sql.first_row, channel=channel.pk)


def add_messages(channel: Channel, messages: Sequence[Message], end: sql.Pending[End] | None = None) -> None:
    """`end` is from `ask_end`, for a caller who could ask along with something else."""
    before, entries = (end or ask_end(channel)).get(), []
    for message in messages:
        before = (_place_after(before, message.time), message.time)
        entries.append((_of_a_message(message, place=before[0]), message.wording))
    _add(channel.persona_id, channel.pk, entries)


def rewrite(message: Message) -> None:
    """Its text has changed. It keeps its place among its neighbours."""
    if old := Entry.objects.filter(message=message).first():
        remove(old.persona_id, Entry.objects.filter(pk=old.pk))
        _add(old.persona_id, message.channel_id, [(_of_a_message(message, place=old.place), message.wording)])


def add_memories(memories: Iterable[Memory]) -> None:
    """Many to a statement: a term's count gets slower with each time that one transaction changes it."""
    by_scope = defaultdict[int, list[Memory]](list)
    for memory in memories:
        by_scope[scope_of(memory.persona_id, memory.channel_id, memory.origins)].append(memory)
    for alike in by_scope.values():
        for start in range(0, len(alike), _AT_ONCE):
            _add(alike[0].persona_id, alike[0].channel_id, list(map(_of_a_memory, alike[start : start + _AT_ONCE])))


def remove(persona_id: int, entries: QuerySet[Entry]) -> None:
    """A count that reaches zero goes too: a hash of a rare word is as good as the word."""
    counts: Counter[int] = Counter()
    for channel_id, origins, keys in entries.values_list("channel", "origins", "keys").iterator():
        counts.subtract([*keys, size_key(scope_of(persona_id, channel_id, origins))])
    sql.execute(_COUNT, persona=persona_id, keys=list(counts), counts=list(counts.values()))
    sql.execute("DELETE FROM memory_term WHERE key = ANY(%(keys)s) AND count <= 0", keys=list(counts))
    entries.delete()


def size_of(persona_id: int) -> int:
    """How many entries she has, without counting them."""
    channels = [None, *Channel.objects.filter(persona=persona_id).values_list("pk", flat=True)]
    documents = [origin for each in Document.objects.filter(persona=persona_id) for origin in each.origins]
    return sum(counts_of(size_key(scope_of(persona_id, each)) for each in (*channels, *documents)).values())


def counts_of(keys: Iterable[int]) -> dict[int, int]:
    return sql.query("SELECT key, count FROM memory_term WHERE key = ANY(%(keys)s)", dict, keys=list(keys)).get()


def _place_after(before: End, time: datetime) -> int:
    if before is None:
        return 0
    place, then = before
    is_same_sitting = abs(time - then) <= _SITTING_GAP and place % SITTING < _LONGEST_SITTING
    return place + 1 if is_same_sitting else (place // SITTING + 1) * SITTING


def _of_a_message(message: Message, *, place: int | None) -> dict[str, Any]:
    entry = {"message_id": message.pk, "kind": MESSAGE, "origins": [message.channel_id], "time": message.time}
    return entry | {"place": place, "speaker": message.sender_id or HERSELF}


def _of_a_memory(memory: Memory) -> tuple[dict[str, Any], str]:
    entry = {"memory_id": memory.pk, "kind": memory.kind, "origins": memory.origins, "time": memory.happened_at}
    return entry, " ".join([memory.text, *getattr(memory, "occasions", ())])


def _add(persona_id: int, channel_id: int | None, entries: list[tuple[dict[str, Any], str]]) -> None:
    """Each entry is columns of an Entry, with the text that it stands for."""
    scope = scope_of(persona_id, channel_id, entries[0][0]["origins"] if entries else ())
    mask = scope_hash(scope)
    counts = Counter({size_key(scope): len(entries)})
    for entry, text in entries:
        entry.update(persona_id=persona_id, channel_id=channel_id, traits=traits_of(text))
        entry["keys"] = [term_hash(term) ^ mask for term in terms_of(text)]
        if spans := spans_in(text, entry["time"].date()):
            entry["about_first"], entry["about_last"], _ = spans[0]
        counts.update(entry["keys"])
    rows = as_json([entry for entry, _ in entries])
    sql.execute(_ADD, entries=rows, persona=persona_id, scope=scope, keys=list(counts), counts=list(counts.values()))
