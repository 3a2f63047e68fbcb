"""She perceives and acts as a member does, between a real `athena serve` and each peer."""

import base64
import io
import json
import wave
from contextlib import ExitStack
from functools import cache

import pytest

from channels_app.platforms.registry import platforms
from tests.platforms.peers.base import HER
from tests.support.installation import eventually
from tests.support.pictures import is_mostly, picture_of
from tests.support.scripted_model import calls, calls_several, says

QQ = ["onebot11", "milky"]
VIDEO = {"title": "哔哩哔哩", "desc": "猫踩键盘", "qqdocurl": "https://b23.tv/x1"}
CARD = json.dumps({"app": "com.tencent.miniapp_01", "meta": {"detail_1": VIDEO}})
PARTS = {
    "onebot11": lambda person: [("at", {"qq": str(person)}), ("face", {"id": "264"}), ("json", {"data": CARD})],
    "milky": lambda person: [
        ("mention", {"user_id": person, "name": ""}),
        ("face", {"face_id": "264", "is_large": False}),
        ("light_app", {"app_name": "com.tencent.miniapp_01", "json_payload": CARD}),
    ],
}


def on(*names):
    return pytest.mark.parametrize("peer", names, indirect=True)


@pytest.fixture(scope="module")
def running(connected):
    """Each peer is started once, when it is first wanted."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(connected(name)))


@pytest.fixture
def peer(request, running, mind):
    peer = running(request.param)
    peer.will(faults=[])
    yield peer
    assert peer.report()["objections"] == []


@pytest.fixture
def here(ann, garden):
    return {"person": ann, "group": garden}


@pytest.fixture
def rows(gateway, peer):
    """Some columns of the messages in the newest group, oldest first."""

    def rows(columns, where="true"):
        chat = "select max(id) from channels_app_channel where platform = %s and kind = 'group'"
        query = f"select {columns} from channels_app_message where channel_id = ({chat}) and {where} order by id"
        return gateway.query(query, peer.platform)

    return rows


@pytest.fixture
def is_muted(gateway, peer):
    query = "select muted_until > now() from channels_app_channel where platform = %s order by id desc limit 1"
    return lambda: bool(gateway.query(query, peer.platform)[0][0])


def answer_to(peer, text="在吗", **fields):
    count = len(peer.report()["shown"])
    peer.say(text=text, mentions=True, **fields)
    return peer.has_shown(count + 1)[count]


def wait_for_receipt(rows, shown):
    eventually(lambda: (shown["id"],) in rows("external_id"))


@on(*QQ)
def test_she_reads_names_faces_cards_logs_and_old_quotes(peer, mind, here, garden):
    peer.member(person=102, group=garden, name="小红")
    old = peer.say(text="周六去爬山", name="老王", unnoticed=True, person=103, group=garden)
    peer.say(segments=[{"type": kind, "data": data} for kind, data in PARTS[peer.name](102)], **here)
    peer.forward(lines=[["甲", "今晚吃火锅"], ["乙", [["丙", "我不吃辣"]]]], **here)
    answer_to(peer, "看看上面的记录", quotes=old, **here)
    for words in (
        "@小红 [捂脸]",
        "哔哩哔哩 - 猫踩键盘",
        "https://b23.tv/x1",
        "甲: 今晚吃火锅",
        "丙: 我不吃辣",
        "周六去爬山",
    ):
        assert words in mind.text_of()


@on(*QQ)
def test_pokes_reactions_joins_and_ranks_are_stored_with_names(peer, gateway, rows, here, garden):
    shown = answer_to(peer, name="阿明", **here)
    wait_for_receipt(rows, shown)
    peer.join(person=104, group=garden, name="新人")
    peer.promote(whom=104, group=garden)
    peer.react(id=shown["id"], **here)
    peer.poke(**here)
    acts = eventually(lambda: len(found := rows("act, sender_name, text", "act <> ''")) == 3 and found)
    assert acts == [("join", "新人", ""), ("react", "阿明", "[赞]"), ("poke", "阿明", "")]
    assert rows("mentions_persona", "act = 'poke'") + rows("reply_to_id > 0", "act = 'react'") == [(True,)] * 2
    members = "select rank from channels_app_membership where name = '新人' order by id desc limit 1"
    assert gateway.query(members) == [("admin",)]
    peer.has_shown(2)  # a poke is a reason to think


@on(*QQ)
def test_a_quote_does_not_bring_back_what_was_recalled(peer, mind, here):
    secret = peer.say(text="my pin is 8841", **here)
    peer.recall(id=secret, **here)
    answer_to(peer, quotes=secret, **here)
    assert "8841" not in mind.text_of()


@on("telegram", "discord", "satori")
def test_edits_and_reactions_are_stored(peer, rows, here):
    id = peer.say(text="tea at four", **here)
    peer.edit(id=id, text="tea at five", **here)
    peer.react(id=id, **here)
    eventually(lambda: rows("text, act, is_edited") == [("tea at five", "", True), ("👍", "react", False)], 10)


@on(*QQ, "telegram", "discord")
def test_no_model_is_called_while_she_is_muted(peer, mind, rows, is_muted, here, ann, garden):
    peer.say(text="nice weather", **here)
    eventually(lambda: rows("id"))
    peer.ban(by=ann, group=garden, seconds=600)
    eventually(is_muted, 10)
    for _ in range(5):
        peer.say(text="say something", mentions=True, **here)
    answer_to(peer, "and in private?", person=ann + 10_000)  # which is heard after those
    assert (len(mind.requests), len(peer.report()["tries"])) == (1, 1)
    peer.ban(by=ann, group=garden, seconds=0)
    assert answer_to(peer, "welcome back", **here)["to"] == garden


@pytest.mark.parametrize(("peer", "whom"), [("onebot11", 0), ("milky", HER)], indirect=["peer"])
def test_a_ban_during_a_break_is_found(peer, whom, rows, is_muted, here, ann, garden):
    peer.say(text="nice weather", **here)
    eventually(lambda: rows("id"))
    peer.ban(by=ann, group=garden, seconds=600, whom=whom, unnoticed=True)
    peer.drop()
    eventually(is_muted, 10)


@on(*QQ)
def test_the_console_says_when_qq_has_signed_her_out(peer):
    peer.sign_out()
    eventually(lambda: peer.connection()["state"] == "failed", 10)
    assert "你的账号已在别处登录" in peer.connection()["detail"]
    peer.sign_in()
    eventually(lambda: peer.connection()["state"] == "online", 10)


@on(*QQ, "telegram", "discord", "satori", "onebot12", "qqbot")
def test_she_mentions_reacts_pokes_and_withdraws_where_she_can(peer, mind, rows, here, ann, garden):
    offers = platforms()[peer.name].offers
    mind.will(says("🐝 @Ann and @all, hello"))
    shown = answer_to(peer, "hello", **here)
    assert (shown["text"], shown["mentions"]) == ("🐝 @Ann and @all, hello", [ann] * ("mention" in offers))
    wait_for_receipt(rows, shown)
    acts = [each for each in ("react", "poke", "withdraw") if each in offers]
    mind.will(calls_several(*(("chat_act", {"action": each, "person": "Ann", "emoji": "👍"}) for each in acts)))
    asked = peer.say(text="take that back", mentions=True, **here)
    details = {"react": {"id": asked, "emoji": "👍"}, "poke": {"person": ann}, "withdraw": {"id": shown["id"]}}
    done = eventually(lambda: len(found := peer.report()["acts"]) == len(acts) and found, 15)
    assert done == [{"act": each, "to": garden} | details[each] for each in acts]
    answer_to(peer, person=ann + 10_000)  # which is heard after the echoes
    assert (shown["id"],) in rows("external_id")
    assert rows("id", "act <> '' and sender_id is not null") == []


@on("onebot11", "telegram", "discord", "ilink")
def test_she_shows_typing(peer, mind, ann):
    mind.will(says("One.\n\nTwo."))
    peer.say(person=ann, text="count")
    peer.has_shown(2)
    assert set(eventually(lambda: peer.report()["typing"], 5)) == {ann}


@pytest.mark.parametrize(
    ("peer", "expected"),
    [
        ("onebot11", "Plan\nBring tea, run ls, see the map (https://a.example/m)"),
        ("discord", "### Plan\nBring **tea**, run `ls`, see [the map]\u200b(https://a.example/m)"),
        ("qqbot", "Plan\nBring tea, run ls, see the map ([链接已省略])"),
    ],
    indirect=["peer"],
)
def test_markdown_and_links_are_sent_as_the_platform_can_show_them(peer, expected, mind, ann):
    mind.will(says("### Plan\nBring **tea**, run `ls`, see [the map](https://a.example/m)"))
    assert answer_to(peer, person=ann)["text"] == expected


def sound():
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    return content.getvalue()


@on("onebot11")
def test_voice_is_converted_by_the_bridge_or_the_operator_is_told_how(peer, gateway, here):
    for converts in (True, False):
        peer.voice(sound=base64.b64encode(sound()).decode(), converts=converts, **here)
    query = "select media_type, problem from channels_app_attachment where kind = 'voice' order by id desc limit 2"
    found = eventually(lambda: len(found := gateway.query(query)) == 2 and found)
    assert ("enableLocalFile2Url" in found[0][1], found[1][0]) == (True, "audio/wav")


@on("qqbot")
def test_qqs_official_bot_sends_voice(peer, mind, gateway, ann):
    (workspace := gateway.home / "workspaces/marit").mkdir(parents=True, exist_ok=True)
    (workspace / "hum.wav").write_bytes(sound())
    mind.will(calls("send_message", {"text": "", "attach": "hum.wav"}))
    assert base64.b64decode(answer_to(peer, person=ann)["picture"]) == sound()


@on("ilink")
def test_a_stale_wechat_token_does_not_lose_her_reply(peer, ann):
    assert answer_to(peer, person=ann, is_stale=True)["text"] == "Hello."


@on("discord")
def test_a_discord_forward_is_read(peer, mind, here):
    peer.forward(id=peer.say(text="the hive is north", **here), **here)
    answer_to(peer, **here)
    assert mind.text_of().count("the hive is north") == 2


@on("telegram")
def test_a_local_bot_api_servers_pictures_are_read_from_its_folder(peer, mind, gateway, ann, tmp_path):
    peer.be_local(folder=str(tmp_path))
    gateway.api.patch(peer.route, json={"settings": {"files_folder": str(tmp_path)}}).raise_for_status()
    eventually(lambda: peer.connection()["state"] == "online")
    answer_to(peer, person=ann, picture=base64.b64encode(picture_of("red")).decode())
    assert [is_mostly("red", each) for each in mind.pictures()] == [True]


@pytest.mark.parametrize(("peer", "rank"), [("telegram", "owner"), ("discord", "admin")], indirect=["peer"])
def test_she_learns_who_runs_a_group_before_they_write_again(peer, rank, gateway, rows, here):
    peer.say(text="nice weather", **here)
    eventually(lambda: rows("id"))
    peer.promote(**here)
    if peer.name == "telegram":  # which is asked when the connection opens
        peer.drop()
    newest = "select rank from channels_app_membership order by id desc limit 1"
    eventually(lambda: gateway.query(newest) == [(rank,)], 10)
