import base64
from collections.abc import Iterator, Mapping
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms.bridge import BridgeAdapter, Frame
from channels_app.platforms.description import Ability
from channels_app.platforms.interface import Event, Link, Outgoing, PlatformError, SignInRefused
from channels_app.platforms.onebot11 import notices
from channels_app.platforms.onebot11.reading import Reader, member_in
from channels_app.platforms.qq import faces
from channels_app.platforms.qq.hearing import Hearing
from channels_app.platforms.qq.sending import failure, number, pieces_of, signed_out

_ONLY_QUEUED, _TYPING = 1, 1


class OneBot11(BridgeAdapter):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.reader = Reader(link, self._ask)
        self.hearing = Hearing(link, self.reader, self.socket.headers.get("x-self-id", ""))
        self.why_offline = self.why_reported = ""

    async def run(self) -> None:
        if self.socket.headers.get("x-client-role", "universal").lower() != "universal":
            raise SignInRefused(
                phrase("The bridge opened separate API and Event sockets. Set it to use one Universal socket.")
            )
        await self.link.online(self.hearing.her)
        await super().run()

    async def greet(self) -> None:
        asks = {Ability.IMAGE: "can_send_image", Ability.VOICE: "can_send_record"}
        lacks = [ability for ability, ask in asks.items() if (await self._ask(ask, dict)).get("yes") is False]
        await self.link.lacks(dict.fromkeys(lacks, phrase("The bridge says that it cannot.")))
        groups = {str(each["group_id"]): each for each in await self._ask("get_group_list", list)}
        self.reader.group_names = {id: each["group_name"] for id, each in groups.items()}
        for chat in await self.link.groups():
            members = await self._ask("get_group_member_list", list, group_id=number(chat))
            is_hushed = bool(groups.get(str(number(chat)), {}).get("group_all_shut"))
            await self.hearing.survey(chat, list(map(member_in, members)), is_hushed=is_hushed)

    async def _ask(self, action: str, shape: type, **params: Any) -> Any:
        data = (await self.call(action, params)).get("data")
        return data if isinstance(data, shape) else shape()

    def events_in(self, frame: Frame) -> Iterator[Event]:
        self.hearing.her = str(frame.get("self_id") or self.hearing.her)
        match frame:
            case {"post_type": "message"} if str(frame["user_id"]) != self.hearing.her:
                self.why_offline = ""
                yield self.hearing.said(self.reader.post(frame))
            case {"notice_type": "bot_offline"}:
                self.why_offline = signed_out(frame.get("message"))
            case {"notice_type": "group_recall" | "friend_recall"}:
                yield from self.recalled(notices.chat_of(frame), str(frame["message_id"]))
            case {"post_type": "notice"}:
                yield from notices.events_in(frame, self.hearing)
            case {"meta_event_type": "heartbeat", "status": {"online": bool(is_online)}}:
                self.why_offline = "" if is_online else self.why_offline or signed_out()

    async def settle(self) -> None:
        """The socket stays open when QQ signs her out."""
        await self.hearing.settle()
        if self.why_offline != self.why_reported:
            self.why_reported = self.why_offline
            if self.why_offline:
                await self.link.signed_out(self.why_offline)
            else:
                await self.link.online(self.hearing.her)
                self.meanwhile(self.greet())

    async def send(self, outgoing: Outgoing) -> str:
        # Always an array: a string would be searched for CQ codes.
        message = [_segment("reply", id=outgoing.quotes)] if outgoing.quotes else []
        if file := outgoing.file:
            kind = {"voice": "record", "video": "video"}.get(file.kind, "image")
            sticker = {"sub_type": 1} if file.kind == "sticker" else {}
            message.append(_segment(kind, file=f"base64://{base64.b64encode(file.content).decode()}", **sticker))
        else:
            message += [
                _segment("text", text=each) if isinstance(each, str) else _segment("at", qq=each.id)
                for each in pieces_of(outgoing)
            ]
        action, key = ("send_private_msg", "user_id") if outgoing.is_private else ("send_group_msg", "group_id")
        return str((await self._do(action, **{key: number(outgoing.chat)}, message=message)).get("message_id") or "")

    async def act(self, outgoing: Outgoing) -> None:
        message = outgoing.quotes or ""
        if outgoing.act == "react":
            face = faces.reaction_id(outgoing.text)
            done = await self._do("set_msg_emoji_like", message_id=number(message), emoji_id=face)
            if done.get("result") and done.get("errMsg"):  # NapCat passes QQ's own refusal on as a success
                raise failure(done["result"], done["errMsg"])
        elif outgoing.act == "withdraw":
            with self.withdrawing(outgoing):
                await self._do("delete_msg", message_id=number(message))
        elif outgoing.is_private:
            await self._do("friend_poke", user_id=number(outgoing.chat))
        else:
            await self._do("group_poke", group_id=number(outgoing.chat), user_id=number(next(iter(outgoing.mentions))))

    async def show_typing(self, chat: str, *, is_private: bool, context: Mapping[str, Any]) -> None:
        if is_private:
            await self._do("set_input_status", user_id=number(chat), event_type=_TYPING)

    async def _do(self, action: str, **params: Any) -> Frame:
        answer = await self.call(action, params)
        if answer["retcode"] == 0:
            return answer["data"] if isinstance(answer.get("data"), dict) else {}
        error = failure(answer["retcode"], answer.get("wording") or answer.get("message") or answer.get("msg"))
        raise PlatformError(str(error)) if answer["retcode"] == _ONLY_QUEUED else error


def _segment(kind: str, **data: Any) -> Frame:
    return {"type": kind, "data": data}
