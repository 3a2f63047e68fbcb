import asyncio
import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import aiohttp

from channels_app.platforms import http
from channels_app.platforms.interface import Adapter, Event, Link, Outgoing, PlatformError, Refused
from channels_app.platforms.milky.api import Json, MilkyApi, SignedOut
from channels_app.platforms.milky.reading import Reader, acts_in, chat_of, member_in
from channels_app.platforms.qq import faces
from channels_app.platforms.qq.hearing import Hearing
from channels_app.platforms.qq.sending import number, pieces_of, signed_out

PING_SECONDS = 60
FIRST_PAUSE, LONGEST_PAUSE = 1, 30


class Milky(Adapter):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.api = MilkyApi(link)
        self.reader = Reader(link, self.api)
        self.hearing = Hearing(link, self.reader, "")

    async def run(self) -> None:
        try:
            me = await self.api.call("get_login_info")
        except SignedOut as error:
            me = await self._wait_for_sign_in(str(error), "get_login_info")
        self.hearing.her, url = str(me["uin"]), f"{self.api.address}/event"
        async with self.link.session.ws_connect(url, headers=self.api.headers, heartbeat=PING_SECONDS) as socket:
            await self.link.online(self.hearing.her)
            surveying = asyncio.create_task(self._survey())
            try:
                async for frame in http.frames_of(socket, silence=None):
                    if frame.get("event_type") == "bot_offline":
                        # A bridge may give her own number from memory, but must ask QQ for a profile.
                        cause = signed_out(frame["data"].get("reason"))
                        await self._wait_for_sign_in(cause, "get_user_profile", user_id=me["uin"])
                        await self.link.online(self.hearing.her)
                        await self._survey()
                    await self.link.take(self.events_in, frame)
                    await self.hearing.settle()
            finally:
                surveying.cancel()

    async def _wait_for_sign_in(self, cause: str, name: str, **fields: Any) -> Json:
        """No event tells of it, so a call is tried until it works."""
        await self.link.signed_out(cause)
        pause = FIRST_PAUSE
        while True:
            await asyncio.sleep(pause)
            with suppress(SignedOut, Refused, TimeoutError):
                return await self.api.call(name, **fields)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def _survey(self) -> None:
        for chat in await self.link.groups():
            with suppress(PlatformError, LookupError, TimeoutError, aiohttp.ClientError):  # she may have left it
                found = await self.api.call("get_group_member_list", group_id=number(chat), no_cache=True)
                await self.hearing.survey(chat, list(map(member_in, found["members"])))

    def events_in(self, frame: Json) -> Iterator[Event]:
        kind, data = frame["event_type"], frame["data"]
        if kind == "message_recall":
            yield from self.recalled(chat_of(data), str(data["message_seq"]))
        elif kind != "message_receive":
            yield from acts_in(kind, data, frame["time"], self.hearing)
        elif str(data["sender_id"]) != self.hearing.her:
            yield self.hearing.said(self.reader.post(data))

    async def send(self, outgoing: Outgoing) -> str:
        message = [_segment("reply", message_seq=number(outgoing.quotes))] if outgoing.quotes else []
        if file := outgoing.file:
            kind = {"voice": "record", "video": "video"}.get(file.kind, "image")
            more = {"sub_type": "sticker" if file.kind == "sticker" else "normal"} if kind == "image" else {}
            message.append(_segment(kind, uri=f"base64://{base64.b64encode(file.content).decode()}", **more))
        else:
            message += [
                _segment("text", text=each) if isinstance(each, str) else _segment("mention", user_id=int(each.id))
                for each in pieces_of(outgoing)
            ]
        scene, place = _place_of(outgoing)
        return str((await self.api.call(f"send_{scene}_message", **place, message=message))["message_seq"])

    async def act(self, outgoing: Outgoing) -> None:
        (scene, place), message = _place_of(outgoing), number(outgoing.quotes or "")
        if outgoing.act == "react":
            face = faces.reaction_id(outgoing.text)
            reaction = {"reaction": face, "reaction_type": "emoji" if faces.is_emoji(face) else "face", "is_add": True}
            await self.api.call("send_group_message_reaction", **place, message_seq=message, **reaction)
        elif outgoing.act == "withdraw":
            with self.withdrawing(outgoing):
                await self.api.call(f"recall_{scene}_message", **place, message_seq=message)
        elif outgoing.is_private:
            await self.api.call("send_friend_nudge", **place, is_self=False)
        else:
            await self.api.call("send_group_nudge", **place, user_id=number(next(iter(outgoing.mentions))))


def _place_of(outgoing: Outgoing) -> tuple[str, Json]:
    scene, key = ("private", "user_id") if outgoing.is_private else ("group", "group_id")
    return scene, {key: number(outgoing.chat)}


def _segment(kind: str, **data: Any) -> Json:
    return {"type": kind, "data": data}
