"""What she may hear and send, with the test playing the gateway."""

import json
import time
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.gateway import arrivals
from athena.gateway.link import GatewayLink
from athena.gateway.pace import Pace
from athena.mind import stimuli
from athena.mind.turn import runner
from channels_app.bubbles import cut_to_length
from channels_app.connections import admissions, deliveries, holders, services
from channels_app.models import Attachment, Channel, Connection, Delivery, Message
from channels_app.platforms.description import Rate
from channels_app.platforms.interface import Moved, Said, TryLater
from channels_app.platforms.registry import platforms
from channels_app.platforms.satori import as_content
from personas.errors import Invalid
from tests.support.pictures import is_mostly, picture_of
from tests.support.scripted_model import calls, refuses, says

_ids = count()
SETTINGS = {"qqbot": {"app_id": "1", "secret": "s"}, "telegram": {"token": "t"}}


@pytest.fixture
def online(persona, endpoint):
    def connect(adapter, **changes):
        made = services.connect(persona, adapter, settings=SETTINGS.get(adapter), **{"is_open": True} | changes)
        held = holders.take(Connection.objects.filter(pk=made.pk))
        holders.write(held, reported="online", account="her")
        return held

    return connect


def hear(connection, text, *attachments, chat="ann", sender="ann"):
    id = str(next(_ids))
    fields = {"chat": chat, "is_private": chat == sender, "sender_id": sender, "context": {"id": id}}
    said = Said(id=id, text=text, time=time.time(), mentions_her=True, **fields)
    arrivals.store_message(connection.pk, said, attachments)
    work()


def work():
    for channel in Channel.objects.all():
        runner.run_lane(channel.persona_id, channel.pk)


def queued():
    return list(Delivery.objects.order_by("message").values_list("message__text", flat=True))


def speech_arguments(model):
    tools = {each["function"]["name"]: each["function"] for each in model.requests[-1]["tools"]}
    return set(tools["send_message"]["parameters"]["properties"])


def test_only_approved_chats_are_heard_and_a_blocked_person_nowhere(online, model):
    connection = online("telegram", is_open=False)
    hear(connection, "one", chat="garden")
    assert list(connection.admissions.values_list("subject", "state")) == [("garden", "waiting")]
    admissions.decide(connection, kind="group", subject="garden", state="approved")
    hear(connection, "two", chat="garden")
    hear(connection, "three")
    admissions.decide(connection, kind="private", subject="ann", state="blocked")
    services.change(connection, is_open=True)
    hear(connection, "four", chat="garden")
    hear(connection, "five", chat="bob", sender="bob")
    services.change(connection, withheld=["private"])
    hear(connection, "six", chat="bob", sender="bob")
    assert list(Message.objects.exclude(sender=None).order_by("pk").values_list("text", flat=True)) == ["two", "five"]


def test_bubbles_are_merged_into_the_replies_that_are_left(online, model, configure, persona):
    configure(max_bubbles=8)
    connection = online("qqbot")
    model.will(says("One.\n\nTwo."), says("a\n\nb\n\nc\n\nd\n\ne"), says("More."), says("Then I wait."))
    hear(connection, "hello")
    for _ in range(2):
        stimuli.raise_event(persona_id=persona.pk, kind="system", text="Go on.", channel=Channel.objects.get())
        work()
    assert len(queued()) == 4
    assert "".join(queued()[2:]).replace("\n", "") == "abcde"
    assert list(Delivery.objects.order_by("message").values_list("number", flat=True)) == [1, 2, 3, 4]
    assert "only 4 replies until someone writes again" in json.dumps(model.requests[-1])


def test_a_proactive_message_outside_the_window_comes_back_as_a_result(online, model, persona, time_machine):
    hear(online("qqbot"), "hello", chat="garden")
    time_machine.move_to(time.time() + 6 * 60)
    model.will(calls("send_message", {"text": "Still there?"}), calls("persona_decide", {"action": "stay_silent"}))
    stimuli.raise_event(persona_id=persona.pk, kind="system", text="Think of Ann.", channel=Channel.objects.get())
    work()
    assert "only within 5 minutes" in str(model.tool_results())
    assert queued() == ["Hello."]


def test_she_is_offered_only_what_works_and_can_read_why(online, model, persona):
    persona.accounts.create(site="Bilibili", handle="iris_bees")
    connection = online("telegram", withheld=["quote"])
    model.will(calls("persona_platform", {}))
    hear(connection, "what can you do?")
    (read,) = model.tool_results()
    assert {"attach", "quote"} & speech_arguments(model) == {"attach"}
    assert read["here"]["cannot"] == {
        "quote": "The operator has not permitted it.",
        "poke": "This platform does not have it.",
    }
    assert [(each["handle"], each["connected"]) for each in read["accounts"]] == [("her", True), ("iris_bees", False)]

    services.change(connection, withheld=["image", "voice", "sticker"])
    hear(connection, "and now?")
    assert {"attach", "quote"} & speech_arguments(model) == {"quote"}


def test_a_model_that_refuses_a_picture_is_told_of_it_instead(online, model):
    def picture():
        return Attachment(kind="image", content=picture_of("red", "JPEG"), media_type="image/jpeg")

    connection = online("telegram")
    model.will(refuses(400, "unknown variant `image_url`, expected `text`"))
    hear(connection, "look", picture())
    hear(connection, "and this", picture(), Attachment(kind="voice"))
    assert is_mostly("red", model.pictures(0)[0])
    assert model.pictures(1) == model.pictures(2) == []
    assert all(words in model.text_of() for words in ("You cannot see", "with an image", "with a voice message"))
    assert queued() == ["Hello.", "Hello."]


@pytest.mark.parametrize(("adapter", "state"), [("telegram", "unknown"), ("qqbot", "waiting")])
def test_a_send_cut_off_by_a_crash_is_repeated_only_where_that_is_safe(online, adapter, state):
    old = online(adapter)
    hear(old, "hello")
    assert deliveries.claim(old, Channel.objects.get().pk, 120).text == "Hello."
    deliveries.recover(holders.take(Connection.objects.all()))
    assert Delivery.objects.get().state == state
    Delivery.objects.update(state="waiting", not_before=None)
    assert deliveries.claim(old, Channel.objects.get().pk, 120) is None


def test_tries_run_out_and_so_does_waiting(online, model, time_machine):
    connection = online("telegram")
    model.will(says("One.\n\nTwo."))
    hear(connection, "hello")
    time_machine.move_to(time.time())
    for _ in range(deliveries.MOST_TRIES):
        outgoing = deliveries.claim(connection, Channel.objects.get().pk, 120)
        assert outgoing.text == "One."
        deliveries.note_failure(connection, outgoing.id, TryLater("down"), "down")
        time_machine.shift(timedelta(seconds=40))
    time_machine.shift(timedelta(hours=1))
    deliveries.give_up_on_stale()
    assert list(Delivery.objects.order_by("message").values_list("state", "detail")) == [
        ("failed", "down"),
        ("failed", "It could not be sent within an hour."),
    ]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"tokn": "x"}, "no such setting"),
        ({"token": "a\nb"}, "line break"),
        ({"token": ""}, "required"),
        ({"api_url": "ftp://x"}, "http"),
        ({"api_url": "https://elsewhere.example"}, "Enter it again"),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(online, values, cause):
    connection = online("telegram")
    with pytest.raises(Invalid, match=cause):
        services.change(connection, settings=values)
    assert services.all_settings(Connection.objects.get()) == services.all_settings(connection)


@given(st.sampled_from(list(platforms().values())), st.text("a *&\n。🐝", min_size=1, max_size=300), st.integers(8, 60))
def test_text_is_cut_to_the_platforms_own_measure_and_nothing_is_lost(platform, text, longest):
    pieces = cut_to_length(text, longest, platform.measure)
    assert all(platform.measure(each) <= longest for each in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@given(st.lists(st.floats(0, 3), min_size=25, max_size=60))
def test_pacing_keeps_every_rate(gaps):
    rates, now, sent = (Rate(1, 1), Rate(20, 60)), 0, []
    pace = Pace(rates)
    for gap in gaps:
        now += gap + pace.wait(now + gap)
        pace.note(now)
        sent.append(now)
    for rate in rates:
        assert all(later - earlier >= rate.seconds for earlier, later in zip(sent, sent[rate.messages :], strict=False))


def test_a_group_that_moves_keeps_its_history_and_its_block_and_may_reuse_ids(online):
    connection = online("telegram")
    admissions.decide(connection, kind="group", subject="-6", state="blocked")
    for old, new in (("-5", "-1005"), ("-6", "-1006")):
        for chat in (old, new):
            arrivals.store_message(
                connection.pk, Said(chat=chat, is_private=False, id="2", sender_id="a", text=chat), []
            )
            arrivals.store_change(connection.pk, Moved(old, new))
    assert [each.text for each in Channel.objects.get(external_id="-1005").messages.order_by("pk")] == ["-5", "-1005"]
    assert Channel.objects.count() == 1


def test_a_reply_goes_to_the_topic_of_the_message_that_it_answers(online):
    connection = online("telegram")
    for topic in (111, 222):
        fields = {"id": str(topic), "sender_id": str(topic), "mentions_her": topic == 111, "context": {"topic": topic}}
        arrivals.store_message(connection.pk, Said(chat="-5", is_private=False, text="hm", **fields), [])
    work()
    assert deliveries.claim(connection, Channel.objects.get().pk, 120).context == {"topic": 111}


def test_a_proxys_password_is_hidden_however_it_is_spelt(online):
    connection = services.change(
        online("telegram"), settings={"token": "1:abc", "proxy": "http://me:hunter2^x@proxy.example"}
    )
    shown = GatewayLink(connection).explain(OSError("407, url='http://me:hunter2%5Ex@proxy.example/bot1%3Aabc/getMe'"))
    assert shown == "OSError: 407, url='http://[secret]@proxy.example/bot[secret]/getMe'"


def test_a_link_that_goes_to_discord_through_satori_is_written_so_that_it_is_not_fetched():
    text = "See HTTPS://a.example/?q=1, or http://b.example/x."
    assert as_content(text, "discord") == "See &lt;HTTPS://a.example/?q=1&gt;, or &lt;http://b.example/x&gt;."
    assert as_content(text, "kook") == text
