"""What she makes of each other platform's events."""

import asyncio
import math
from types import SimpleNamespace

import discord
import pytest

from channels_app.platforms import notes
from channels_app.platforms.discord import escaped
from channels_app.platforms.discord.reading import Reader
from channels_app.platforms.ilink import adapter as ilink
from channels_app.platforms.interface import Left, Muted, PlatformError, Ranked, Refused, SignInRefused
from channels_app.platforms.milky.adapter import Milky
from channels_app.platforms.onebot12.adapter import OneBot12
from channels_app.platforms.qqbot import without_links
from channels_app.platforms.qqbot.reading import said_in
from channels_app.platforms.satori import events as satori
from channels_app.platforms.telegram.adapter import Telegram
from channels_app.platforms.telegram.reactions import reaction_for
from tests.platforms.reading import Link, completed, seen

GARDEN = {"id": -5, "type": "supergroup"}
HER = {"id": 1, "first_name": "Bot", "username": "HerBot"}
ANN = {"id": 2, "first_name": "Ann", "last_name": "Lee", "username": "annlee"}


def telegram(answers=None, **settings):
    async def call(method, fields):
        return answers[method]

    adapter = Telegram(Link(**settings))
    adapter.api.call = call
    adapter.be(HER)
    return adapter


def on_telegram(adapter, **fields):
    return list(adapter.events_in({"message": {"message_id": 7, "date": 9, "chat": GARDEN, "from": ANN} | fields}))


def entity(kind, offset, length, **more):
    return {"type": kind, "offset": offset, "length": length} | more


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"location": {"latitude": 1.5, "longitude": 2}, "venue": {"title": "Inn"}}, ["", "location: Inn (1.5, 2)"]),
        ({"poll": {"question": "Tea?", "options": [{"text": "Yes"}, {"text": "No"}]}}, ["", "poll: Tea? (Yes / No)"]),
        ({"contact": {"first_name": "Bob", "phone_number": "+1"}}, ["", "contact: Bob - +1"]),
        ({"dice": {"emoji": "🎲", "value": 4}}, ["[🎲: 4]"]),
        ({"document": {"file_name": "a.pdf"}}, ["", "file: a.pdf"]),
        ({"paid_media": {"star_count": 1}}, ["[paid media]"]),
        ({"text": "/quiet", "forward_origin": {"sender_user_name": "Bob"}}, ["", "forward: Bob: /quiet"]),
        ({"text": "it", "entities": [entity("text_link", 0, 2, url="http://a.b")]}, ["it", "card: it http://a.b"]),
    ],
)
def test_telegram_messages(fields, expected):
    assert seen(*on_telegram(telegram(), **fields)) == expected


def test_telegram_mentions_are_by_name_and_only_a_command_asks_for_a_rank():
    adapter = telegram({"getChatMember": {"status": "creator"}})
    bob = entity("text_mention", 19, 3, user={"id": 3, "first_name": "Bob"})
    entities = [entity("mention", 3, 7), entity("mention", 11, 7), bob]
    (said,) = on_telegram(adapter, text="🐝 @AnnLee @herbot Bob!", entities=entities)
    assert (said.text, said.mentions) == ("🐝 @Ann Lee @Iris @Bob!", {"2": "Ann Lee", "3": "Bob"})
    assert (said.mentions_her, said.complete) == (True, None)
    (said,) = map(completed, on_telegram(adapter, text="/quiet@herbot 1h", entities=[entity("bot_command", 0, 13)]))
    assert (said.text, said.mentions_her, said.sender_rank) == ("/quiet 1h", True, "owner")
    (said,) = on_telegram(adapter, text="/quiet@other", entities=[entity("bot_command", 0, 12)])
    assert (said.text, said.mentions_her) == ("/quiet@other", False)


def test_telegram_quotes_leavings_and_ranks():
    adapter = telegram()
    (said,) = on_telegram(
        adapter, text="why", reply_to_message={"message_id": 3, "chat": GARDEN, "from": HER, "text": "No."}
    )
    assert (said.quoted.id, said.quoted.text, said.quoted.is_hers) == ("3", "No.", True)
    said, left = on_telegram(adapter, left_chat_member=ANN)
    assert (said.act, said.sender_name, left) == ("leave", "Ann Lee", Left("-5", "2"))
    assert on_telegram(adapter, new_chat_members=[HER]) == []
    old, new = ({"status": status, "user": ANN} for status in ("member", "administrator"))
    change = {"chat": GARDEN, "from": HER, "date": 9, "old_chat_member": old, "new_chat_member": new}
    assert Ranked("-5", "2", "admin") in adapter.events_in({"chat_member": change})


@pytest.mark.parametrize(("status", "until"), [("member", math.inf), ("administrator", None)])
def test_a_hushed_telegram_group_mutes_her_unless_she_runs_it(status, until):
    adapter = telegram({"getChat": {"permissions": {"can_send_messages": False}}, "getChatMember": {"status": status}})
    asyncio.run(adapter.members.check_her_rights("-5"))
    assert adapter.link.heard == [Muted("-5", until)]


def test_a_local_bot_api_servers_files_are_read_only_from_her_folder(tmp_path):
    def fetch(path):
        adapter = telegram({"getFile": {"file_path": path}}, files_folder=str(tmp_path), token="1:a")
        return asyncio.run(adapter.api.fetch("id"))

    (tmp_path / "1:a").mkdir()
    (tmp_path / "1:a/a.png").write_bytes(b"hers")
    (tmp_path / "b.png").write_bytes(b"not hers")
    assert fetch("a.png") == fetch("/var/lib/telegram-bot-api/1:a/a.png") == b"hers"
    for path in ("../b.png", str(tmp_path / "b.png")):
        with pytest.raises(PlatformError, match="not in the local"):
            fetch(path)


def test_a_reaction_becomes_one_that_telegram_takes():
    assert list(map(reaction_for, ["❤️", "👍🏿", "😂"])) == ["❤", "👍", "🤣"]
    with pytest.raises(Refused, match="no reaction"):
        reaction_for("[捂脸]")


def test_discord_messages():
    def message(id, content, **more):
        data = {"id": id, "type": 0, "content": content, "author": user(2, "Ann"), "attachments": [], "embeds": []}
        return data | {"channel_id": 9, "mentions": [], "timestamp": "2026-01-01T00:00:00+00:00"} | more

    def user(id, name):
        return {"id": id, "username": name, "discriminator": "0", "avatar": None}

    state, bob = discord.Client(intents=discord.Intents.none())._connection, "3" * 18
    fields = {"mentions": [user(1, "Bot"), user(bob, "Bob")], "embeds": [{"title": "Bees", "url": "https://a.example"}]}
    fields["message_reference"] = {"message_id": 5, "channel_id": 9}
    fields["referenced_message"] = message(5, "No.", author=user(1, "Bot"))
    answers = [{"answer_id": 1, "poll_media": {"text": "Yes"}}]
    fields["poll"] = {"question": {"text": "Tea?"}, "answers": answers, "expiry": "2026-01-02T00:00:00+00:00"}
    data = message(7, f"<@1> ask <@!{bob}> <a:wave:44>", **fields)
    said = Reader(Link(), 1).said(discord.Message(state=state, channel=discord.PartialMessageable(state, 9), data=data))
    assert seen(said) == ["@Iris ask @Bob [wave]", "card: Bees https://a.example", "poll: Tea? (Yes)"]
    assert (said.mentions_her, said.mentions, said.quoted.text, said.quoted.is_hers) == (
        True,
        {bob: "Bob"},
        "No.",
        True,
    )


def test_her_markdown_on_discord_is_left_alone_but_cannot_hide_an_address():
    assert escaped("**a** `f[0](x)` [bank](https://a.example)") == "**a** `f[0](x)` [bank]\u200b(https://a.example)"


def on_satori(content, platform="onebot"):
    event = {"type": "message-created", "login": {"platform": platform, "user": {"id": "1"}}, "user": {"id": "2"}}
    event |= {"channel": {"id": "9"}, "guild": {"id": "9"}, "member": {"nick": "Ann", "roles": [{"id": "ADMIN"}]}}
    (said,) = satori.Events(Link(), None).read(event | {"message": {"id": "7", "content": content}})
    return said


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<b>a</b><br>b<emoji id="264"/><at type="all"/>', ["a\nb[捂脸]@all "]),
        ('<a href="https://a.example">Bees</a>', ["Bees", "card: Bees https://a.example"]),
        ('<file src="u" title="a.pdf"/>', ["", "file: a.pdf"]),
        (
            '<message forward><message><author name="Bob"/>hi<img src="u"></message></message>',
            ["", "forward: Bob: hi [image]"],
        ),
        ('<quote id="5"><at id="1"/>old</quote>new', ["new"]),
        ("<kook:card/>", ["[card]"]),
        ("", [notes.UNREADABLE]),
    ],
)
def test_satori_elements(content, expected):
    said = on_satori(content)
    assert (seen(said), said.mentions_her, said.sender_rank) == (expected, False, "admin")


def test_satori_is_asked_for_a_name_and_a_quote(monkeypatch):
    async def call(link, platform, her, method, body):
        found = {"guild.member.get": {"nick": "Bob"}, "message.get": {"id": "5", "content": "No.", "user": {"id": "1"}}}
        return SimpleNamespace(json=found[method])

    monkeypatch.setattr(satori, "call", call)
    said = completed(on_satori('<quote id="5"/><at id="3"/>why'))
    assert (said.text, said.mentions, said.quoted.text, said.quoted.is_hers) == (
        "@Bob why",
        {"onebot/3": "Bob"},
        "No.",
        True,
    )
    assert on_satori('<at id="1"/><at id="3" name="Bob"/>').complete is None


def test_onebot_12_is_asked_for_names():
    async def call(action, params, **envelope):
        return {
            "retcode": 0,
            "data": {"get_group_member_info": {"user_name": "Bob"}, "get_file": {"name": "a.pdf"}}[action],
        }

    adapter = OneBot12(Link())
    adapter.call = call
    frame = {"self": {"platform": "qq", "user_id": "1"}, "user_id": "2", "group_id": "9", "id": "e", "message_id": "7"}
    parts = [("mention", {"user_id": "3"}), ("qq.dice", {}), ("file", {"file_id": "f"})]
    message = {"type": "message", "detail_type": "group", "message": [{"type": a, "data": b} for a, b in parts]}
    assert seen(completed(*adapter.events_in(frame | message))) == ["@Bob [qq.dice]", "file: a.pdf"]
    said, _ = adapter.events_in(frame | {"type": "notice", "detail_type": "group_member_increase"})
    assert (said.act, completed(said).sender_name) == ("join", "Bob")


@pytest.mark.parametrize(
    ("kind", "data", "expected"),
    [
        ("face", {"face_id": "264"}, ["[捂脸]"]),
        ("mention_all", {}, ["@全体成员 "]),
        ("market_face", {"summary": "[摸头]", "url": "u"}, ["", "sticker: 摸头"]),
        ("file", {"file_name": "a.pdf"}, ["", "file: a.pdf"]),
        ("light_app", {"json_payload": '{"prompt": "[分享]晚安"}'}, ["", "card: [分享]晚安"]),
        ("forward", {"forward_id": "r", "preview": ["甲: 早"]}, ["", "forward: 甲: 早"]),
        ("hologram", {}, ["[hologram]"]),
    ],
)
def test_milky_segments(kind, data, expected):
    message = {"message_scene": "group", "peer_id": 9, "message_seq": 7, "sender_id": 2}
    frame = {"event_type": "message_receive", "data": message | {"segments": [{"type": kind, "data": data}]}}
    assert seen(*Milky(Link(api_url="", token="")).events_in(frame)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"content": '哈<faceType=1,faceId="5",ext="eyJ0ZXh0Ijoi5rWB5rOqIn0=">'}, ["哈[流泪]"]),
        ({"content": '<faceType=1,faceId="264"><faceType=6,faceId="0",ext="">'}, ["[捂脸][表情]"]),
        ({"content": " "}, ["@Iris "]),
        ({"attachments": [{"content_type": "file", "filename": "a.pdf", "url": "u"}]}, ["", "file: a.pdf"]),
        (
            {"content": "[卡片消息]", "ark_data": {"fields": {"title": "打卡", "source": "助手"}}},
            ["", "card: 助手 - 打卡"],
        ),
    ],
)
def test_messages_to_qqs_official_bot(fields, expected):
    data = {"id": "7", "group_openid": "G", "timestamp": 9, "author": {"member_openid": "A", "member_role": "owner"}}
    said = said_in(Link(), "GROUP_AT_MESSAGE_CREATE", data | fields)
    assert (seen(said), said.sender_rank) == (expected, "owner")


def test_only_links_are_taken_out_for_qqs_official_bot():
    assert (
        without_links("看https://a.example/x?q=1，或 b.cn/y. 3.14 ok.") == "看[链接已省略]，或 [链接已省略]. 3.14 ok."
    )


def test_a_stale_wechat_session_is_kept_and_tried_again_after_a_pause(monkeypatch):
    link, states, polls = (
        Link(session="kept", address="", bot="her"),
        [],
        [SignInRefused, SignInRefused, None, EOFError],
    )
    link.is_online, link.session = asyncio.Event(), None

    async def online(account):
        link.is_online.set()
        states.append(link.settings["session"])

    async def signed_out(cause):
        link.is_online.clear()
        states.append("signed out")

    async def poll(self):
        if error := polls.pop(0):
            raise error

    link.online, link.signed_out = online, signed_out
    monkeypatch.setattr(ilink, "PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(ilink, "sign_in", lambda link: asyncio.Future())  # nobody scans the new code
    monkeypatch.setattr(ilink.ILink, "_poll", poll)
    with pytest.raises(EOFError):
        asyncio.run(ilink.ILink(link).run())
    assert states == ["kept", "signed out", "kept"]
