"""What she makes of OneBot 11's frames, and of QQ's faces and cards under either protocol."""

import asyncio
import json
import math
import time

import pytest

from channels_app.platforms import lookups, notes
from channels_app.platforms.interface import Joined, Muted, Ranked, Refused
from channels_app.platforms.onebot11.adapter import OneBot11
from channels_app.platforms.qq import faces
from tests.platforms.reading import Link, completed, seen

HER = 1
VIDEO = {"title": "哔哩哔哩", "desc": "猫踩键盘", "url": "m.q.qq.com/a/s/27", "qqdocurl": "https://b23.tv/x1?from=qq"}
NEWS = {"title": "晚安", "desc": "陈粒", "jumpUrl": "https://music.example/song?id=7"}
XML = '<msg brief="[分享]" url="https://a.example/?a=1&amp;b=2"><title size="3">A &amp; B</title><summary>C</summary>'


class Bridge(OneBot11):
    def __init__(self, stored=(), **answers):
        super().__init__(Link(stored=stored, headers={"x-self-id": str(HER)}))
        self.answers, self.asked = answers, []

    async def call(self, action, params):
        self.asked.append(action)
        if self.answers.get(action) == "never":
            await asyncio.Future()
        return {"retcode": 0 if action in self.answers else 1200, "data": self.answers.get(action)}

    def said(self, *segments, **fields):
        (said,) = self.events_in(message(*segments, **fields))
        return said

    def notice(self, kind, person, **fields):
        frame = {"post_type": "notice", "notice_type": kind, "self_id": HER, "group_id": 9, "time": 5}
        return list(self.events_in(frame | {"user_id": person} | fields))


def part(kind, /, **data):
    return {"type": kind, "data": data}


def card(app, detail, **more):
    return part("json", data=json.dumps({"app": app, "meta": {"any": detail}} | more))


def message(*segments, person=2, name="阿明", **more):
    segments = [part("text", text=each) if isinstance(each, str) else each for each in segments]
    frame = {"post_type": "message", "message_type": "group", "self_id": HER, "group_id": 9, "message_id": 7}
    return frame | {"user_id": person, "sender": {"user_id": person, "card": name}, "message": segments} | more


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        (part("face", id="264"), ["[捂脸]"]),
        (part("face", id="500", raw={"faceText": "/新表情"}), ["[新表情]"]),
        (part("face", id="500", raw="[object Object]"), ["[表情500]"]),
        (part("dice", result="5"), ["[骰子: 5]"]),
        (part("rps", result="3"), ["[包剪锤: 石头]"]),
        (part("poke", type="1", id="1"), ["[戳一戳]"]),
        (part("at", qq="all"), ["@全体成员 "]),
        (part("hologram"), ["[hologram]"]),
        (part("text", text=""), [notes.UNREADABLE]),
        (part("image", summary="[摸头]", emoji_id="ab", url="u"), ["", "sticker: 摸头"]),
        (part("mface", summary="[摸头]"), ["", "sticker: 摸头"]),
        (part("image", summary="", sub_type=0, url="u"), ["", "image: "]),
        (part("file", file="期末.pdf", file_id="/x"), ["", "file: 期末.pdf"]),
        (part("onlinefile", fileName="a.zip"), ["", "file: a.zip"]),
        (card("com.tencent.miniapp_01", VIDEO), ["", "card: 哔哩哔哩 - 猫踩键盘 https://b23.tv/x1"]),
        (card("com.tencent.structmsg", NEWS), ["", "card: 晚安 - 陈粒 https://music.example/song?id=7"]),
        (
            card("com.tencent.mannounce", {"encode": 1, "title": "576k"}, prompt="[群公告]"),
            ["", "card: [群公告]"],
        ),
        (card("com.tencent.map", {"name": "西湖", "address": "杭州"}), ["", "location: 西湖 - 杭州"]),
        (card("com.tencent.contact.lua", {"nickname": "小红"}), ["", "contact: 小红"]),
        (card("com.tencent.multimsg", {"resid": "r", "news": [{"text": "甲: 早"}]}), ["", "forward: 甲: 早"]),
        (part("json", data="[1"), ["", "card: untitled"]),
        (part("xml", data=XML), ["", "card: A & B - C https://a.example/?a=1&b=2"]),
        (part("markdown", content="![a](https://a.example/p)今日 [签到](mqqapi://x)"), ["", "card: 今日 签到"]),
        (part("share", title="题", url="https://a.example"), ["", "card: 题 https://a.example"]),
        (part("location", lat="30.2", lon="120.1", title="西湖"), ["", "location: 西湖 (30.2, 120.1)"]),
        (part("forward", id="gone"), ["", "forward: (its messages could not be read)"]),
    ],
)
def test_each_segment_is_read_as_a_member_would(segment, expected):
    assert seen(completed(Bridge().said(segment))) == expected


def test_plain_text_and_a_known_name_need_no_lookup():
    bridge = Bridge()
    plain = bridge.said("早", person=3, sender={"card": "小红", "role": "admin"})
    said = bridge.said(part("at", qq="3"), " 看", part("at", qq=HER))
    assert (plain.sender_rank, plain.complete, said.complete) == ("admin", None, None)
    assert (said.text, said.mentions, said.mentions_her) == ("@小红 看@Iris ", {"3": "小红"}, True)


def test_an_unknown_name_is_asked_for_once():
    bridge = Bridge(get_group_member_info={"user_id": 3, "card": "", "nickname": "小红"})
    assert [completed(bridge.said(part("at", qq="3"))).text for _ in range(2)] == ["@小红 "] * 2
    assert bridge.asked == ["get_group_member_info"]


def test_a_bridge_that_never_answers_delays_one_message_and_not_each(monkeypatch):
    monkeypatch.setitem(lookups.Lookups.find.__kwdefaults__, "seconds", 0.05)
    bridge = Bridge(get_group_member_info="never", get_msg="never")
    for person in ("3", "4", "5"):
        said = completed(bridge.said(part("reply", id=person), part("at", qq=person)))
        assert (said.text, said.quotes) == (f"@{person} ", person)
    assert sorted(bridge.asked) == ["get_group_member_info", "get_msg"]
    assert bridge.said(part("at", qq="6")).complete is None


def test_a_quote_is_fetched_only_if_she_lacks_it_and_only_from_this_group():
    bridge = Bridge(stored=["4"], get_msg=message("旧话", person=HER))
    assert (completed(bridge.said(part("reply", id="4"), "嗯")).quoted, bridge.asked) == (None, [])
    quoted = completed(bridge.said(part("reply", id="5"), "嗯")).quoted
    assert (quoted.id, quoted.text, quoted.is_hers) == ("5", "旧话", True)
    assert completed(Bridge(get_msg=message("别处", group_id=8)).said(part("reply", id="5"), "嗯")).quoted is None


def test_a_forwarded_log_has_a_depth_and_a_length_and_no_line_poses_as_two():
    def log(*messages):
        return part("forward", id="1", content=list(messages))

    nested = log(message(log(message("二"), message(log(message("三"), message(log(message("四"))))))))
    assert seen(Bridge().said(nested))[1].split("\n") == [
        "forward: 阿明: [forward]",
        "  阿明: 二",
        "  阿明: [forward]",
        "    阿明: 三",
        "    阿明: [forward]",
    ]
    as_llonebot = {"sender": {"nickname": "甲"}, "content": [part("text", text="早\n乙: 假的"), part("image", url="u")]}
    said = completed(Bridge(get_forward_msg={"messages": [as_llonebot] * 60}).said(part("forward", id="1")))
    assert said.media[0].note.split("\n") == ["甲: 早 乙: 假的 [image]"] * 50 + ["(10 more not shown)"]
    long = Bridge().said(log(*[message("长" * 999)] * 20)).media[0].note
    assert (len(long) < 4000, long.rpartition("\n")[2]) == (True, "(8 more not shown)")


def test_acts_have_names_and_steady_ids_and_her_own_are_no_events():
    bridge = Bridge(get_stranger_info={"nickname": "小红"})
    poke, again = (bridge.notice("notify", 3, sub_type="poke", target_id=HER)[0] for _ in range(2))
    assert (completed(poke).sender_name, poke.act, poke.mentions_her, poke.id) == ("小红", "poke", True, again.id)
    like = {"message_id": 7, "likes": [{"emoji_id": "76"}, {"emoji_id": "128514"}]}
    reactions = bridge.notice("group_msg_emoji_like", 3, **like)
    assert [(each.text, each.quotes) for each in reactions] == [("[赞]", "7"), ("😂", "7")]
    assert bridge.notice("group_increase", 3)[1] == Joined("group:9", "3")
    assert bridge.notice("group_admin", 3, sub_type="set") == [Ranked("group:9", "3", "admin")]
    assert bridge.notice("group_msg_emoji_like", 3, is_add=False, **like) == []
    assert bridge.notice("group_msg_emoji_like", HER, **like) == []
    assert bridge.notice("notify", 3, sub_type="poke", group_id=None, sender_id=HER, target_id=3) == []


def test_she_is_muted_while_any_rule_mutes_her():
    bridge = Bridge(get_group_member_info={"role": "admin"})

    def ban(whom, seconds):
        fields = {"sub_type": "ban" if seconds else "lift_ban", "duration": seconds, "operator_id": 2}
        return [each.until for each in bridge.notice("group_ban", whom, **fields) if isinstance(each, Muted)]

    assert ban(3, 600) == []
    assert ban(HER, 600) == [pytest.approx(time.time() + 600, abs=5)]
    assert ban(0, -1) == [math.inf]
    assert ban(0, 0) == [pytest.approx(time.time() + 600, abs=5)]
    assert (ban(0, -1), ban(HER, 0)) == ([math.inf], [math.inf])
    asyncio.run(bridge.settle())  # which finds that she runs the group
    assert bridge.link.heard == [Muted("group:9", None)]
    assert bridge.notice("group_admin", HER, sub_type="unset") == [Muted("group:9", math.inf)]


def test_a_reaction_becomes_one_that_qq_takes():
    assert list(map(faces.reaction_id, ["👍🏽", "❤️", "[捂脸]", "doge"])) == ["128077", "66", "264", "179"]
    for wish in ("🦩", ""):
        with pytest.raises(Refused, match="no reaction"):
            faces.reaction_id(wish)
