"""A QQ account's view of its chats: who is called what, whether she may write, and each event with its names."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from channels_app.platforms import notes
from channels_app.platforms.interface import Event, Joined, Left, Link, Media, Muted, Ranked, Roster, Said
from channels_app.platforms.lookups import MOST_NAMES, Lookups
from channels_app.platforms.qq import faces
from channels_app.platforms.qq.parts import EVERYONE, At, Forward, Part, Post, Quote

MOST_LOGS = 5  # asked for at each depth


class Member(NamedTuple):
    id: str
    name: str
    rank: str | None = None
    muted_until: float = 0


class Source(Protocol):
    """What a bridge can be asked."""

    async def member(self, chat: str, person: str) -> Member: ...

    async def message(self, chat: str, id: str) -> Post: ...

    async def forwarded(self, id: str) -> Sequence[tuple[str, Sequence[Part]]]: ...


@dataclass
class Chat:
    names: dict[str, str] = field(default_factory=dict)
    her_rank: str | None = None
    her_ban_ends: float = 0
    is_hushed: bool = False  # only those who run it may write

    @property
    def muted_until(self) -> float | None:
        if self.is_hushed and self.her_rank not in ("owner", "admin"):
            return math.inf
        return self.her_ban_ends if self.her_ban_ends > time.time() else None


class Hearing:
    def __init__(self, link: Link, source: Source, her: str) -> None:
        self.link, self.source, self.her = link, source, her
        self.chats: defaultdict[str, Chat] = defaultdict(Chat)
        self.lookups = Lookups()
        self._unranked: set[str] = set()

    async def survey(self, chat: str, members: Sequence[Member], *, is_hushed: bool | None = None) -> None:
        """Nothing is replayed, so what changed while the line was down is found in the list of members."""
        if not members:
            return
        if is_hushed is not None:
            self.chats[chat].is_hushed = is_hushed
        for member in members:
            self._note(chat, member)
        await self.link.hear(Muted(chat, self.chats[chat].muted_until))
        await self.link.hear(Roster(chat, [each.id for each in members]))
        for member in members:
            if member.rank in ("owner", "admin") and member.id != self.her:
                await self.link.hear(Ranked(chat, member.id, member.rank))

    async def settle(self) -> None:
        """Call it after events are stored. A hushed group mutes her until she is known to run it."""
        while self._unranked:
            await self._ask_name(chat := self._unranked.pop(), self.her)
            await self.link.hear(Muted(chat, self.chats[chat].muted_until))

    def said(self, post: Post) -> Said:
        heading, names = post.heading, self.chats[post.heading.chat].names
        if heading.sender_name:
            names[heading.sender_id] = heading.sender_name
        said = self._written(post)
        lacks_more = any(isinstance(each, Quote | Forward) for each in post.parts)
        lacks_names = self._nameless(post) and self.lookups.may("member")
        return replace(said, complete=partial(self._completed, post)) if lacks_more or lacks_names else said

    def poked(self, chat: str, by: str, whom: str, at: float) -> Iterator[Event]:
        yield from self._act("poke", chat, by, at, whom=whom)

    def reacted(self, chat: str, by: str, to: str, face: str, at: float) -> Iterator[Event]:
        fields = {"id": f"react:{to}:{by}:{face}", "text": faces.reaction_written(face), "quotes": to}
        yield from self._act("react", chat, by, at, **fields)

    def came_or_went(self, chat: str, person: str, at: float, *, has_come: bool) -> Iterator[Event]:
        """Membership changes even for someone whom she may not hear."""
        if person != self.her:
            yield from self._act("join" if has_come else "leave", chat, person, at)
            yield Joined(chat, person) if has_come else Left(chat, person)
        elif has_come:
            self.chats.pop(chat, None)
            yield Muted(chat, None)

    def ranked(self, chat: str, person: str, *, is_admin: bool) -> Iterator[Event]:
        rank = "admin" if is_admin else "member"
        if person == self.her:
            self.chats[chat].her_rank = rank
        yield Muted(chat, self.chats[chat].muted_until) if person == self.her else Ranked(chat, person, rank)

    def banned(self, chat: str, by: str, whom: str, seconds: float, at: float) -> Iterator[Event]:
        """No seconds lift it."""
        if whom == self.her:
            self.chats[chat].her_ban_ends = time.time() + seconds
            yield Muted(chat, self.chats[chat].muted_until)
        yield from self._act("mute" if seconds else "unmute", chat, by, at, whom=whom)

    def hushed(self, chat: str, by: str, at: float, *, is_on: bool) -> Iterator[Event]:
        self.chats[chat].is_hushed = is_on
        if is_on and self.chats[chat].her_rank is None:
            self._unranked.add(chat)
        yield Muted(chat, self.chats[chat].muted_until)
        yield from self._act("mute" if is_on else "unmute", chat, by, at)

    def _act(self, act: str, chat: str, by: str, at: float, whom: str = "", **fields: Any) -> Iterator[Said]:
        if by not in (self.her, "", "0", "None"):  # a bridge may not know who it was
            fields = {"id": f"{act}:{at}:{by}:{whom}", "text": ""} | fields
            heading = Said(chat=chat, is_private=chat.startswith("private:"), sender_id=by, time=at, act=act, **fields)
            yield self.said(Post(heading, [At(whom)] if whom else []))

    def _note(self, chat: str, member: Member) -> None:
        known = self.chats[chat]
        known.names[member.id] = member.name
        if member.id == self.her:
            known.her_rank, known.her_ban_ends = member.rank, member.muted_until

    def _nameless(self, post: Post) -> list[str]:
        people = [each.id for each in post.parts if isinstance(each, At) and not each.name]
        people += [post.heading.sender_id] if post.heading.act else []
        names = self.chats[post.heading.chat].names
        return [each for each in dict.fromkeys(people) if each != self.her and each not in names]

    def _written(self, post: Post) -> Said:
        heading, names = post.heading, self.chats[post.heading.chat].names
        text, mentions, media, quote = "", dict[str, str](), list[Media](), Quote("")
        for before, part in zip([None, *post.parts], post.parts, strict=False):
            if isinstance(part, At):
                mentions[part.id] = notes.plain_name(part.name or names.get(part.id, "")) or part.id
                text += self.link.mention(part.id == self.her, mentions[part.id])
            elif isinstance(part, Quote):
                quote = part
            elif isinstance(part, Forward):
                media.append(notes.forwarded(self._lines(heading, part)))
            elif isinstance(part, Media):
                media.append(part)
            else:  # QQ puts a space of its own after a mention
                text += part.removeprefix(" ") if isinstance(before, At) or before == EVERYONE else part
        return replace(
            heading,
            sender_name=heading.sender_name or names.get(heading.sender_id, ""),
            text=heading.text if heading.act else text if text.strip() or media else notes.UNREADABLE,
            mentions_her=mentions.pop(self.her, None) is not None,
            mentions=mentions,
            quotes=quote.id or heading.quotes,
            quoted_text=quote.text,
            media=media,
        )

    def _lines(self, heading: Said, log: Forward) -> list[notes.Line]:
        lines = []
        for name, parts in log.messages:
            if inner := next((each for each in parts if isinstance(each, Forward)), None):
                lines.append(notes.Line(name, "[forward]", self._lines(heading, inner)))
            else:
                said = self._written(Post(heading, parts))
                lines.append(notes.Line(name, notes.in_words(said.text, said.media)))
        return lines or [notes.Line("", each) for each in log.preview]

    async def _completed(self, post: Post) -> Said:
        quoted, _ = await asyncio.gather(self._quoted(post), self._fill_in(post))
        return replace(self._written(post), quoted=quoted)

    async def _quoted(self, post: Post) -> Said | None:
        chat, quote = post.heading.chat, next((each for each in post.parts if isinstance(each, Quote)), None)
        if quote is None or await self.link.has_message(chat, quote.id):
            return None
        if not (found := await self.lookups.find("message", partial(self.source.message, chat, quote.id))):
            return None
        await self._fill_in(found)
        return replace(self._written(found), chat=chat, id=quote.id, is_hers=found.heading.sender_id == self.her)

    async def _fill_in(self, post: Post) -> None:
        names = (self._ask_name(post.heading.chat, each) for each in self._nameless(post)[:MOST_NAMES])
        await asyncio.gather(self._ask_logs(post.parts), *names)

    async def _ask_name(self, chat: str, person: str) -> None:
        if member := await self.lookups.find("member", partial(self.source.member, chat, person)):
            self._note(chat, member)

    async def _ask_logs(self, parts: Sequence[Part]) -> None:
        async def ask(log: Forward) -> None:
            log.messages = await self.lookups.find("log", partial(self.source.forwarded, log.id)) or ()

        for _ in range(notes.DEEPEST):
            logs = [each for each in parts if isinstance(each, Forward)]
            await asyncio.gather(*map(ask, [each for each in logs if not each.messages][:MOST_LOGS]))
            parts = [part for log in logs for _, inner in log.messages for part in inner]
