import json
import re
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest
from django.utils import timezone

from athena.llm.models import ModelCall
from athena.mind.life import moods
from athena.mind.models import MoodChange, Turn
from channels_app import transcripts
from channels_app.history import Past
from memory.history import add_history
from personas import presence
from tests.console.conftest import HER, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import calls, refuses, says


def charts_of(response):
    return [json.loads(unescape(each)) for each in re.findall(r'data-chart="([^"]+)', response.text)]


def test_each_message_says_what_came_of_it(console, group, persona, model):
    model.will(says("Here."), says("[silent]"), refuses(400, "no such luck"))
    group.post("lovely weather")
    for text in ("Iris one", "Iris two", "Iris three"):
        group.say(text)
    group.post("Iris four")
    shown = words_of(console.get(f"{HER}live/"))
    assert re.search(
        "lovely weather Stayed silent not addressed to her.*Iris one Answered her name was used Inspect"
        ".*Here. Delivered.*Iris two Read it, and chose silence.*Iris three Failed.*no such luck.*Iris four Submitted",
        shown,
    )
    presence.change(persona.pk, asleep_until=timezone.now() + timedelta(hours=1))
    Turn.objects.filter(state="failed").update(state="unknown")
    assert re.search("Iris three Outcome unknown.*Iris four Paused", words_of(console.get(f"{HER}live/")))


def test_the_inspector_shows_the_whole_turn(console, private, model):
    model.will(calls("file_delete", {"path": "ledger"}), says("I can't."))
    private.say("Delete the ledger")
    shown = words_of(console.get(f"{HER}turns/{Turn.objects.get().pk}/"))
    assert re.search(
        r"Delete the ledger Why private chat.*I can't\. Delivered Receipt at.*Model call 1 Done.*100 read"
        r".*Her soul soul \d+ .*distrust umbrellas.*file_delete Not run Safety Not for a guest"
        r" file_delete is listed as confirm.*Model call 2.*send_message Done Safety Allowed"
        r".*Where the time went.*Delivery \d\.\d\d s",
        shown,
    )


def test_a_failure_needs_the_operator_until_it_is_tried_again(console, private, model, configure):
    model.will(refuses(400, "no such luck"))
    private.say("Hello")
    assert "no such luck" in words_of(console.get(HER))
    console.post(f"{HER}turns/{Turn.objects.get().pk}/retry/")
    private.work()
    configure(daily_token_budget=120)
    shown = words_of(console.get(HER))
    assert ("no such luck" in shown, "Her budget today 110 / 120 tokens" in shown) == (False, True)


def test_she_is_woken_and_muted(console, persona):
    presence.change(persona.pk, asleep_until=timezone.now() + timedelta(hours=1))
    assert "Asleep until" in words_of(console.get(HER))
    console.post(f"{HER}control/", {"control": "wake"})
    assert "Awake Muted" in words_of(console.post(f"{HER}control/", {"control": "mute"}, follow=True))


def test_the_mood_chart_is_the_mood_that_she_had(persona):
    end = timezone.now()
    for hours, valence in [(30, -0.9), (12, 0.8), (11.99, 0.6)]:
        change = MoodChange.objects.create(persona=persona, valence=valence, arousal=0.5)
        MoodChange.objects.filter(pk=change.pk).update(created_at=end - timedelta(hours=hours))
    points = [felt.valence for _, felt in moods.history(persona, end - timedelta(days=1), end)]
    assert points[0] == pytest.approx(-0.9 / 8)  # three half-lives on
    assert max(points) == pytest.approx(0.6, abs=0.03)
    assert points[-1] == moods.mood_of(persona, end).valence


def test_usage_is_charted_by_day_task_and_channel(console, persona):
    assert charts_of(console.get(f"{HER}usage/")) == []
    for days, task, channel, tokens in [
        (0, "reply", "qq:a", 100),
        (0, "summary", "qq:a", 30),
        (2, "reply", "qq:b", 7),
        (9, "reply", "", 1),
    ]:
        call = ModelCall.objects.create(
            persona=persona, task=task, channel=channel, prompt_tokens=tokens, completion_tokens=0, cost=tokens / 100
        )
        ModelCall.objects.filter(pk=call.pk).update(created_at=timezone.now() - timedelta(days=days))
    by_day, by_task, by_channel = charts_of(console.get(f"{HER}usage/"))
    assert [each["data"] for each in by_day["datasets"]] == [[0, 0, 0, 0, 7, 0, 100], [0, 0, 0, 0, 0, 0, 30]]
    assert (by_task["labels"], by_task["datasets"][0]["data"]) == (["Replies", "Summaries"], [107, 30])
    assert (by_channel["labels"], by_channel["datasets"][0]["data"]) == (["qq:a", "qq:b"], [130, 7])
    assert charts_of(console.get(f"{HER}usage/?measure=money&days=30"))[2]["datasets"][0]["data"] == [1.3, 0.07, 0.01]


def test_paging_a_channel_misses_nothing_across_imported_and_live_messages(group, persona):
    live = [group.post(f"live {number}").pk for number in range(4)]
    moment = datetime(2020, 1, 1, tzinfo=UTC)
    add_history(
        persona, group.key, "group", [Past(f"p{n}", "ann", moment + timedelta(days=n // 2), "old") for n in range(5)]
    )
    messages = group.channel.messages.in_bulk()
    order = [*sorted(set(messages) - set(live)), *live]

    backwards, forwards = transcripts.before(group.channel, None, 3), order[:1]
    while earlier := transcripts.before(group.channel, messages[backwards[0]], 3):
        backwards[:0] = earlier
    while later := transcripts.after(messages[forwards[-1]], 3):
        forwards += later
    assert backwards == forwards == order


def test_what_invented_speakers_say_is_never_open_by_default(persona, endpoint, configure):
    configure(group_privacy="open")
    chats = [Chat(persona, key, "group") for key in ("console:group:operator", "qq:real")]
    assert [chat.post("hello").channel.privacy for chat in chats] == ["members", "open"]


def test_a_reply_that_came_while_the_page_was_closed_is_delivered_once_it_is_shown(console, persona, endpoint, model):
    chat = Chat(persona, "console:operator", "private", "operator")
    model.will(says("Here I am."))
    chat.post("Hello?", transport="socket")
    chat.work()
    reply = chat.channel.messages.get(sender=None).delivery
    assert reply.state == "waiting"
    said = words_of(console.get(f"{HER}chat/"))
    reply.refresh_from_db()
    assert ("Here I am." in said, "Waiting to be sent" in said, reply.state) == (True, False, "delivered")
