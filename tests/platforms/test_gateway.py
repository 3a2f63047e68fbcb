"""What the gateway promises beyond the contract, on a real `athena serve`."""

import json
import subprocess
import sys
import time

import psycopg
import pytest
from standardwebhooks import Webhook
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from athena.home import Home
from tests.support.installation import eventually
from tests.support.scripted_model import says
from tests.support.serving import serving


def test_a_cursor_moves_only_after_the_commit_and_a_second_gateway_takes_over(gateway, connected, mind, ann):
    def holder():
        return gateway.query("select holder from channels_app_connection where platform = %s", peer.platform)[0][0]

    command = [sys.executable, "-m", "athena.launch.roles", "gateway"]
    options = gateway.options | {"stdin": subprocess.PIPE, "start_new_session": True}
    options["env"] = options["env"] | {"DJANGO_SETTINGS_MODULE": "athena.settings"}
    with connected("telegram") as peer, subprocess.Popen(command, **options) as second:
        first, first_holder = gateway.child("gateway"), holder()
        with psycopg.connect(Home(gateway.home, gateway.home).database_url) as database:
            database.execute("lock table channels_app_message")
            peer.say(person=ann, text="held up")
            time.sleep(3)
            assert (peer.waiting(), holder(), second.poll()) == (1, first_holder, None)
            first.kill()
        gateway.query("update channels_app_connection set expires_at = now() returning id")  # as 15 s later
        assert len(peer.has_shown(1)) == 1
        eventually(lambda: peer.waiting() == 0)
        assert holder() != first_holder
        assert len(mind.requests) == 1
        eventually(lambda: (child := gateway.child("gateway")) and child.pid != first.pid)


def test_a_refused_token_is_named_as_the_cause_and_never_shown(gateway, connected):
    with connected("telegram") as peer:
        gateway.api.patch(peer.route, json={"settings": {"token": "1:hunter2-wrong"}}).raise_for_status()
        eventually(lambda: peer.connection()["state"] == "failed")
        shown = peer.connection()
        assert shown["detail"] == "Telegram refused the token. It answered 401: Unauthorized"
        assert shown["abilities"]["private"]["reason"] == "The connection is not online."
        assert "hunter2" not in str([shown, gateway.query("select * from channels_app_connection")])


def test_a_bridge_needs_its_token_and_a_new_chat_needs_approval(gateway, mind):
    made = json.loads(gateway.output("connect", "onebot11", "--persona", "marit"))
    url = gateway.url.replace("http", "ws") + made["path"]
    for wrong in ("", "?access_token=x", "?access_token=%C3%A9"):
        with pytest.raises(InvalidStatus):
            connect(url + wrong, proxy=None)

    def say(id, text):
        event = {"post_type": "message", "message_type": "group", "self_id": 1, "user_id": 2, "group_id": 3}
        bridge.send(json.dumps(event | {"message_id": id, "message": f"[CQ:at,qq=1] {text}"}))

    with connect(url, additional_headers={"Authorization": f"Bearer {made['token']}"}, proxy=None) as bridge:
        for rubbish in ("{", "[]", '{"post_type": "message"}', b"\xff", "[" * 100_000):
            bridge.send(rubbish)
        say(-1, "too early")
        eventually(lambda: gateway.api.get(f"connections/{made['id']}/admissions/").json()["results"])
        assert "qq:group:3" in gateway.output("status")
        gateway.output("approve", "qq:group:3", "--persona", "marit")
        say(-2, "now then")
        call = next(call for call in map(json.loads, bridge) if call["action"] == "send_group_msg")
    assert call["params"] == {"group_id": 3, "message": [{"type": "text", "data": {"text": "Hello."}}]}
    assert "now then" in mind.text_of()
    assert "too early" not in mind.text_of()


@pytest.mark.parametrize("adapter", ["onebot11", "milky", "discord"])
def test_someone_who_left_during_a_break_is_no_member(gateway, connected, mind, ann, garden, adapter):
    def members():
        chat = "select id from channels_app_channel where platform = %s"
        return gateway.query(f"select id from channels_app_membership where channel_id in ({chat})", peer.platform)

    with connected(adapter) as peer:
        for person in (ann, 7):
            peer.say(person=person, group=garden, text="morning")
        eventually(lambda: len(members()) == 2)
        peer.leave(person=ann, group=garden, unnoticed=True)
        peer.drop()
        eventually(lambda: len(members()) == 1)


def test_wechat_asks_for_a_new_scan_when_it_signs_her_out(gateway, connected, mind, ann):
    with connected("ilink") as peer:
        peer.sign_out(then=["expired", "scaned", "need_verifycode"])
        first = eventually(lambda: peer.connection()["code_to_scan"])
        eventually(lambda: peer.connection()["code_to_scan"] not in ("", first))
        eventually(lambda: "Enter the number" in peer.connection()["detail"])
        gateway.api.post(f"{peer.route}answer/", json={"answer": "1234"}).raise_for_status()
        eventually(lambda: peer.connection()["state"] == "online")
        peer.say(person=ann, text="back?")
        assert peer.has_shown(1)[0]["text"] == "Hello."


def test_a_webhook_is_signed_retried_in_order_and_is_its_own_receipt(gateway, mind):
    answers = [(503, {"Retry-After": "1"}, b""), (200, {}, {"message_id": "77"}), (410, {}, b"gone"), None]
    mind.will(says("One.\n\nTwo.\n\nThree."))
    with serving(lambda request: answers.pop(0)) as hook:
        wish = {"persona": "marit", "adapter": "webhook", "platform": "hooked", "settings": {"url": hook.url}}
        secret = gateway.api.post("connections/", json=wish).json()["secret"]
        gateway.api.say("hooked:ann", "count")
        assert gateway.api.replies("hooked", wait=1) == []

        def states():
            calls = (call for turn in gateway.api.turns("hooked:ann") for call in turn["tool_calls"])
            return [each["state"] for call in calls for each in call["deliveries"]]

        eventually(lambda: sorted(states()) == ["delivered", "failed", "unknown"])
    bodies = [Webhook(secret).verify(each.body, dict(each.headers)) for each in hook.seen]
    assert [(each["channel"], each["text"]) for each in bodies] == [
        ("hooked:ann", text) for text in ("One.", "One.", "Two.", "Three.")
    ]
    assert hook.seen[0].headers["webhook-id"] == hook.seen[1].headers["webhook-id"]


def test_the_commands_check_an_id_and_mark_a_token_as_one_persons(gateway):
    gateway.output("connect", "onebot11", "--persona", "marit", "--platform", "checked")
    assert gateway.output("approve", "checked:private:43", "--persona", "marit", "--block") == "checked:43: blocked\n"
    assert "not written like" in gateway.run("approve", "checked:garden", "--persona", "marit").stderr
    gateway.output("token", "mine", "--scope", "client", "--personal")
    assert gateway.query("select is_personal from channels_app_token where name = 'mine'") == [(True,)]
