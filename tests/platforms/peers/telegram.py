"""telegram-test-api, behind a front that adds what it lacks: offsets, long polls, files and faults.

python-telegram-bot must accept each update.
"""

import inspect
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
        return [web.post("/bot{token}/{method}", self._call), web.get(f"/file/bot{TOKEN}/{{name}}", self._file)]

    async def start(self):
        self.port, self.unconfirmed, self.polls, self.session = free_port(), [], [], aiohttp.ClientSession()
        self.gone, self.said, self.rights, self.folder, self.allowed = set(), {}, {}, None, []
        self.node = subprocess.Popen(["node", "-e", _START, str(self.port)], cwd=sys.prefix, stdin=subprocess.PIPE)
        await until_listening(self.port)
        self.her = await self._behind(f"bot{TOKEN}/getMe", {})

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
            self.polls, self.allowed = [request], body["allowed_updates"]
            await until(lambda: self.unconfirmed or not request.transport, body["timeout"])
            return _success(self.unconfirmed)
        if answer := getattr(self, f"on_{method}", None):
            return await answer(**body)
        fault = self.next_fault()
        if fault == "busy":
            return _failure(429, "Too Many Requests", parameters={"retry_after": BUSY_SECONDS})
        if (
            fault == "refuse"
            or self.rights.get((self.her["id"], -int(body["chat_id"])), {}).get("status") == "restricted"
        ):
            return _failure(403, "Forbidden: she is banned")
        if method == "sendPhoto":
            return _success({"message_id": self.show(abs(int(body["chat_id"])), picture=body["photo"].file.read())})
        entities = telegram.MessageEntity.de_list(body.get("entities", []))
        is_plain = "parse_mode" not in body and all(each.type == "text_mention" for each in entities)
        self.expect(is_plain, "Her text became markup")
        for each in entities:
            covered = body["text"].encode("utf-16-le")[2 * each.offset :][: 2 * each.length].decode("utf-16-le")
            self.expect(covered == f"@{each.user.first_name}", f"A mention covers {covered!r}")
        self.expect(body.get("link_preview_options") == {"is_disabled": True}, "Her links would be fetched")
        sent = await self._behind(f"bot{TOKEN}/{method}", body)
        quotes = sent.get("reply_parameters", {}).get("message_id")
        self.show(
            abs(sent["chat"]["id"]),
            sent["text"],
            id=sent["message_id"],
            quotes=quotes,
            mentions=[each.user.id for each in entities],
        )
        self.said[sent["message_id"]] = {"from": self.her | {"is_bot": True}, "text": sent["text"]}
        return hang_up(request) if fault else _success(sent)

    async def on_getMe(self):
        return _success(self.her)

    async def on_getFile(self, file_id):
        path = Path(self.folder or "", TOKEN, "photos", file_id)
        if self.folder:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self.files[file_id])
        return _success({"file_id": file_id, "file_unique_id": "u", "file_path": str(path) if self.folder else file_id})

    async def _file(self, request):
        return _failure(404, "Not Found") if self.folder else await self.serve_file(request)

    async def on_getChat(self, chat_id):
        return _success(_chat(None, -int(chat_id)) | {"permissions": {"can_send_messages": True}})

    async def on_getChatMember(self, chat_id, user_id):
        return _success(self._member(user_id, -int(chat_id)))

    async def on_getChatAdministrators(self, chat_id):
        everyone = (self._member(person, group) for person, group in self.rights if group == -int(chat_id))
        return _success([each for each in everyone if each["status"] == "creator"])

    async def on_setMessageReaction(self, chat_id, message_id, reaction):
        if reaction[0]["emoji"] not in list(telegram.constants.ReactionEmoji):
            return _failure(400, "Bad Request: REACTION_INVALID")
        self.did("react", abs(int(chat_id)), id=str(message_id), emoji=reaction[0]["emoji"])
        return _success(True)

    async def on_deleteMessage(self, chat_id, message_id):
        self.did("withdraw", abs(int(chat_id)), id=str(message_id))
        return _success(True)

    async def on_sendChatAction(self, chat_id, action):
        self.expect(action == telegram.constants.ChatAction.TYPING, "That is not typing")
        self.typing.append(abs(int(chat_id)))
        return _success(True)

    def _member(self, person, group):
        member = {"status": "left" if (person, group) in self.gone else "member", "user": _user(person)}
        return telegram.ChatMember.de_json(member | self.rights.get((person, group), {})).to_dict()

    def _update(self, kind, **fields):
        """One that telegram-test-api cannot make. Telegram sends only the kinds that were asked for."""
        update = {"update_id": next(self.ids), kind: {"date": int(time.time())} | fields}
        self.expect(getattr(telegram.Update.de_json(update), kind), f"The library does not take {update}")
        self.unconfirmed = [*self.unconfirmed, update] if kind in self.allowed else self.unconfirmed

    async def _emit(self, person, group, **fields):
        message = {"botToken": TOKEN, "date": int(time.time()), "chat": _chat(person, group), "from": _user(person)}
        await self._behind("sendMessage", message | fields)
        (self.last,) = await self._behind(f"bot{TOKEN}/getUpdates", {})
        await self.repeat()
        id = telegram.Update.de_json(self.last).message.message_id
        self.said[id] = {"from": _user(person), "text": fields.get("text", "")}
        return str(id)

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        fields = {"text": text}
        if mentions:  # after a character that is two UTF-16 units long
            fields = {"text": f"🐝 {HER} {text}", "entities": [{"type": "mention", "offset": 3, "length": len(HER)}]}
        if picture:
            size = {"file_id": Path(self.host(picture)).name, "file_unique_id": "u", "width": 40, "height": 30}
            fields = {"caption": text, "photo": [size]}
        if quotes:
            fields["reply_to_message"] = {
                "message_id": int(quotes),
                "date": 1,
                "chat": _chat(person, group),
            } | self.said[int(quotes)]
        return await self._emit(person, group, **fields)

    async def edit(self, person, group, id, text):
        fields = {"message_id": int(id), "chat": _chat(person, group), "from": _user(person), "text": text}
        self._update("edited_message", edit_date=int(time.time()), **fields)

    async def react(self, person, group, id):
        fields = {"message_id": int(id), "chat": _chat(person, group), "user": _user(person), "old_reaction": []}
        self._update("message_reaction", new_reaction=[{"type": "emoji", "emoji": "👍"}], **fields)

    async def ban(self, by, group, seconds):
        her, rights = self.her["id"], inspect.signature(telegram.ChatMemberRestricted).parameters
        before = self._member(her, group)
        restricted = {name: False for name in rights if name.startswith("can_")} | {"status": "restricted"}
        until = {"is_member": True, "until_date": int(time.time()) + seconds}
        self.rights[her, group] = restricted | until if seconds else {}
        change = {"old_chat_member": before, "new_chat_member": self._member(her, group), "from": _user(by)}
        self._update("my_chat_member", chat=_chat(by, group), **change)

    async def promote(self, person, group):
        """With no update, as when she is not an administrator."""
        self.rights[person, group] = {"status": "creator", "is_anonymous": False}

    async def be_local(self, folder):
        """As a Bot API server that was started with --local and this --dir."""
        self.folder = folder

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


def _chat(person, group):
    return {"id": -group, "type": "supergroup", "title": "Garden"} if group else {"id": person, "type": "private"}


def _user(person):
    return {"id": person, "is_bot": False, "first_name": "Ann"}


def _success(result):
    return web.json_response({"ok": True, "result": result})


def _failure(status, description, **more):
    return web.json_response({"ok": False, "error_code": status, "description": description, **more}, status=status)
