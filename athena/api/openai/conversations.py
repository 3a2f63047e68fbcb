"""Finding the chat of a conversation that names no user, from the history that its client sends again each time.

A request joins a chat only if it holds all that the user has said there, so it learns nothing by joining. Any other
request starts a chat, which takes in its history. Where a client has cut off the start, the last exchanges must do.
"""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from django.db import transaction
from django.db.models import Count
from django.utils.crypto import salted_hmac

from athena.api.openai import replacing, turns
from athena.api.openai.requests import Asked, ClientMessage
from athena.api.openai.speakers import CONVERSATION, Speaker
from athena.core.database import lock_until_commit
from athena.core.text import quoted
from channels_app.keys import Key, parse_key
from channels_app.models import Bookmark
from memory.locks import hold_off_forgetting
from personas.models import Persona

# So many lines tell one conversation from all others, if they hold two replies of hers with so many bytes together.
TAIL_LINES, TAIL_BYTES = 4, 80
MOST_TRIED = 20
EDIT_BYTES = 40  # she has said so much before a line, or other words in its place may be another person's


@dataclass(frozen=True)
class Point:
    """The conversation up to and with one line."""

    is_hers: bool
    is_opening: bool  # she has not answered yet, so anyone might have written the same
    whole: str
    tail: str  # empty if the last lines are too plain

    @property
    def digests(self) -> list[str]:
        return [each for each in (self.whole, self.tail) if each]


def take_back(persona: Persona, speaker: Speaker, asked: Asked) -> None:
    """Forgets what this request replaces, and leaves the chat where the request goes on from."""
    points = _points(persona, speaker, asked.lines)
    if found := _latest(points, "whole") or _latest(points, "tail"):
        last = replacing.last_said(persona, parse_key(found.chat, field="user"))
        if last and replacing.is_regenerated(last, asked):
            replacing.drop_answer(last)
    elif chat := _edited_chat(points, asked):
        last = replacing.last_said(persona, parse_key(chat, field="user"))
        if last and replacing.is_edited(last, asked):
            with transaction.atomic():
                marks = list(Bookmark.objects.filter(message=last).values_list("pk", flat=True))
                replacing.drop_exchange(last)
                Bookmark.objects.filter(pk__in=marks).delete()
                Bookmark.objects.filter(chat=chat, digest__in=points[-2].digests).update(is_latest=True)


@transaction.atomic
def say(persona: Persona, speaker: Speaker, asked: Asked) -> tuple[Key, int]:
    """Returns the chat, and the message to be answered."""
    points = _points(persona, speaker, asked.lines)
    _lock(persona, speaker)
    found, is_forgotten = _latest(points, "whole"), False
    if found is None:
        passed = _passed(points)
        is_forgotten = not all(passed.values())
        # One whose start is known was not cut short: it was edited, or is someone else's.
        found = None if any(each.whole in passed for each in points) else _latest(points, "tail")
    key = parse_key(found.chat if found else speaker.place + CONVERSATION + secrets.token_hex(12), field="user")
    message_id = turns.say(persona, key, speaker, asked, takes_history=not (found or is_forgotten))
    if not (found and found.digest in points[-1].digests and found.message_id == message_id):
        Bookmark.objects.filter(chat=str(key), is_latest=True).update(is_latest=False)
        _mark(persona, key, message_id, points[-1])
    return key, message_id


@transaction.atomic
def note_reply(persona: Persona, speaker: Speaker, asked: Asked, message_id: int, reply: str) -> None:
    """`reply` is as the client was sent it. From now on the same opening is someone else's, and starts a chat."""
    *_, last = points = _points(persona, speaker, [*asked.lines, ClientMessage(True, reply, "", [])])
    _lock(persona, speaker)
    theirs = Bookmark.objects.filter(message=message_id, is_latest=True)
    if last.is_hers and (bookmark := theirs.first()):
        _mark(persona, parse_key(bookmark.chat, field="user"), message_id, last)
        if points[-2].is_opening:
            theirs.filter(digest__in=points[-2].digests).delete()


def _edited_chat(points: list[Point], asked: Asked) -> str:
    """The only chat that has been where the last line starts, if nobody else is likely to get there."""
    since_they_spoke = dropwhile(lambda each: each.is_hers, asked.lines)
    if len("".join(each.text for each in since_they_spoke if each.is_hers).encode()) < EDIT_BYTES:
        return ""
    been_there = set(Bookmark.objects.filter(digest__in=points[-2].digests).values_list("chat", flat=True))
    return been_there.pop() if len(been_there) == 1 else ""


def _lock(persona: Persona, speaker: Speaker) -> None:
    hold_off_forgetting(persona.pk)
    lock_until_commit(f"conversations {persona.pk} {speaker.place}")


def _mark(persona: Persona, key: Key, message_id: int, point: Point) -> None:
    Bookmark.objects.bulk_create(
        Bookmark(persona=persona, chat=str(key), message_id=message_id, digest=each) for each in point.digests
    )


def _latest(points: list[Point], by: str) -> Bookmark | None:
    """Where a chat now stands, if this request repeats that or goes on from it."""
    resumable = list(_resumable(points))
    latest = Bookmark.objects.filter(is_latest=True).select_related("message").order_by("-pk")
    for point in (each for each in resumable if getattr(each, by)):
        for bookmark in latest.filter(digest=getattr(point, by))[:MOST_TRIED]:
            if not _is_anothers(bookmark, point, is_repeated=point is points[-1]):
                return bookmark
    return None


def _resumable(points: list[Point]) -> Iterator[Point]:
    """The latest first: each new line, her last reply, and what that answered, since a client may cut or edit it."""
    new = list(takewhile(lambda each: not each.is_hers, reversed(points)))
    earlier = points[: -len(new)]
    yield from new + earlier[-1:]
    yield from [each for each in earlier if not each.is_hers][-1:]


def _is_anothers(bookmark: Bookmark, point: Point, *, is_repeated: bool) -> bool:
    """Whether someone else with the same history may be waiting in that chat, who would get this answer too."""
    if bookmark.message is None or not turns.is_being_answered(bookmark.message):
        return False
    return point.is_opening or (not is_repeated and bookmark.message.stimuli.count() > 1)


def _passed(points: list[Point]) -> dict[str, int]:
    """The digests of the points that some chat has been at, and how many chats have not forgotten each."""
    known = Bookmark.objects.filter(
        digest__in=[each for point in points if not point.is_opening for each in point.digests]
    )
    return dict(known.values_list("digest").annotate(kept=Count("message")))


def _points(persona: Persona, speaker: Speaker, lines: Sequence[ClientMessage]) -> list[Point]:
    """Keyed, so that a stored digest cannot be tried against guesses. Her silences count for nothing."""
    keyed = salted_hmac(f"conversation {persona.pk} {speaker.place}", b"", algorithm="sha256")
    said = [each for each in lines if each.text.strip() or not each.is_hers]
    hashes, whole, points = list(map(_hashed, said)), keyed.copy(), list[Point]()
    has_spoken = was_answered = False
    for at, line in enumerate(said):
        has_spoken, was_answered = has_spoken or not line.is_hers, was_answered or (has_spoken and line.is_hers)
        last = slice(max(at + 1 - TAIL_LINES, 0), at + 1)
        replies = {each.text for each in said[last] if each.is_hers}
        is_telling = was_answered and len(replies) > 1 and len("".join(replies).encode()) >= TAIL_BYTES
        whole.update(hashes[at])
        (tail := keyed.copy()).update(b"tail" + b"".join(hashes[last]))
        points.append(Point(line.is_hers, not was_answered, whole.hexdigest(), tail.hexdigest() if is_telling else ""))
    return points


def _hashed(line: ClientMessage) -> bytes:
    """Clients change white space."""
    more = [] if line.is_hers else [line.name, *(each.value for each in line.media)]
    return hashlib.sha256(quoted([line.is_hers, "".join(line.text.split()), *more]).encode()).digest()
