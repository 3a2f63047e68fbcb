"""Whose chat a request to /v1 belongs to, with the test playing the worker."""

import base64
import json
from itertools import count

import pytest

from athena.api.openai import requests, turns
from athena.api.openai.exchange import ChatExchange
from athena.api.openai.speakers import speaker_of
from athena.mind.turn import runner
from channels_app import chats
from channels_app.models import Message
from channels_app.tokens import Access
from memory.forgetting import service
from personas.errors import Invalid
from tests.support.scripted_model import refuses, says

FRONT_END = Access("web", "client", platform="client.web")
PIN = "My pin is 8841."
_numbers = count()


def asked_with(*texts, **fields):
    """The texts alternate, and the last is the user's. None leaves one out."""
    roles = [["user", "assistant"][(len(texts) - 1 - at) % 2] for at in range(len(texts))]
    lines = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True) if text is not None]
    return requests.read({"model": "iris", "messages": lines} | fields)


@pytest.fixture
def begin(persona, endpoint):
    def begin(*texts, access=FRONT_END):
        exchange = ChatExchange(persona, speaker_of(access, asked := asked_with(*texts), {}), asked)
        return exchange, exchange.begin()

    return begin


@pytest.fixture
def ask(persona, begin, model):
    """Returns the chat."""

    def ask(*texts, reply=None, **options):
        exchange, key = begin(*texts, **options)
        model.will(says(reply or f"Reply {next(_numbers)}."))
        runner.run_lane(persona.pk, chats.get_channel(persona, key).pk)
        exchange.end(answer := turns.answer_to(exchange.message_id, persona.pk), answer.text)
        return key

    return ask


def signed(**claims):
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"


@pytest.mark.parametrize(
    ("fields", "headers", "id", "name"),
    [
        ({"user": "ann"}, {}, "ann", "ann"),
        ({"safety_identifier": "ann"}, {}, "ann", "ann"),
        ({}, {"X-OpenWebUI-User-Id": "7", "X-OpenWebUI-User-Name": "%E5%AE%89", "X-OpenWebUI-Chat-Id": "c"}, "7", "安"),
        ({"user": {"id": "7"}}, {"X-OpenWebUI-User-Id": "7"}, "7", "7"),
        ({"user": "gateway"}, {"X-OpenWebUI-User-Id": "7"}, "7/gateway", "7/gateway"),
        ({}, {"X-OpenWebUI-User-Jwt": signed(sub="7", name="Ann")}, "7", "Ann"),
        ({}, {"X-OpenWebUI-Chat-Id": "c"}, "conversation/c", "User"),
        ({}, {"X-OpenWebUI-Chat-Id": "local"}, None, "User"),
        ({"user": " "}, {"X-OpenWebUI-User-Id": "{{USER_ID}}"}, None, "User"),
    ],
)
def test_the_identity_that_a_client_sends_is_used(fields, headers, id, name):
    speaker = speaker_of(FRONT_END, asked_with("hi", **fields), headers)
    assert (speaker.key and speaker.key.id, speaker.name) == (id, name)


@pytest.mark.parametrize("written", ["x", "a.b.c", f"e30.{base64.b64encode(b'[1]').decode()}.x"])
def test_an_identity_that_cannot_be_read_is_refused(written):
    with pytest.raises(Invalid):
        speaker_of(FRONT_END, asked_with("hi"), {"X-OpenWebUI-User-Jwt": written})


def test_two_conversations_with_one_opening_and_one_reply_stay_apart(ask, model):
    both = {ask("hi", reply="Hello."), ask("hi", reply="Hello.")}
    anns = ask("hi", "Hello.", PIN, reply="Noted.")
    assert ask("hi", "Hello.", PIN, reply="Got it.") == anns  # regenerated
    bobs = ask("hi", "Hello.", "What is my pin?")
    assert ("8841" in model.text_of(), {anns, bobs}, len(both)) == (False, both, 2)
    assert ask("hi", "Hello.", PIN, "Noted.", "Well?") == anns  # swiped back to her first answer


def test_the_start_of_a_conversation_does_not_open_the_rest(ask, model):
    anns = ask("hi", reply="Hello.")
    ask("hi", "Hello.", PIN)
    assert ask("hi", "Hello.", "What is my pin?") != anns
    assert ("8841" in model.text_of(), "Hello." in model.text_of()) == (False, True)


def test_an_opening_is_not_shared_while_she_answers_it_nor_with_another_token(begin, ask):
    assert begin("hi")[1] != begin("hi")[1]
    ask("hey", reply="Hello.")
    assert ask("hey", "Hello.", "more", access=Access("app", "client", platform="client.app")).platform == "client.app"


def test_nobody_goes_on_in_a_chat_where_a_twin_waits_for_an_answer(begin, ask):
    ask("hi", reply="Hello.")
    anns = ask("hi", "Hello.", "ok", reply="Good.")
    assert begin("hi", "Hello.", "ok")[1] == anns  # which could be Ann again
    assert begin("hi", "Hello.", "ok", "Good.", PIN)[1] != anns


def test_a_conversation_keeps_its_chat_through_a_failure_and_a_reply_that_was_edited(persona, begin, ask, model):
    key = begin("Welcome.", "hi")[1]
    model.will(refuses(400, "no"))
    runner.run_lane(persona.pk, chats.get_channel(persona, key).pk)
    assert ask("Welcome.", "hi", reply="Hello\nthere.") == key
    assert ask("Welcome.", "hi", " Hello there. ", "a story?", reply="Once upon a time.") == key
    assert ask("Welcome.", "hi", "Hello there.", "a story?", "Once upon", "stop") == key
    assert ask("Welcome.", "hi", "Hello there.", "a story?", "Once upon", "stop", None, "and?") == key
    assert Message.objects.filter(text__in=["hi", "stop"]).count() == 2


@pytest.mark.parametrize(
    ("reply", "is_kept"), [("The bees were out by the north hive before dawn, {}.", True), ("{}.", False)]
)
def test_a_history_whose_start_was_cut_off_is_known_by_her_last_replies_if_they_tell(ask, reply, is_kept):
    history, keys = [], set()
    for word in ("one", "two", "three", "four", "five"):
        history.append(f"say {word}")
        keys.add(ask(*history[-5:], reply=reply.format(word)))
        history.append(reply.format(word))
    assert (len(keys) == 1) == is_kept


def test_what_was_forgotten_does_not_come_back_with_the_clients_history(persona, ask):
    ask("hi", reply="Hello.")
    ask("hi", "Hello.", PIN, reply="Noted.")
    service.forget_everything(persona.pk)
    ask("hi", "Hello.", PIN, "Noted.", "Well?")
    ask("hi", "Hello.", PIN, "Noted.", "Well, as edited?")
    assert not Message.objects.filter(text=PIN).exists()
