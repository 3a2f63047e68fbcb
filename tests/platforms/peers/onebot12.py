"""A bridge made with pylibob, which speaks the protocol and checks each call's parameters."""

import base64
import time

from peers.base import Base, until
from pylibob import Bot, OneBotImpl, WebSocketReverse, event, segment
from pylibob.exception import OneBotImplError

HER = Bot("qq", "10001", online=True)


class Peer(Base):
    async def settings(self):
        return {"media_hosts": self.url}

    async def dial(self, url, token):
        self.line = WebSocketReverse(f"{url}?access_token={token}", reconnect_interval=200, enable_heartbeat=False)
        self.bridge = OneBotImpl("peer", "1", [self.line], HER)

        @self.bridge.action("send_message")
        async def send_message(detail_type: str, message: list, user_id: str = "", group_id: str = ""):
            return await self._send({"private": user_id, "group": group_id}[detail_type], message)

        @self.bridge.action("upload_file")
        async def upload_file(type: str, name: str, data: str):
            return {"file_id": self.host(data)}

        @self.bridge.action("get_file")
        async def get_file(file_id: str, type: str):
            return {"name": "a.png", "url": file_id}

        @self.bridge.action("delete_message")
        async def delete_message(message_id: str):
            to = next(each["to"] for each in self.shown if each["id"] == message_id)
            self.did("withdraw", to, id=message_id)

        await self.line.run()

    async def _send(self, to, message):
        fault = self.next_fault()
        if fault in ("busy", "refuse"):
            raise OneBotImplError(*{"busy": (36000, None, "tired"), "refuse": (34001, None, "she is banned")}[fault])
        data = {each["type"]: each["data"] for each in message}
        self.expect(set(data) <= {"text", "reply", "image", "mention"}, f"Her text became {set(data)}")
        sent = self.show(
            to,
            "".join("@Ann" if each["type"] == "mention" else each["data"].get("text", "") for each in message),
            mentions=[each["data"]["user_id"] for each in message if each["type"] == "mention"],
            quotes=data.get("reply", {}).get("message_id"),
            picture=self.files.get(data.get("image", {}).get("file_id", "").rpartition("/")[2]),
        )
        if fault:
            await self.drop()
        return {"message_id": sent, "time": time.time()}

    async def _emit(self, kind, **fields):
        await until(lambda: self.line.ws and not self.line.ws[0].ws.closed)
        await self.bridge.emit(kind(id=str(next(self.ids)), time=time.time(), self=HER, **fields))

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        message = [segment.Reply(quotes, HER.user_id)] if quotes else []
        message += [segment.Mention(HER.user_id)] * mentions + [segment.Text(text)]
        message += [segment.Image(self.host(base64.b64decode(picture)))] if picture else []
        self.last = {"message_id": str(next(self.ids)), "message": message, "user_id": str(person)}
        self.last |= {"_platform": "qq", "_extra": {"nickname": "Ann"}} | ({"group_id": str(group)} if group else {})
        await self.repeat()
        return self.last["message_id"]

    async def repeat(self):
        await self._emit(event.GroupMessageEvent if "group_id" in self.last else event.PrivateMessageEvent, **self.last)

    async def drop(self):
        await self.line.ws[0].ws.close()

    async def recall(self, person, group, id):
        await self._emit(event.GroupMessageDeleteEvent, sub_type="recall", message_id=id, **_notice(person, group))

    async def leave(self, person, group):
        await self._emit(event.GroupMemberDecreaseEvent, sub_type="leave", **_notice(person, group))


def _notice(person, group):
    return {"group_id": str(group), "user_id": str(person), "operator_id": str(person)}
