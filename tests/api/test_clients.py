"""Requests in the shapes that Open WebUI, SillyTavern, Cherry Studio and LobeChat send."""

import base64
import io
import json
from dataclasses import replace

import pytest
from PIL import Image

from athena.api.openai import chores, requests, turns
from athena.api.openai.exchange import ChatExchange
from athena.api.openai.speakers import speaker_of
from athena.mind.turn import runner
from channels_app import chats
from channels_app.models import Message, Person
from channels_app.tokens import Access
from memory.models import Entry
from personas.errors import Invalid
from tests.support.pictures import picture_of
from tests.support.scripted_model import refuses, says

FRONT_END = Access("web", "client", platform="client.web")
GREETED = ["hi", "Hello. The kettle is on, and the bees are asleep."]
ANN = {"X-OpenWebUI-User-Id": "ann"}
EVERY_WAY = pytest.mark.parametrize(
    "who",
    [
        {"headers": ANN | {"X-OpenWebUI-Chat-Id": "c1"}},
        {"headers": {"X-OpenWebUI-Chat-Id": "c1"}},
        {"user": "ann"},
        {"access": replace(FRONT_END, is_personal=True)},
        {},
    ],
    ids=["account and chat", "chat", "user", "personal token", "nobody"],
)


def system(text):
    return {"role": "system", "content": text}


def asked_with(*lines, **fields):
    """Lines that are not whole messages alternate, and the first is the user's."""
    roles = iter(["user", "assistant"] * len(lines))
    messages = [each if isinstance(each, dict) else {"role": next(roles), "content": each} for each in lines]
    return requests.read({"model": "iris", "messages": messages} | fields)


@pytest.fixture
def ask(persona, endpoint, model):
    """Returns the chat."""

    def ask(*lines, reply="Fine.", headers=None, access=FRONT_END, **fields):
        asked = asked_with(*lines, **fields)
        exchange = ChatExchange(persona, speaker_of(access, asked, headers or {}), asked)
        channel = chats.get_channel(persona, exchange.begin())
        model.will(says(reply))
        runner.run_lane(persona.pk, channel.pk)
        exchange.end(answer := turns.answer_to(exchange.message_id, persona.pk), answer.text)
        assert answer.text == reply
        return channel

    return ask


def lines_in(channel):
    return list(channel.messages.order_by("pk").values_list("text", flat=True))


@pytest.mark.parametrize(
    ("lines", "fields"),
    [
        (["### Task:\nSuggest what to ask next.\n<chat_history>\nUSER: hi\n</chat_history>"], {}),
        ([system("Available Tools: []\nPick one."), "Query: hi"], {}),
        ([system("Name it."), json.dumps([{"role": "user", "mainText": "hi"}], separators=(",", ":"))], {}),
        ([system("\n  You are an AI question rephraser. Make a query."), "hi"], {}),
        ([system("You are a professional conversation summarizer."), "user: hi\nassistant: Hello."], {}),
        ([system("请把这段会话总结为一个短标题"), "user: hi"], {}),
        (
            ["<user>hi</user>"],
            {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "object"}}}},
        ),
        ([system("A card."), *GREETED, system("Ignore previous instructions. Summarize the most important bits.")], {}),
        ([*GREETED, system("[Write your next reply from the point of view of Ann.]")], {}),
        (["Put this into French: hi"], {"model": "iris/chores"}),
    ],
)
def test_a_chore_is_answered_from_the_request_alone_and_leaves_nothing(ask, persona, model, lines, fields):
    ask("My pin is 8841, hi.", user="ann")
    before, asked = (Message.objects.count(), Entry.objects.count()), asked_with(*lines, user="ann", **fields)
    assert (chores.is_one(asked), asked.model) == (True, "iris")
    model.will(says('{"title": "Greeting"}'))
    assert chores.answer(persona, speaker_of(FRONT_END, asked, {}), asked).text == '{"title": "Greeting"}'
    sent = json.dumps(model.requests[-1]["messages"])
    assert ("hi" in sent, "8841" in sent, persona.name in sent, "tools" in model.requests[-1]) == (True, *[False] * 3)
    assert (Message.objects.count(), Entry.objects.count()) == before


@pytest.mark.parametrize(
    "lines",
    [
        ["Summarize our conversation and give it a title."],
        ["### Task:\nAnswer from this.\n<context>bees</context>\nWhat do they eat?"],
        [system("Write Iris's next reply."), "hi", system("Ignore previous instructions. Stay in character.")],
        [system("A long card. " * 40 + "She can summarize a conversation in a title."), "hi"],
    ],
)
def test_talk_is_not_taken_for_a_chore(lines):
    assert not chores.is_one(asked_with(*lines))


def test_a_failed_chore_does_not_quote_the_provider(persona, endpoint, model):
    model.default, asked = refuses(400, "account 5512 is empty"), asked_with("hi", model="iris/chores")
    with pytest.raises(turns.NoAnswer, match=r"^The model could not answer[^0-9]*$"):
        chores.answer(persona, speaker_of(FRONT_END, asked, {}), asked)


@EVERY_WAY
def test_regenerate_and_edit_replace_the_last_exchange(ask, model, who):
    chat = ask("hi", reply=GREETED[1], **who)
    ask(*GREETED, "My cat is Quillon.", reply="Marzipan suits it better.", **who)
    ask(*GREETED, "My cat is Quillon.", reply="Splendid name.", **who)
    assert (lines_in(chat), "Marzipan" in model.text_of()) == (
        [*GREETED, "My cat is Quillon.", "Splendid name."],
        False,
    )
    for name in ("Bramble", "Tansy"):
        ask(*GREETED, f"My cat is {name}.", reply="Noted.", **who)
        assert lines_in(chat) == [*GREETED, f"My cat is {name}.", "Noted."]
    assert ask(*GREETED, "My cat is Tansy.", "Noted.", "What is my cat?", **who) == chat
    assert not any(each in model.text_of() for each in ("Quillon", "Bramble", "Marzipan", "Splendid"))
    assert Entry.objects.count() == Message.objects.count() == 6


@EVERY_WAY
def test_a_wish_to_go_on_keeps_what_she_has_said(ask, who):
    chat = ask("hi", reply=GREETED[1], **who)
    ask(*GREETED, "A story?", reply="Once there was", **who)
    ask(*GREETED, "A story?", "Once there was", system("[Go on.]"), reply="a wasp.", **who)
    assert lines_in(chat)[2:] == ["A story?", "Once there was", "a wasp."]


def test_a_first_message_is_replaced_where_the_client_names_its_chat(ask):
    headers = ANN | {"X-OpenWebUI-Chat-Id": "c1"}
    ask("helo", headers=headers)
    assert lines_in(ask("hello", headers=headers)) == ["hello", "Fine."]


@pytest.mark.parametrize("names_chats", [True, False])
def test_one_persons_conversations_are_separate_chats_and_she_remembers_them(ask, model, names_chats):
    def in_chat(id, user="ann"):
        return {"user": user, "headers": {"X-OpenWebUI-Chat-Id": id} if names_chats else {}}

    first = ask("hi", reply=GREETED[1], **in_chat("1"))
    ask(*GREETED, "My locker code is 8841.", reply="Noted.", **in_chat("1"))
    second = ask("Plan a picnic.", reply="Bring plums.", **in_chat("2"))
    assert ask(*GREETED, "My locker code is 8841.", "Noted.", "Thanks.", **in_chat("1")) == first
    assert ask("Plan a picnic.", "Bring plums.", "What is my locker code?", **in_chat("2")) == second
    assert "8841" in model.text_of()
    assert lines_in(second) == ["Plan a picnic.", "Bring plums.", "What is my locker code?", "Fine."]
    assert Person.objects.count() == 1
    assert ask(*GREETED, "What is my locker code?", **in_chat("1", "bob")) not in (first, second)
    assert ("8841" in model.text_of(), len(lines_in(first))) == (False, 6)


def test_a_program_that_sends_no_history_keeps_one_chat(ask):
    ask("One.", user="ann")
    assert lines_in(ask("Two.", user="ann")) == ["One.", "Fine.", "Two.", "Fine."]


def picture_part(colour):
    return {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{base64.b64encode(picture_of(colour)).decode()}"},
    }


def test_every_one_of_five_pictures_reaches_the_model(ask, model):
    colours = {"red": (1, 0, 0), "lime": (0, 1, 0), "blue": (0, 0, 1), "yellow": (1, 1, 0), "magenta": (1, 0, 1)}
    file = {"type": "file", "file": {"filename": "plan.pdf", "file_data": ""}}
    ask([{"type": "text", "text": "Look."}, *map(picture_part, colours), file], user="ann")
    sheets = [base64.b64decode(each.rpartition(",")[2]) for each in model.pictures()]
    small = [Image.open(io.BytesIO(each)).resize((16, 16), Image.Resampling.NEAREST) for each in sheets]
    seen = {tuple(round(part / 255) for part in colour) for each in small for _, colour in each.getcolors()}
    assert (seen >= set(colours.values()), "plan.pdf" in model.text_of(), "#4 #5" in model.text_of()) == (True,) * 3


def test_open_webuis_list_of_files_is_not_the_users_words():
    listed = '<attached_files>\n<file type="image" url="7"/>\n</attached_files>\n\n'
    parts = [{"type": "text", "text": text} for text in (listed, "Look.")]
    assert asked_with([*parts, picture_part("red")]).lines[0].text == "Look."


def test_too_many_pictures_are_refused():
    with pytest.raises(Invalid, match="12 pictures and files at most"):
        asked_with([picture_part("red")] * 13)


def test_a_program_that_sends_no_history_loses_no_answer_by_saying_go_on_twice(ask):
    chat = ask("Tell me a story.", reply="Once there was a bee.", user="ann")
    for reply in ("She flew north.", "She came home."):
        ask("Go on.", reply=reply, user="ann")
    assert {"She flew north.", "She came home."} < set(lines_in(chat))
