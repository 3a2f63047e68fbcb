"""Limits of rate, of number and of shape. Those that need the real web process are in tests/running."""

import asyncio
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.sync.client import connect

from athena.api import limits, rates
from athena.api.gate import Gate
from athena.core.text import has_more_values
from channels_app.models import Message
from channels_app.tokens import Access
from tests.api.test_rest import post
from tests.support.installation import ROOT


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(rates, "time", clock)
    monkeypatch.setattr(rates, "_paid_until", {})
    return clock


def allowed(access, calls):
    for number in range(calls):
        try:
            rates.spend(access)
        except rates.TooOften:
            return number
    return calls


@pytest.mark.parametrize(("scope", "per_second"), [("adapter", 2000), ("operator", 2000), ("client", 50)])
def test_a_token_has_twenty_seconds_in_hand_and_then_its_rate(clock, scope, per_second):
    access = Access("qq", scope, token_id=1)
    assert allowed(access, 10**6) == pytest.approx(20 * per_second, abs=1)
    clock.now += 1
    assert allowed(access, 10**6) == pytest.approx(per_second, abs=1)
    assert allowed(Access("qq", scope, token_id=2), 100) == 100
    clock.now += 3600
    assert allowed(access, 10**6) == pytest.approx(20 * per_second, abs=1)


def test_an_adapter_that_posts_a_thousand_messages_a_second_is_never_refused(clock):
    for clock.now in range(120):
        assert allowed(Access("qq", "adapter", token_id=1), 1000) == 1000


def test_a_rate_of_zero_is_no_limit(clock, settings):
    settings.ATHENA_CLIENT_RATE = 0
    assert allowed(Access("web", "client", token_id=1), 5000) == 5000


def test_a_refusal_says_when_to_come_back_and_stores_nothing(client_for, persona, clock, settings):
    settings.ATHENA_RATE = 0.1
    adapter = client_for("qq")
    *_, refused = responses = [post(adapter, id=number) for number in "123"]
    assert [each.status_code for each in responses] == [201, 201, 429]
    assert (refused.json()["error"]["code"], Message.objects.count()) == ("rate_limited", 2)
    clock.now += int(refused["Retry-After"])
    assert post(adapter, id="3").status_code == 201


def test_v1_has_the_same_rate_in_its_own_words(transactional_db, client_for, clock, settings):
    settings.ATHENA_CLIENT_RATE = 0.1
    client = client_for("web", scope="client")
    *_, refused = responses = [client.get("/v1/models") for _ in range(3)]
    assert [each.status_code for each in responses] == [200, 200, 429]
    assert (refused.json()["error"]["type"], refused["Retry-After"]) == ("invalid_request_error", "1")
    flood = {"model": "iris", "messages": [{"role": "user", "content": "Hi"}] * 101}
    assert "At most 100" in client_for("app", scope="client").post("/v1/chat/completions", flood).text


def test_a_list_is_measured_before_its_items_are_read_and_errors_are_few(api):
    assert list(post(api, attachments=[{}] * 5).json()["error"]["fields"]) == ["attachments"]
    refused = api.post("/api/v1/members/", {"persona": "iris", "channel": "qq:1", "joined": [None] * 5000})
    assert len(refused.json()["error"]["fields"]) == 100


_MARKS = st.text('",[{\\ a', max_size=8)
_VALUES = st.recursive(
    _MARKS | st.none(),
    lambda inner: st.lists(inner, min_size=1, max_size=2) | st.dictionaries(_MARKS, inner, min_size=1, max_size=2),
    max_leaves=4,
)


@given(st.lists(_VALUES, min_size=2, max_size=3))
def test_values_are_counted_without_parsing_whatever_the_strings_hold(value):
    def inside(item):
        parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else []
        return sum(1 + inside(part) for part in parts)

    text, count = json.dumps(value), inside(value)
    assert (has_more_values(text, count - 1), has_more_values(text, count)) == (True, False)


class Crowd:
    """Callers at a doorway, behind which each stays until it is let go."""

    def __init__(self):
        self.doorway, self.inside, self.answers, self.calls = Gate(self._stay), [], [], []

    async def _stay(self, scope, receive, send):
        self.inside.append(scope)
        await asyncio.Event().wait()

    async def _note(self, event):
        if event["type"] != "http.response.body":
            self.answers.append(event.get("status", "closed"))

    async def call(self, token, *, kind="http", size=0):
        headers = [(b"authorization", b"Bearer " + token), (b"content-length", b"%d" % size)]
        scope = {"type": kind, "path": "/api/v1/history/", "headers": headers, "query_string": b""}
        self.calls.append(asyncio.create_task(self.doorway(scope, None, self._note)))
        await self.settle()

    async def let_go_of_first(self):
        self.calls.pop(0).cancel()
        await self.settle()

    async def settle(self):
        for _ in range(10):
            await asyncio.sleep(0)


@pytest.mark.parametrize(("kind", "answers"), [("http", [429, 503]), ("websocket", ["closed", "closed"])])
def test_one_caller_cannot_take_every_place(monkeypatch, kind, answers):
    monkeypatch.setitem(limits.AT_ONCE, kind, (2, 3))

    async def scene():
        crowd = Crowd()
        for token in (b"a", b"a", b"a", b"b", b"c"):
            await crowd.call(token, kind=kind)
        assert (len(crowd.inside), crowd.answers) == (3, answers)
        await crowd.let_go_of_first()
        await crowd.call(b"a", kind=kind)
        assert len(crowd.inside) == 4

    asyncio.run(scene())


def test_large_bodies_wait_for_room_and_small_ones_pass_them(monkeypatch):
    async def scene():
        crowd = Crowd()
        for size in (16 << 20, 16 << 20, 1 << 20, 1000):
            await crowd.call(b"a", size=size)
        assert (len(crowd.inside), crowd.answers) == (3, [])
        await crowd.let_go_of_first()
        assert len(crowd.inside) == 4
        monkeypatch.setattr(limits, "SECONDS_FOR_ROOM", 0)
        await crowd.call(b"a", size=16 << 20)
        assert (len(crowd.inside), crowd.answers) == (4, [503])

    asyncio.run(scene())


@pytest.mark.heavy("it reads 400 MiB")
def test_a_long_answer_waits_for_its_reader():
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "athena.settings"}
    command = [sys.executable, "-m", "tests.api.endless_server"]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            place = f"127.0.0.1:{int(server.stdout.readline())}"
            with httpx2.stream("GET", f"http://{place}/", trust_env=False, timeout=60) as answer:
                assert int(b"".join(block.strip() for block in answer.iter_bytes())) < 60
            with connect(f"ws://{place}/", proxy=None) as frames:
                assert int(next(frame for frame in frames if not frame.isspace())) < 60
        finally:
            server.kill()
