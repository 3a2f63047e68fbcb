"""The world around Athena in a chaos run: a model, an adapter and a Telegram server, each keeping its own record."""

import json
import re
import threading
import time
from contextlib import suppress
from itertools import count

import httpx2

from tests.support.scripted_model import calls_several, refuses, says

ASK = re.compile(r"ask\d+(?:tool)?")


class Model:
    """Answers with the names of the asks that woke her, after a tool call for each one that wants it."""

    def __init__(self, tally):
        self.tally, self.fault, self.thinking = tally, None, threading.Event()

    def __call__(self, request):
        woke_her = request["messages"][1]["content"].partition("# What has just happened")[2]
        asks = list(dict.fromkeys(ASK.findall(woke_her)))
        self.thinking.set()
        time.sleep(6 if self.fault == "hang" else 0.3)
        if self.fault == "fail":
            return refuses(500, "It broke.")
        wanted = [("box__tally", {"path": str(self.tally), "word": ask}) for ask in asks if ask.endswith("tool")]
        if wanted and len(request["messages"]) == 2:
            return calls_several(*wanted[:16])
        return says("On ", " ".join(asks), is_cut=self.fault == "cut")


class Adapter:
    """Posts until it is acknowledged, and polls the outbox, as the docs ask of one."""

    platform = "rest"

    def __init__(self, api, note_reply):
        self.api, self.note_reply = api, note_reply
        self.acknowledged, self.waiting, self.is_over = set(), [], False

    def say(self, number, chat, text, *, is_addressed):
        message = {"kind": "group", "id": str(number), "mentions_persona": is_addressed}
        self.waiting.append((f"rest:{chat}", text, message))

    def keep_posting(self):
        while not self.is_over:
            if self.waiting:
                channel, text, message = self.waiting[0]
                self._insist(lambda: self.api.say(channel, text, **message))  # noqa: B023
                self.acknowledged.add(message["id"])
                del self.waiting[0]
            time.sleep(0.01)

    def keep_polling(self):
        while not self.is_over:
            for each in self._insist(lambda: self.api.get("outbox/?platform=rest&wait=1")).get("results", []):
                self.note_reply(each["text"])
                self._insist(lambda: self.api.post(f"outbox/{each['id']}/receipt/", json={"status": "delivered"}))  # noqa: B023

    def _insist(self, request):
        while not self.is_over:
            with suppress(httpx2.TransportError):
                if (response := request()).status_code < 500:
                    return response.raise_for_status().json()
            time.sleep(0.2)
        return {}


class Telegram:
    """An update counts as acknowledged once a later offset is asked for."""

    platform = "telegram"

    def __init__(self, note_reply):
        self.note_reply, self.updates, self.offset, self.sent = note_reply, [], 0, count(10**6)

    @property
    def acknowledged(self):
        return {str(each["message_id"]) for each in self.updates[: self.offset]}

    @property
    def waiting(self):
        return self.updates[self.offset :]

    def say(self, number, chat, text, *, is_addressed):
        mention = [{"type": "text_mention", "offset": 0, "length": 5, "user": {"id": 1}}]
        message = {"message_id": number, "chat": {"id": -chat - 1, "type": "group"}, "text": text}
        message["text"] = "Marit " * is_addressed + text
        self.updates.append(message | {"from": {"id": 2, "first_name": "Ann"}, "entities": mention * is_addressed})

    def __call__(self, request):
        method, wish = request.path.rpartition("/")[2], json.loads(request.body or "{}")
        result = {"id": 1, "username": "her"}
        if method == "getUpdates":
            self.offset = max(self.offset, wish.get("offset", 0))
            result = [{"update_id": at, "message": each} for at, each in enumerate(self.waiting, self.offset)]
        elif method == "getChatAdministrators":
            result = []
        elif method == "getChatMember":
            result = {"status": "member", "user": {"id": wish["user_id"], "first_name": "Ann"}}
        elif method == "sendMessage":
            self.note_reply(wish["text"])
            time.sleep(0.1)
            result = {"message_id": next(self.sent)}
        return 200, {}, {"ok": True, "result": result}
