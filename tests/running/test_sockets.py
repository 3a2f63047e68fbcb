"""Across real daphne, Redis and a real worker."""

import json
import socket
import threading

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.installation import eventually
from tests.support.scripted_model import calls, says


def open_chat(server, channel, token, query="", **options):
    url = f"{server.url.replace('http', 'ws')}/ws/chat/marit/{channel}/{query}"
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return connect(url, additional_headers=headers | options.pop("headers", {}), proxy=None, **options)


def frames_until(chat, **wanted):
    frames = [json.loads(chat.recv(40))]
    while not frames[-1].items() >= wanted.items():
        frames.append(json.loads(chat.recv(40)))
    return frames


def test_an_adapter_gets_a_reply_over_rest(server, model):
    model.will(says("Evening."))
    with server.client("qq") as adapter:
        assert adapter.say("qq:ann", "Hello").status_code == 201
        assert adapter.replies("qq") == ["Evening."]
    assert model.keys == ["Bearer hunter2-very-secret"]


def test_a_socket_shows_typing_drafts_and_the_reply(server, operator, model):
    model.will(calls("send_message", {"text": "The tide turns at four, give or take."}, pause=0.08))
    with open_chat(server, "web:tide", operator.token) as chat:
        chat.send("not json")
        assert frames_until(chat, type="error")[-1]["error"]["code"] == "invalid"
        chat.send(json.dumps({"type": "message", "text": "When?"}))
        frames = frames_until(chat, from_persona=True)
    drafts = [frame["text"] for frame in frames if frame["type"] == "draft"]
    assert {"type": "typing", "on": True} in frames
    assert len(drafts) > 1
    assert all(frames[-1]["text"].startswith(draft) for draft in drafts)
    eventually(lambda: operator.turns("web:tide")[0]["tool_calls"][0]["deliveries"][0]["state"] == "delivered")
    assert operator.replies("web", wait=0) == []


def test_what_was_missed_is_replayed_after_a_reconnect(server, operator, model):
    model.will(says("While you were out.", gate=(gate := threading.Event())))
    sent = json.dumps({"id": "once", "text": "Back soon"})
    with open_chat(server, "web:away", operator.token) as chat:
        chat.send(sent)
        seen = frames_until(chat, type="message")[-1]["seq"]
    gate.set()
    eventually(lambda: [turn for turn in operator.turns("web:away") if turn["state"] == "done"])
    with open_chat(server, "web:away", operator.token, f"?after={seen}") as chat:
        assert [frame.get("text") for frame in frames_until(chat, type="ready")] == ["While you were out.", None]
        chat.send(sent)
        assert frames_until(chat, type="ack")[-1]["duplicate"]


def test_sockets_are_authenticated_and_origin_checked(server, operator):
    with httpx2.Client(trust_env=False) as browser, server.client("qq") as adapter:
        browser.get(server.output("login-link").split()[-1])
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
        refused = [
            {"token": None},
            {"token": "ath_guess"},
            {"token": adapter.token},
            {"token": operator.token, "origin": "http://elsewhere.example"},
            {"token": None, "headers": cookie, "origin": "http://elsewhere.example"},
            {"token": None, "headers": cookie},
        ]
    for options in refused:
        with pytest.raises(InvalidStatus, match="403"), open_chat(server, "web:door", **options):
            pass
    with open_chat(server, "web:door", None, headers=cookie, origin=server.url) as chat:
        assert frames_until(chat, type="ready")


def test_a_client_token_has_channels_of_its_own(server, operator, model):
    operator.say("irc:ann", "A private word")
    operator.replies("irc")
    token = server.output("token", "irc", "--scope", "client").split()[-1]
    with open_chat(server, "irc:ann", None, f"?after=0&token={token}") as chat:
        assert frames_until(chat, type="ready") == [{"type": "ready", "channel": "client.irc:irc:ann", "after": 0}]


def test_a_long_poll_that_hung_up_claims_nothing(server, operator, model):
    with socket.create_connection(("127.0.0.1", int(server.port))) as poll:
        headers = f"Host: localhost\r\nAuthorization: Bearer {operator.token}\r\n\r\n"
        poll.sendall(f"GET /api/v1/outbox/?platform=gone&wait=60 HTTP/1.1\r\n{headers}".encode())
        operator.replies("other", wait=0.5)
    operator.say("gone:ann", "Hello")
    eventually(lambda: [turn for turn in operator.turns("gone:ann") if turn["state"] == "done"])
    assert operator.replies("gone", wait=5) == ["Hello."]


def test_a_huge_body_is_refused(operator):
    response = operator.post("messages/", content=b" " * 2_000_000, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_channels_run_side_by_side_on_more_turns_than_there_are_connections(operator, model):
    model.default = says("Here.", gate=(gate := threading.Event()))
    for number in range(40):
        operator.say(f"crowd:{number}", "Hello", sender={"id": str(number)})
    eventually(lambda: len(model.requests) == 40)
    gate.set()
    replies = []
    eventually(lambda: replies.extend(operator.replies("crowd", wait=1)) or len(replies) == 40)


def test_a_timer_fires_through_beat_and_the_sweep(operator, model):
    model.will(
        calls("persona_decide", {"action": "schedule", "in_minutes": 0.03, "note": "tea"}),
        says("Will do."),
        says("Tea."),
    )
    operator.say("kettle:ann", "Remind me")
    replies = []
    eventually(lambda: replies.extend(operator.replies("kettle", wait=1)) or len(replies) == 2)
    assert replies == ["Will do.", "Tea."]


def open_events(server, token, query="", **options):
    return connect(f"{server.url.replace('http', 'ws')}/ws/events/?token={token}{query}", proxy=None, **options)


def test_events_reach_operators_and_are_replayed_without_what_was_forgotten(server, operator, model):
    with open_events(server, operator.token) as events:
        start = frames_until(events, type="ready")[-1]["after"]
        told = operator.say("events:ann", "My oboe is lost").json()["id"]
        frames = frames_until(events, type="turn")
        while frames[-1]["data"].get("state") != "done":
            frames += frames_until(events, type="turn")
    assert [frame["seq"] for frame in frames] == sorted({frame["seq"] for frame in frames})
    heard = next(frame for frame in frames if frame["data"].get("id") == told)
    assert (heard["persona"], heard["data"]["attention"]["reasons"]) == ("marit", ["private chat"])

    def replayed(token=operator.token):
        with open_events(server, token, f"&after={start}") as events:
            return frames_until(events, type="ready")

    assert heard in replayed()
    with server.client("hers", "--scope", "operator", "--persona", "qiaoqiao") as other:
        assert heard not in replayed(other.token)
    operator.post("forget/", json={"persona": "marit", "channel": "events:ann", "messages": [told]})
    eventually(lambda: "forgotten" in [frame["type"] for frame in replayed()])
    assert "oboe" not in json.dumps(replayed())
    with open_events(server, operator.token, "&after=999999999") as events:
        assert json.loads(events.recv(40))["type"] == "gap"


def test_a_read_only_operator_may_watch_and_not_talk_and_an_adapter_may_not_watch(server):
    cookies = httpx2.get(server.output("login-link", "--read-only").split()[-1], trust_env=False).cookies
    headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()), "Origin": server.url}
    with open_events(server, "", additional_headers=headers) as events:
        assert frames_until(events, type="ready")
    with pytest.raises(InvalidStatus):
        open_chat(server, "viewer", None, headers=headers)
    with server.client("spy") as adapter, pytest.raises(InvalidStatus):
        open_events(server, adapter.token)


def test_signing_out_ends_an_open_chat(server):
    with httpx2.Client(base_url=server.url, trust_env=False, follow_redirects=True) as browser:
        browser.get(server.output("login-link").split()[-1])
        headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items()),
            "Origin": server.url,
        }
        with open_chat(server, "leaver", None, headers=headers) as chat:
            frames_until(chat, type="ready")
            browser.post("/admin/logout/", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            chat.send(json.dumps({"text": "Still here?"}))
            with pytest.raises(ConnectionClosed):
                chat.recv(40)
