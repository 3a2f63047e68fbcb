"""telegram-test-api, behind a front that adds what it lacks: offsets, long polls, files and faults.

python-telegram-bot must accept each update.
"""

import subprocess
import sys
import time
from pathlib import Path

import aiohttp
import telegram
from aiohttp import web
from peers.base import BUSY_SECONDS, TOKEN, Base, free_port, hang_up, until, until_listening

_START = """
new (require('telegram-test-api'))({host: '127.0.0.1', port: Number(process.argv[1]), storeTimeout: 600}).start();
process.stdin.on('end', process.exit).resume();
"""
HER = "@TestNameBot"


class Peer(Base):
    def routes(self):
        return [web.post("/bot{token}/{method}", self._call), web.get(f"/file/bot{TOKEN}/{{name}}", self.serve_file)]

    async def start(self):
        self.port, self.unconfirmed, self.polls, self.session = free_port(), [], [], aiohttp.ClientSession()
        self.gone = set()
        self.node = subprocess.Popen(["node", "-e", _START, str(self.port)], cwd=sys.prefix, stdin=subprocess.PIPE)
        await until_listening(self.port)

    def stop(self):
        self.node.terminate()

    async def _behind(self, path, body):
        async with self.session.post(f"http://127.0.0.1:{self.port}/{path}", json=body) as response:
            return (await response.json(content_type=None))["result"]

    async def _call(self, request):
        if request.match_info["token"] != TOKEN:
            return _failure(401, "Unauthorized")
        method = request.match_info["method"]
        body = dict(await request.post()) if method == "sendPhoto" else await request.json()
        if method == "getUpdates":
            self.unconfirmed = [each for each in self.unconfirmed if each["update_id"] >= body.get("offset", 0)]
            self.polls = [request]
            await until(lambda: self.unconfirmed or not request.transport, body["timeout"])
            return _success(self.unconfirmed)
        if method == "getFile":
            return _success({"file_id": body["file_id"], "file_unique_id": "u", "file_path": body["file_id"]})
        if method == "getMe":
            return _success(await self._behind(f"bot{TOKEN}/getMe", body))
        if method == "getChatMember":
            has_left = (body["user_id"], -int(body["chat_id"])) in self.gone
            member = {"status": "left" if has_left else "member", "user": _user(body["user_id"])}
            return _success(telegram.ChatMember.de_json(member).to_dict())
        fault = self.next_fault()
        if fault == "busy":
            return _failure(429, "Too Many Requests", parameters={"retry_after": BUSY_SECONDS})
        if fault == "refuse":
            return _failure(403, "Forbidden: she is banned")
        if method == "sendPhoto":
            return _success({"message_id": self.show(abs(int(body["chat_id"])), picture=body["photo"].file.read())})
        self.expect(not {"parse_mode", "entities"} & set(body), "Her text became markup")
        self.expect(body.get("link_preview_options") == {"is_disabled": True}, "Her links would be fetched")
        sent = await self._behind(f"bot{TOKEN}/{method}", body)
        quotes = sent.get("reply_parameters", {}).get("message_id")
        self.show(abs(sent["chat"]["id"]), sent["text"], id=sent["message_id"], quotes=quotes)
        return hang_up(request) if fault else _success(sent)

    async def _emit(self, person, group, **fields):
        chat = {"id": -group, "type": "supergroup", "title": "Garden"} if group else {"id": person, "type": "private"}
        message = {"botToken": TOKEN, "date": int(time.time()), "chat": chat, "from": _user(person)}
        await self._behind("sendMessage", message | fields)
        (self.last,) = await self._behind(f"bot{TOKEN}/getUpdates", {})
        await self.repeat()
        return str(telegram.Update.de_json(self.last).message.message_id)

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        fields = {"text": text}
        if mentions:  # after a character that is two UTF-16 units long
            fields = {"text": f"🐝 {HER} {text}", "entities": [{"type": "mention", "offset": 3, "length": len(HER)}]}
        if picture:
            size = {"file_id": Path(self.host(picture)).name, "file_unique_id": "u", "width": 40, "height": 30}
            fields = {"caption": text, "photo": [size]}
        if quotes:
            fields["reply_to_message"] = {"message_id": int(quotes), "date": 1, "chat": {"id": 1, "type": "group"}}
        return await self._emit(person, group, **fields)

    async def repeat(self):
        self.unconfirmed = [*self.unconfirmed, self.last | {"update_id": next(self.ids)}]

    async def drop(self):
        await until(lambda: self.polls and self.polls[0].transport and not self.unconfirmed)
        hang_up(self.polls[0])

    async def leave(self, person, group, unnoticed=False):
        self.gone.add((person, group))
        if not unnoticed:
            await self._emit(person, group, left_chat_member=_user(person))

    async def waiting(self):
        return len(self.unconfirmed)


def _user(person):
    return {"id": person, "is_bot": False, "first_name": "Ann"}


def _success(result):
    return web.json_response({"ok": True, "result": result})


def _failure(status, description, **more):
    return web.json_response({"ok": False, "error_code": status, "description": description, **more}, status=status)
