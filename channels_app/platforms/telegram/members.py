"""Who is in a Telegram group, who runs it, and whether she may write there."""

import asyncio
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from channels_app.platforms.interface import Event, Joined, Left, Link, Muted, Ranked, Said
from channels_app.platforms.lookups import Lookups
from channels_app.platforms.notes import plain_name
from channels_app.platforms.telegram.api import BotApi, Json
from channels_app.platforms.telegram.messages import heading, name_of

ASK_SECONDS, RECHECK_SECONDS = 5, 60
_RANKS = {"creator": "owner", "administrator": "admin"}


def is_in(member: Json) -> bool:
    return member.get("status") not in ("left", "kicked") and bool(member.get("is_member", True))


def _rank_of(member: Json) -> str:
    return _RANKS.get(member["status"], "member")


def _is_silenced(member: Json) -> bool:
    return member["status"] == "restricted" and not member.get("can_send_messages")


class Members:
    def __init__(self, link: Link, api: BotApi, her: int) -> None:
        self.link, self.api, self.her, self.lookups = link, api, her, Lookups()
        self.hushed: set[str] = set()  # where only administrators may write

    async def watch(self) -> None:
        """No update tells of a change to a whole group's rights, so one that is hushed is asked again."""
        for chat in await self.link.groups():
            await self.check_her_rights(chat)
            for admin in await self._ask("getChatAdministrators", chat) or []:
                if admin["user"]["id"] != self.her:
                    await self.link.hear(Ranked(chat, str(admin["user"]["id"]), _rank_of(admin)))
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            for chat in list(self.hushed):
                await self.check_her_rights(chat)

    async def check_her_rights(self, chat: str) -> None:
        if group := await self._ask("getChat", chat):
            is_hushed = (group.get("permissions") or {}).get("can_send_messages") is False
            (self.hushed.add if is_hushed else self.hushed.discard)(chat)
        if member := await self._ask("getChatMember", chat, user_id=self.her):
            await self.link.hear(self._muted(chat, member))

    async def with_rank(self, said: Said) -> Said:
        member = await self._ask("getChatMember", said.chat, user_id=int(said.sender_id))
        return replace(said, sender_rank=_rank_of(member)) if member else said

    def changes_in(self, change: Json) -> Iterator[Event]:
        """The line for a join or a leaving comes from the group's own message about it."""
        chat, old, new = str(change["chat"]["id"]), change["old_chat_member"], change["new_chat_member"]
        person, is_her = str(new["user"]["id"]), new["user"]["id"] == self.her
        if change["chat"]["type"] not in ("group", "supergroup"):
            return
        yield self._muted(chat, new) if is_her else (Joined if is_in(new) else Left)(chat, person)
        if not (is_in(old) and is_in(new)):
            return
        if not is_her and _rank_of(old) != _rank_of(new):
            yield Ranked(chat, person, _rank_of(new))
        if _is_silenced(old) != _is_silenced(new):
            act = "mute" if _is_silenced(new) else "unmute"
            said = heading(change["chat"], change["from"], f"{act}:{change['date']}:{person}", change["date"])
            whom = {} if is_her else {person: plain_name(name_of(new["user"]))}
            yield replace(said, act=act, mentions_her=is_her, mentions=whom)

    def _muted(self, chat: str, member: Json) -> Muted:
        if not is_in(member) or (chat in self.hushed and _rank_of(member) == "member"):
            return Muted(chat, math.inf)
        return Muted(chat, member.get("until_date") or math.inf if _is_silenced(member) else None)

    async def _ask(self, method: str, chat: str, **fields: Any) -> Any:
        ask = partial(self.api.call, method, {"chat_id": chat, **fields})
        return await self.lookups.find(method, ask, seconds=ASK_SECONDS)
