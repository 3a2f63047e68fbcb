"""A backlog is stored in batches, and comes out as it would have one message at a time."""

import asyncio
import random
from dataclasses import replace

import pytest
from django.db import connection

from athena.gateway import arrivals
from athena.gateway.link import GatewayLink
from athena.mind import outgoing
from athena.mind.models import Stimulus
from channels_app import account_links, chats, people, tombstones
from channels_app.connections import admissions, services
from channels_app.keys import Key
from channels_app.models import Channel, Message
from channels_app.platforms.interface import Recalled, Said

TEXTS = ["Iris, look", "what about the bees?", "yes", "thanks, did you try that?", "小鸢在吗", "", "parcel left"]


def said(chat, id, text="hm", sender="ann", **fields):
    return Said(chat=chat, is_private=False, id=str(id), sender_id=sender, sender_name=sender, text=text, **fields)


def outcome(chat):
    here = {"channel__external_id": chat}
    fields = (
        "position",
        "text",
        "sender",
        "reply_to__position",
        "attention__wake",
        "attention__reasons",
        "entry__place",
    )
    messages = Message.objects.filter(**here).order_by("position").values_list(*fields)
    return list(messages), list(Stimulus.objects.filter(**here).values_list("message__position", "person"))


@pytest.mark.parametrize("seed", range(2))
def test_a_batch_is_heard_as_its_messages_would_be_one_by_one(persona, seed, time_machine):
    time_machine.move_to("2026-01-01 12:00Z", tick=False)
    bridge = services.connect(persona, "onebot11", is_open=True)
    admissions.decide(bridge, kind="private", subject="troll", state="blocked")

    def talk(chat):
        dice = random.Random(seed)
        tombstones.lay(persona.pk, [tombstones.of_message(Key("qq", chat), "3")])
        outgoing.send_whole(channel=chats.lock_channel(persona, Key("qq", chat), "group"), text="Try the north hive.")
        for number in range(135):
            id = dice.choice([number] * 9 + [number // 2])
            quotes = str(dice.randrange(number + 3)) if dice.random() < 0.1 else None
            sender = dice.choice(["ann", "bob", "cy", "troll"])
            yield arrivals.tidied(bridge, said(chat, id, dice.choice(TEXTS), sender, quotes=quotes)), ()

    for each in talk("single"):
        arrivals.store_message(bridge.pk, *each)
    arrivals.store_messages(bridge.pk, list(talk("batch")))
    messages, stimuli = outcome("batch")
    assert (messages, stimuli) == outcome("single")
    assert stimuli
    assert any("likely to be meant" in str(message) for message in messages)
    assert set(Channel.objects.values_list("last_position", flat=True)) == {len(messages)}


@pytest.mark.django_db(transaction=True)
def test_a_bad_event_in_a_backlog_costs_only_itself_and_a_recall_keeps_its_place(persona, caplog):
    bridge = services.connect(persona, "onebot11", is_open=True)
    backlog = [said("a", 1), said("b", 1), said("a", "x" * 999), None, said("a", 2), Recalled("a", "1"), said("a", 3)]
    asyncio.run(GatewayLink(bridge).take_each(lambda event: [event] * len(event.chat), backlog))
    connection.close()
    stored = Message.objects.order_by("channel__external_id", "position")
    found = [(each.channel.external_id, each.act or each.external_id) for each in stored]
    assert found == [("a", "2"), ("a", "withdraw"), ("a", "3"), ("b", "1")]
    assert caplog.text.count("could not be read") == 2


@pytest.mark.django_db(transaction=True)
def test_a_code_that_was_pasted_in_a_group_is_burnt_before_a_later_message_can_use_it(persona):
    bridge = services.connect(persona, "onebot11", is_open=True)
    ann = people.meet(persona_id=persona.pk, key=Key("qq", "ann"))
    code = account_links.new_code(ann)
    hello, theft = (replace(said("eve", id, text, "eve"), is_private=True) for id, text in enumerate(["hi", code]))
    asyncio.run(GatewayLink(bridge).take_each(lambda event: [event], [hello, said("g", 1, code), theft]))
    assert (Message.objects.count(), persona.people.count()) == (3, 2)
