"""Our own bridge. NoneBot's adapter must accept each event, and it is what reads her messages."""

import asyncio
import base64
import time
from collections import defaultdict

import aiohttp
from nonebot.adapters.onebot.v11 import Adapter, Message, MessageSegment, event
from peers.base import Base, until

HER = 10001


class Peer(Base):
    socket = None

    async def settings(self):
        return {"media_hosts": self.url}

    async def dial(self, url, token):
        self.members = defaultdict(set)
        headers = {"Authorization": f"Bearer {token}", "X-Self-ID": str(HER), "X-Client-Role": "Universal"}
        self.dialling = asyncio.create_task(self._stay_connected(url, headers))

    async def _stay_connected(self, url, headers):
        async with aiohttp.ClientSession(headers=headers) as session:
            while True:
                async with session.ws_connect(url) as self.socket:
                    meta = {"post_type": "meta_event", "meta_event_type": "lifecycle", "sub_type": "connect"}
                    await self._emit(event.LifecycleMetaEvent, meta)
                    async for frame in self.socket:
                        if answer := await self._answer(**frame.json()):
                            status = "failed" if answer.get("retcode") else "ok"
                            await self.socket.send_json({"retcode": 0, "status": status, "data": None} | answer)
                await asyncio.sleep(0.2)

    async def _answer(self, action, params, echo):
        if action == "get_group_member_list":
            return {"echo": echo, "data": [{"user_id": each} for each in (HER, *self.members[params["group_id"]])]}
        if action not in ("send_group_msg", "send_private_msg"):
            return {"echo": echo, "retcode": 1404}
        fault = self.next_fault()
        if fault in ("busy", "refuse"):
            return {"echo": echo, "retcode": 1200, "wording": "发送太频繁" if fault == "busy" else "she is banned"}
        written = params["message"]
        message = Message(written if isinstance(written, str) else [MessageSegment(**each) for each in written])
        data = {each.type: each.data for each in message}
        self.expect(set(data) <= {"text", "reply", "image"}, f"Her text became {set(data)}")
        sent = self.show(
            params["group_id" if "group" in action else "user_id"],
            message.extract_plain_text(),
            quotes=data.get("reply", {}).get("id"),
            picture=base64.b64decode(data.get("image", {}).get("file", "").removeprefix("base64://")),
        )
        return await self.drop() if fault else {"echo": echo, "data": {"message_id": int(sent)}}

    async def _emit(self, kind, fields):
        frame = {"time": int(time.time()), "self_id": HER} | fields
        self.expect(type(Adapter.json_to_event(dict(frame))) is kind, f"NoneBot does not take {frame}")
        await until(lambda: self.socket and not self.socket.closed)
        await self.socket.send_json(frame)

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        message = Message(MessageSegment.reply(int(quotes)) if quotes else None)
        message += [MessageSegment.at(HER)] * mentions + [MessageSegment.text(text)]
        message += [MessageSegment("image", {"file": "a.png", "url": self.host(picture)})] if picture else []
        fields = {"post_type": "message", "message_id": next(self.ids), "user_id": person, "font": 0}
        fields |= {"raw_message": str(message), "sender": {"user_id": person, "nickname": "Ann"}}
        if group:  # bridges send either form, so groups get one and private chats the other
            self.members[group].add(person)
            array = [{"type": each.type, "data": each.data} for each in message]
            fields |= {"message_type": "group", "sub_type": "normal", "group_id": group, "message": array}
        else:
            fields |= {"message_type": "private", "sub_type": "friend", "message": str(message)}
        self.last = event.GroupMessageEvent if group else event.PrivateMessageEvent, fields
        await self.repeat()
        return str(fields["message_id"])

    async def repeat(self):
        await self._emit(*self.last)

    async def drop(self):
        await self.socket.close()

    async def recall(self, person, group, id):
        notice = {"notice_type": "group_recall", "message_id": int(id)}
        await self._emit(event.GroupRecallNoticeEvent, _notice(person, group) | notice)

    async def leave(self, person, group, unnoticed=False):
        self.members[group].discard(person)
        if not unnoticed:
            notice = {"notice_type": "group_decrease", "sub_type": "leave"}
            await self._emit(event.GroupDecreaseNoticeEvent, _notice(person, group) | notice)


def _notice(person, group):
    return {"post_type": "notice", "group_id": group, "user_id": person, "operator_id": person}
