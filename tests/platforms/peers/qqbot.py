"""Our own stand-in for QQ's bot API. NoneBot's adapter must accept each frame."""

import base64
import re
from collections import defaultdict
from datetime import UTC, datetime

from aiohttp import web
from nonebot.adapters.qq import Adapter, event, models
from nonebot.adapters.qq.utils import escape
from peers.base import BUSY_SECONDS, TOKEN, Base, hang_up

INTENTS = 1 << 25 | 1 << 24  # messages, and who joins and leaves
ACCESS = "hunter2-access-token"


class Peer(Base):
    socket = None

    def routes(self):
        return [
            web.post("/token", self._token),
            web.get("/gateway", self._where),
            web.get("/socket", self._gateway),
            web.post("/v2/{kind}/{to}/files", self._upload),
            web.post("/v2/{kind}/{to}/messages", self._send),
            web.delete("/v2/{kind}/{to}/messages/{id}", self._delete),
        ]

    async def start(self):
        self.log, self.replies = [], defaultdict(set)

    async def settings(self):
        return {"app_id": "1", "secret": TOKEN, "api_url": self.url, "token_url": f"{self.url}/token"}

    async def _token(self, request):
        if await request.json() != {"appId": "1", "clientSecret": TOKEN}:
            return web.json_response({"code": 100016, "message": "invalid appid or secret"})
        return web.json_response({"access_token": ACCESS, "expires_in": "7200"})

    async def _where(self, request):
        return web.json_response({"url": f"{self.url.replace('http', 'ws')}/socket"})

    async def _gateway(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json(models.Hello(data={"heartbeat_interval": 40000}).model_dump(by_alias=True))
        async for frame in socket:
            if frame.json()["op"] == models.Opcode.HEARTBEAT:
                await socket.send_json({"op": models.Opcode.HEARTBEAT_ACK})
                continue
            is_resuming = frame.json()["op"] == models.Opcode.RESUME
            greeting = (models.Resume if is_resuming else models.Identify).model_validate(frame.json()).data
            self.expect(greeting.token == f"QQBot {ACCESS}", "No token")
            self.expect(is_resuming or greeting.intents & INTENTS == INTENTS, "Too few intents")
            for missed in self.log[greeting.seq :] if is_resuming else []:
                await socket.send_json(missed)
            self.socket = socket
            ready = {"version": 1, "session_id": "s", "user": {"id": "1", "username": "her"}, "shard": [0, 1]}
            await (self._emit(event.ResumedEvent, "") if is_resuming else self._emit(event.ReadyEvent, ready))
        return socket

    async def _emit(self, kind, data):
        frame = {"op": 0, "s": len(self.log) + 1, "t": kind.__type__.value, "id": f"e{next(self.ids)}", "d": data}
        self.expect(
            type(Adapter.payload_to_event(models.Dispatch.model_validate(frame))) is kind, f"Not taken: {frame}"
        )
        self.log.append(frame)
        if self.socket and not self.socket.closed:
            await self.socket.send_json(frame)

    async def _upload(self, request):
        body = await request.json()
        marks = {1: (b"\x89PNG", b"\xff\xd8"), 3: (b"RIFF", b"ID3", b"fLaC", b"\x02#!SILK")}[body["file_type"]]
        self.expect(base64.b64decode(body["file_data"]).startswith(marks), "The file is not of its type")
        return web.json_response({"file_info": self.host(body["file_data"]).rpartition("/")[2]})

    async def _delete(self, request):
        self.did("withdraw", request.match_info["to"], id=request.match_info["id"])
        return web.Response()

    async def _send(self, request):
        self.expect(request.headers["Authorization"] == f"QQBot {ACCESS}", "No token")
        body, fault = await request.json(), self.next_fault()
        if fault == "busy":
            return web.json_response({"message": "slow"}, status=429, headers={"Retry-After": str(BUSY_SECONDS)})
        if fault == "refuse":
            return web.json_response({"code": 40034105, "message": "she is banned"}, status=400)
        if re.search(r"://|\w\.(com|cn|example)", body.get("content", "")):
            return web.json_response({"code": 40054010, "message": "消息发送失败, 不允许发送url"}, status=400)
        used = self.replies[body["msg_id"]]
        if body["msg_seq"] in used:
            return web.json_response({"code": 40054005, "message": "消息被去重，请检查请求msgseq"}, status=400)
        used.add(body["msg_seq"])
        self.expect(len(used) <= (5 if request.match_info["kind"] == "groups" else 4), "Too many replies")
        self.expect(not re.search("<[@#a-z]", body.get("content", "")), "Her text became markup")
        sent = self.show(
            request.match_info["to"],
            body.get("content", ""),
            quotes=body.get("message_reference", {}).get("message_id", "").removeprefix("REFIDX_") or None,
            picture=self.files.get(body.get("media", {}).get("file_info")),
        )
        return hang_up(request) if fault else web.json_response({"id": sent, "timestamp": _now()})

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        id, author = str(next(self.ids)), {"id": str(person), "username": "Ann"}
        data = {"id": id, "content": escape(text), "timestamp": _now()}
        data["message_scene"] = {"source": "default", "ext": [f"msg_idx=REFIDX_{id}"]}
        if quotes:
            data["message_scene"]["ext"].append(f"ref_msg_idx=REFIDX_{quotes}")
            quoted = next(each["text"] for each in self.shown if each["id"] == quotes)
            data["msg_elements"] = [{"content": escape(quoted), "msg_idx": f"REFIDX_{quotes}", "message_type": 103}]
        if picture:
            data["attachments"] = [{"content_type": "image/png", "url": self.host(base64.b64decode(picture))}]
        if group:
            data |= {"group_openid": str(group), "group_id": str(group)}
            data["author"] = author | {"member_openid": str(person), "bot": False, "member_role": "member"}
            self.last = event.GroupAtMessageCreateEvent if mentions else event.GroupMessageCreateEvent, data
        else:
            self.last = event.C2CMessageCreateEvent, data | {"author": author | {"user_openid": str(person)}}
        await self.repeat()
        return id

    async def repeat(self):
        await self._emit(*self.last)

    async def drop(self):
        await self.socket.close(code=4009)

    async def leave(self, person, group):
        left = {"timestamp": _now(), "group_openid": str(group), "member_openid": str(person)}
        await self._emit(event.GroupMemberRemoveEvent, left)


def _now():
    return datetime.now(UTC).isoformat()
