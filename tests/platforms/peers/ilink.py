"""Our own stand-in for iLink. The weixin-ilink client signs in to it, and must read each message and picture."""

import asyncio
import base64
import time
from collections import Counter

from aiohttp import web
from peers.base import TOKEN, Base, hang_up, until
from weixin_ilink import auth, cdn
from weixin_ilink.client import ILinkClient

KEY = bytes(range(16))


class Peer(Base):
    def routes(self):
        return [web.route("*", "/ilink/bot/{method}", self._call), web.post("/upload", self._upload)]

    async def start(self):
        self.log, self.poll, self.replies, self.statuses, self.is_signed_in = [], None, Counter(), [], False
        self.stale, self.busy_until = set(), 0
        signed = await asyncio.to_thread(auth.login_with_qr, lambda code: None, base_url=self.url)
        self.oracle = ILinkClient(signed.base_url, signed.bot_token, sk_route_tag="oracle")

    async def settings(self):
        return {"api_url": self.url}

    async def sign_out(self, then):
        """`then` is what the next sign-in's statuses will be, before it is confirmed."""
        self.is_signed_in, self.statuses = False, then

    async def _call(self, request):
        method = request.match_info["method"]
        self.expect(request.headers["iLink-App-Id"] == "bot", "No app id")
        if method == "get_bot_qrcode":
            code = str(next(self.ids))
            return web.json_response({"qrcode": code, "qrcode_img_content": f"{self.url}/scan/{code}"})
        if method == "get_qrcode_status":
            return web.json_response(self._status(request.query))
        body = await request.json()
        self.expect("channel_version" in body["base_info"] and "X-WECHAT-UIN" in request.headers, "No client details")
        if method == "getupdates":
            start = int(body["get_updates_buf"] or 0)
            self.poll = self.poll if "SKRouteTag" in request.headers else request
            await until(lambda: self.log[start:] or not request.transport or not self.is_signed_in)
        if request.headers["Authorization"] != f"Bearer {TOKEN}" or not self.is_signed_in:
            return web.json_response({"errcode": -14, "errmsg": "session timeout"})
        if method == "getupdates":
            return web.json_response({"ret": 0, "msgs": self.log[start:], "get_updates_buf": str(len(self.log))})
        if method == "getconfig":
            return web.json_response({"ret": 0, "typing_ticket": f"for {body['ilink_user_id']}"})
        if method == "sendtyping":
            self.expect((body["typing_ticket"], body["status"]) == (f"for {body['ilink_user_id']}", 1), "No ticket")
            self.typing.append(int(body["ilink_user_id"].partition("@")[0]))
            return web.json_response({"ret": 0})
        if method == "getuploadurl":
            return web.json_response({"upload_full_url": f"{self.url}/upload"})
        return await self._send(request, body["msg"])

    def _status(self, query):
        if self.statuses[:1] == ["need_verifycode"] and query.get("verify_code") != "1234":
            return {"status": "need_verifycode"}
        if self.statuses and (status := self.statuses.pop(0)) != "need_verifycode":
            return {"status": status}
        self.is_signed_in = True
        return {"status": "confirmed", "bot_token": TOKEN, "ilink_bot_id": "her@im.bot", "baseurl": self.url}

    async def _upload(self, request):
        return web.Response(headers={"x-encrypted-param": self.host(await request.read())})

    async def _send(self, request, message):
        token = message.get("context_token")
        if token in self.stale or time.monotonic() < self.busy_until:
            return web.json_response({"ret": -2, "errmsg": "rate limited"})
        fault = self.next_fault()
        if fault in ("busy", "refuse"):
            self.busy_until = time.monotonic() + 0.8 * (fault == "busy")
            return web.json_response({"ret": -2} if fault == "busy" else {"ret": -3, "errmsg": "she is banned"})
        self.expect(any(each["context_token"] == token for each in self.log) or self.stale, "No context token")
        self.replies[token] += 1
        self.expect(self.replies[token] <= 10, "Too many replies")
        (item,), picture = message["item_list"], None
        if media := item.get("image_item", {}).get("media"):
            media["full_url"] = media["encrypt_query_param"]
            picture = await asyncio.to_thread(self.oracle.download_media_item, item)
        self.show(message["to_user_id"].partition("@")[0], self.oracle.extract_text(message), picture=picture)
        return hang_up(request) if fault else web.json_response({})

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None, is_stale=False):
        items = [{"type": 1, "text_item": {"text": text}}]
        if quotes:
            items[0]["ref_msg"] = {"title": next(each["text"] for each in self.shown if each["id"] == quotes)}
        if picture:
            url = self.host(cdn.encrypt_aes_ecb(base64.b64decode(picture), KEY))
            items.append({"type": 2, "image_item": {"aeskey": KEY.hex(), "media": {"full_url": url}}})
        id = next(self.ids)
        self.stale = {f"hunter2-context-{id}"} if is_stale else set()
        message = {"message_id": id, "from_user_id": f"{person}@im.wechat", "message_type": 1, "item_list": items}
        self.log.append(message | {"context_token": f"hunter2-context-{id}", "create_time_ms": int(time.time() * 1000)})
        read = (await asyncio.to_thread(self.oracle.poll))["msgs"][-1]
        self.expect(self.oracle.extract_text(read).endswith(text), f"The client does not read {read}")
        if picture:
            fetched = await asyncio.to_thread(self.oracle.download_media_item, read["item_list"][1])
            self.expect(fetched == base64.b64decode(picture), "The client cannot open the picture")
        return str(id)

    async def repeat(self):
        self.log.append(self.log[-1])

    async def drop(self):
        await until(lambda: self.poll and self.poll.transport)
        hang_up(self.poll)
