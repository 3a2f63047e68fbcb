"""Keeping messages flowing through a real `athena serve` while it is hurt, and then checking what came of each."""

import json
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

from tests.chaos.faults import FAULTS
from tests.chaos.outside import ASK, Adapter, Model, Telegram
from tests.support.installation import ROOT, Installation, eventually
from tests.support.scripted_model import ScriptedModel
from tests.support.serving import serving

CHATS, SECONDS_BETWEEN_MESSAGES, RESUMES_WITHIN = 8, 0.3, 60
_OPEN = """
SELECT FROM mind_stimulus WHERE turn_id IS NULL UNION ALL SELECT FROM mind_turn WHERE state = 'running'
UNION ALL SELECT FROM mind_turn WHERE retry_at IS NOT NULL
UNION ALL SELECT FROM channels_app_delivery WHERE state IN ('waiting', 'claimed')
"""
_CUT_OFF_AFTER_AN_EFFECT = """
SELECT text FROM channels_app_message WHERE id IN (
    SELECT message_id FROM mind_stimulus JOIN mind_turn ON mind_turn.id = turn_id WHERE state IN ('failed', 'unknown')
    AND EXISTS (SELECT FROM mind_toolcall WHERE turn_id = mind_turn.id AND has_effect)
    UNION SELECT message_id FROM channels_app_delivery WHERE state = 'unknown'
)
"""
_STORED = """
SELECT platform, message.external_id FROM channels_app_message message
JOIN channels_app_channel ON channels_app_channel.id = channel_id WHERE sender_id IS NOT NULL
"""


class Run:
    def __init__(self, folder, seed):
        self.athena, self.seed, self.dice = Installation(folder), seed, random.Random(seed)
        self.tally = folder / "tally"
        self.tally.touch()
        self.mind, self.telegram = Model(self.tally), Telegram(self._note_reply)
        self.asked, self.replies, self.waits = {}, Counter(), []
        self.resumed, self.hush = [], threading.Event()

    def go(self, faults):
        """Each fault comes as soon as both ways in answer again after the one before."""
        with ExitStack() as stack:
            self._set_up(stack)
            pool = stack.enter_context(ThreadPoolExecutor())
            stack.callback(setattr, self.adapter, "is_over", True)
            stack.callback(self.hush.set)
            loops = [pool.submit(each) for each in (self._talk, self.adapter.keep_posting, self.adapter.keep_polling)]
            self._await_answers()
            for name in self.dice.sample(faults, len(faults)):
                FAULTS[name](self)
                self.resumed.append((name, self._await_answers()))
            self.hush.set()
            eventually(self._is_settled, RESUMES_WITHIN)
            assert [each.exception() for each in loops if each.done() and each.exception()] == []
            return self._findings()

    def _set_up(self, stack):
        model = ScriptedModel()
        model.default = self.mind
        stack.callback(model.close)
        telegram = stack.enter_context(serving(self.telegram))
        self.athena.home.mkdir()
        box = {"command": sys.executable, "args": [str(ROOT / "tests/tools/mcp_server.py")]}
        (self.athena.home / "mcp.json").write_text(json.dumps({"mcpServers": {"box": box}}))
        (self.athena.home / "safety.yaml").write_text("tools: {safe: [box__tally]}")
        api = stack.enter_context(stack.enter_context(self.athena).start().client())
        options = {"burst_seconds": 0, "turns_per_minute": 0, "receipt_seconds": 15, "max_bubbles": 1}
        endpoint = {"name": "scripted", "base_url": model.url, "model": "scripted", "timeout_seconds": 3}
        bot = {"persona": "marit", "adapter": "telegram", "is_open": True}
        api.patch("config/", json=options).raise_for_status()
        api.post("endpoints/", json=endpoint).raise_for_status()
        api.post("connections/", json=bot | {"settings": {"token": "1:a", "api_url": telegram.url}}).raise_for_status()
        self.adapter = Adapter(api, self._note_reply)

    def _talk(self):
        dice = random.Random(self.seed)
        for number in count(1):
            way, chat, is_addressed = (
                dice.choice([self.adapter, self.telegram]),
                dice.randrange(CHATS),
                dice.random() < 0.7,
            )
            text = f"ask{number}{'tool' * (dice.random() < 0.4)}" if is_addressed else f"parcel {number}"
            if is_addressed:
                self.asked[text] = way, time.monotonic()
            for _ in range(1 + (dice.random() < 0.1)):  # platforms repeat themselves
                way.say(number, chat, text, is_addressed=is_addressed)
            if self.hush.wait(SECONDS_BETWEEN_MESSAGES):
                return

    def _note_reply(self, text):
        self.replies.update(asks := ASK.findall(text))
        self.waits += [time.monotonic() - self.asked[ask][1] for ask in asks]

    def _await_answers(self):
        def ways_that_answer():
            return {way for ask, (way, at) in list(self.asked.items()) if at > since and self.replies[ask]}

        since = time.monotonic()
        eventually(lambda: len(ways_that_answer()) == 2, RESUMES_WITHIN)
        return time.monotonic() - since

    def _is_settled(self):
        return not (self.adapter.waiting or self.telegram.waiting or self.athena.query(_OPEN))

    def _findings(self):
        stored, tools = Counter(self.athena.query(_STORED)), Counter(self.tally.read_text().split())
        acknowledged = {(way.platform, each) for way in (self.adapter, self.telegram) for each in way.acknowledged}
        shown = {ask for (text,) in self.athena.query(_CUT_OFF_AFTER_AN_EFFECT) for ask in ASK.findall(text)}
        unanswered = self.asked.keys() - +self.replies
        return {
            "acknowledged": len(acknowledged),
            "addressed": len(self.asked),
            "answered": len(+self.replies),
            "cut off after an effect": len(unanswered & shown),
            "tools run": len(tools),
            "longest wait for an answer": round(max(self.waits), 1),
            "wrong": {
                "not stored once": [each for each in acknowledged if stored[each] != 1],
                "answered twice": [ask for ask, times in self.replies.items() if times > 1],
                "unanswered": sorted(unanswered - shown),
                "tool run twice": [ask for ask, times in tools.items() if times > 1],
            },
        }
