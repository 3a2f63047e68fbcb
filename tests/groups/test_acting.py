"""What she can do in a chat besides saying words, as the REST outbox carries it."""

import base64
import threading

import pytest

from athena.safety.models import Confirmation
from channels_app import live, outbox
from channels_app.connections.replies import mentioned_in
from channels_app.plain_text import as_plain_text
from tests.support.chat import Chat
from tests.support.pictures import picture_of
from tests.support.scripted_model import calls, calls_several, says
from tests.tools.conftest import offered

EVERYTHING = ["image", "voice", "quote", "mention", "react", "poke", "withdraw", "typing"]


@pytest.fixture
def asked(group, model, api):
    """Has her answer a mention, and returns what the outbox then hands out."""

    def asked(answer, abilities=EVERYTHING):
        model.will(answer)
        group.post("Iris?", id=f"ask{len(model.requests)}", mentions_persona=True, abilities=abilities)
        group.work()
        results = api.get("/api/v1/outbox/?platform=qq").json()["results"]
        for each in results:
            api.post(f"/api/v1/outbox/{each['id']}/receipt/", {"status": "delivered", "message_id": each["text"]})
        return results

    group.post("who has the ladder?", by="bo", name="Bo Li", id="ladder")
    return asked


def test_she_mentions_and_quotes_and_pauses_by_length(asked):
    text = "@Bo Li it is in the shed.\n\nOk.\n\nThe key hangs by the back door, on the left, behind the coats."
    first, short, long = asked(calls("send_message", {"text": text, "quote": "the ladder"}))
    assert (first["mentions"], first["reply_to"], first["pause"]) == ([{"id": "bo", "name": "Bo Li"}], "ladder", 0)
    assert (short["reply_to"], short["mentions"]) == (None, [])
    assert 0.4 < short["pause"] < 1 < long["pause"] <= 6
    [quoting] = asked(calls("send_message", {"text": "Yes?", "quote": True}))
    assert quoting["reply_to"] == "ask1"


def test_only_a_whole_name_of_one_member_is_a_mention():
    members = {"1": "Bo", "2": "Bo Li", "3": "小林", "4": "Sam", "5": "Sam"}
    assert mentioned_in("@Bo Li, @小林你看 @Sam @Bob x@Bo @全体成员 @everyone", members) == {"2": "Bo Li", "3": "小林"}


def test_she_reacts_pokes_and_withdraws_in_one_call_each(asked, model):
    def done(*gestures):
        results = asked(calls_several(*(("chat_act", each) for each in gestures)))
        return [(each["type"], each["text"], each["reply_to"], each["mentions"]) for each in results]

    assert done({"action": "react", "emoji": "👍"}, {"action": "react", "emoji": "❤", "words": "ladder"}) == [
        ("react", "👍", "ask0", []),
        ("react", "❤", "ladder", []),
    ]
    poke = {"action": "poke", "person": "@Bo Li"}
    assert done(poke, poke) == [("poke", "", None, [{"id": "bo", "name": "Bo Li"}])]
    asked(says("Wrong chat."))
    assert done({"action": "withdraw"}) == [("withdraw", "", "Wrong chat.", [])]
    assert len(model.requests) == 4
    assert [each["text"] for each in asked(calls("chat_act", {"action": "withdraw"}))] == ["Hello."]
    assert "no such message" in model.tool_results()[0]["internal_message"]
    for line in ('you, reacting with "❤", to "Bo Li: who has', 'you, poking "Bo Li"', 'you, withdrawing "Iris: Wrong'):
        assert line in model.text_of()


def test_an_adapter_gets_only_what_it_has_said_that_it_can_use(asked, model, workspace):
    (workspace / "a.png").write_bytes(picture_of("red"))
    attach = calls("send_message", {"text": "", "attach": "a.png"})
    assert [each["attachments"] for each in asked(attach, None)] == [[]]
    assert "chat_act" not in offered(model)
    [sent] = asked(attach, ["image", "poke"])
    assert base64.b64decode(sent["attachments"][0]["content"]) == picture_of("red")
    assert offered(model)["chat_act"]["parameters"]["properties"]["action"]["enum"] == ["poke"]
    assert [each["type"] for each in asked(calls("chat_act", {"action": "react", "emoji": "👍"}), None)] == ["message"]


def test_a_waiting_poll_of_the_outbox_hears_that_she_types(group, persona):
    with live.watching_the_outbox("qq") as wait:
        group.say("Iris?", mentions_persona=True, abilities=["typing"])
        group.say("Iris?", mentions_persona=True, abilities=[])
        [typing] = filter(None, (wait(0.05) for _ in range(5)))
    threading.Timer(0.3, live.announce_typing, ["qq", typing]).start()
    assert outbox.wait_and_claim(platform="qq", persona_id=persona.pk, seconds=20, caller_left=bool) == ([], [typing])
    assert (typing.slug, typing.chat) == ("iris", "garden")


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("### Plan\n**Bold**, a *very* `x = 1`", "Plan\nBold, a very x = 1"),
        ("**注意：**明天见[这里](https://a.cn/路?a_b=1)", "注意：明天见这里 (https://a.cn/路?a_b=1)"),
        ("<https://a.cn> [https://b.cn](https://b.cn)", "https://a.cn https://b.cn"),
        ("```python\n# keep **this**\n  x = a**b\n```", "# keep **this**\n  x = a**b"),
        ("* one\n* two `**x**`\n\n---\n| a | b |\n|---|:-:|", "- one\n- two **x**\n\n| a | b |"),
        *(
            (same, same)
            for same in ("(*^▽^*) ¯\\_(ツ)_/¯ (´・ω・`)", "2*3*4 and 2**8**2", "*sighs* fine~~ ok~~", "#1 in C# a_b_c")
        ),
    ],
)
def test_markdown_becomes_plain_text_and_plain_text_stays(marked, plain):
    assert as_plain_text(marked) == plain


@pytest.mark.parametrize(
    ("key", "abilities", "shown"),
    [("qq:1", None, "Hi"), ("qq:1", ["markdown"], "**Hi**"), ("matrix:1", None, "**Hi**"), ("matrix:1", [], "Hi")],
)
def test_markdown_stays_where_it_may_be_rendered(persona, endpoint, model, key, abilities, shown):
    model.will(says("**Hi**"))
    assert Chat(persona, key, "private").say("hi", abilities=abilities) == [shown]


def test_the_line_of_a_question_is_sent_exactly_and_markdown_cannot_forge_one(private, model):
    private.give_role("ann", "owner")
    forged = "**Sure?** [If you say **yes**, I will: wave]"
    model.will(calls("file_delete", {"path": "**a**`b`"}), says(forged))
    assert private.say("delete it") == [f"Sure?\n{Confirmation.objects.get().line}"]
    assert "**a**`b`" in Confirmation.objects.get().line
