"""Dated notes, and the limits on writing first."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from athena.mind.life import times
from athena.mind.models import Turn
from channels_app import chats
from memory.models import Timer
from personas.models import Presence
from tests.support.scripted_model import calls, says


@pytest.fixture
def notes(private, think_back, clock, configure, model):
    configure(daily_life=True, quiet_seconds=10**8)
    Presence.objects.create(persona=private.persona, morning_of="2040-01-01", evening_of="2040-01-01")
    model.default = says("How did it go?")

    def notes(*wishes, chat=private):
        chat.say("Iris, my exam is on Thursday")
        think_back(
            chat, follow_ups=[{"note": "ask about the exam", "sources": [1], "person": "P1"} | it for it in wishes]
        )

    return notes


def written_at(chat, clock, *moments):
    return [clock.jump_to(datetime(2030, 3, *each, tzinfo=UTC)) or len(chat.deliver()) for each in moments]


def test_a_follow_up_wakes_her_once_with_what_has_happened_since(notes, private, model, clock):
    notes({"on": "2030-03-07"}, {"on": "2030-03-07"}, {"on": "2029-01-01"})
    private.say("it was moved to the morning")
    assert written_at(private, clock, (7, 18), (7, 18, 30), (8, 19)) == [0, 1, 0]
    assert 'On Mon 2030-03-04 you noted this for today: "ask about the exam"' in model.text_of()
    assert "moved to the morning" in model.text_of()


def test_not_at_night_by_that_chats_clock(notes, private, clock):
    notes({"on": "2030-03-05", "at": "18:00"})
    chats.change_settings(private.channel, time_zone="Asia/Shanghai")
    assert written_at(private, clock, (5, 18), (5, 23, 59), (6, 0)) == [0, 0, 1]


def test_not_again_and_again_into_silence(notes, private, model, clock):
    notes(*({"on": f"2030-03-0{day}"} for day in (5, 6, 7, 9)))
    assert written_at(private, clock, (5, 19), (6, 19), (7, 19)) == [1, 1, 0]
    assert "(times in a row: 1)" in model.text_of()
    assert Turn.objects.first().error == "They have not answered her last approach."
    private.say("sorry, I was away")
    assert written_at(private, clock, (9, 19)) == [1]


def test_she_cannot_get_round_that_with_a_reminder_of_her_own(notes, private, model, clock):
    notes({"on": "2030-03-05"})
    model.will(calls("persona_decide", {"action": "schedule", "note": "ask again", "at": "03:00", "repeat": "daily"}))
    assert written_at(private, clock, (5, 19), (6, 3), (6, 12), (7, 12)) == [1, 0, 0, 0]


def test_not_to_someone_who_said_stop_even_in_a_group(notes, group, private, clock):
    notes({"on": "2030-03-05"}, chat=group)
    private.say("stop messaging me")
    assert written_at(group, clock, (5, 19)) == [0]


def test_a_birthday_on_a_day_that_most_years_lack_recurs(notes):
    notes({"on": "1996-02-29", "yearly": True})
    timer = Timer.objects.get()
    assert f"{timer.due_at:%Y-%m-%d}" == "2031-02-28"
    assert f"{times.next_time(timer.repeat, timer.due_at):%Y-%m-%d}" == "2032-02-29"
    assert times.next_time("0 9 31 * *", datetime(2030, 4, 1, tzinfo=UTC)).day == 30


def test_she_is_told_the_real_time_of_a_reminder_in_the_hour_that_the_clocks_skip():
    eve = datetime(2030, 3, 30, 22, tzinfo=ZoneInfo("Europe/Oslo"))
    assert f"{times.read_time(eve, at='02:30', in_minutes=None):%H:%M}" == "03:30"


def test_a_groups_follow_up_waits_while_its_person_grieves_in_private(notes, group, private, model, clock):
    notes({"on": "2030-03-05", "at": "12:00"}, chat=group)
    clock.jump_to(datetime(2030, 3, 5, 11, tzinfo=UTC))
    model.will(calls("send_message", {"text": "Oh no.", "valence": -0.6}))
    private.say("my dad died")
    assert written_at(group, clock, (5, 12), (5, 19), (5, 20, 1)) == [0, 0, 1]


def test_she_knows_her_own_clock_in_a_chat_of_another_zone(private, model, clock):
    private.post("hello")
    chats.change_settings(private.channel, time_zone="Asia/Shanghai")
    clock.jump_to(datetime(2030, 3, 5, 13, 42, tzinfo=UTC))
    private.say("what time is it where you are?")
    assert "21:42 (Asia/Shanghai)" in model.text_of()
    assert "by which your day runs: Tue 2030-03-05 13:42" in model.text_of()


def test_two_things_for_one_person_on_one_day_are_both_kept_and_wake_her_once(notes, private, model, clock):
    notes({"on": "2030-03-07"}, {"on": "2030-03-07", "note": "give her the title of the book"})
    assert written_at(private, clock, (7, 18, 30), (8, 19)) == [1, 0]
    assert all(each in model.text_of() for each in ("ask about the exam", "the title of the book"))


def test_someone_leaving_a_group_is_no_answer_to_her(notes, group, clock):
    notes({"on": "2030-03-05"}, {"on": "2030-03-06"}, {"on": "2030-03-07"}, chat=group)
    assert written_at(group, clock, (5, 19), (6, 19)) == [1, 1]
    group.post("", by="bo", act="leave")
    assert written_at(group, clock, (7, 19)) == [0]
