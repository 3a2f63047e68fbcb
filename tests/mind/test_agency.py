import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from athena.llm import routing
from athena.llm.models import Endpoint, ModelCall
from athena.mind.life import timers, times
from athena.mind.models import Stimulus, Turn
from athena.safety.models import Confirmation
from athena.upkeep import configuration, status
from channels_app import chats
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.models import Timer
from tests.memory.test_forgetting import places_that_hold
from tests.mind.test_recovery import in_thread
from tests.support.chat import Chat
from tests.support.installation import eventually
from tests.support.scripted_model import calls, refuses, says


def test_a_reminder_is_on_the_chats_clock_and_fires_once(clock, private, decides, model):
    private.say("Hi")
    chats.change_settings(private.channel, time_zone="Asia/Shanghai")
    decides(private, "remind me at 23:50", action="schedule", at="23:50", in_minutes=0, repeat="", note="Ann's pills")
    clock.jump_to(datetime(2030, 3, 4, 15, 49, 59, tzinfo=UTC))
    assert private.deliver() == []
    clock.jump(seconds=1)
    assert (private.deliver(), 'Your note: "Ann\'s pills"' in model.text_of()) == (["Hello."], True)
    clock.jump(days=2)
    assert private.deliver() == []


def test_a_schedule_keeps_its_hour_when_the_clocks_change():
    friday = datetime(2030, 3, 29, 8, tzinfo=ZoneInfo("Europe/Oslo"))
    monday = times.next_time(times.as_cron("weekdays", friday), friday)
    assert (friday.astimezone(UTC).hour, f"{monday:%a %H}", monday.astimezone(UTC).hour) == (7, "Mon 08", 6)


def test_a_schedule_missed_for_days_fires_once_and_can_be_dropped(clock, private, decides):
    timer = decides(private, action="schedule", at="13:00", repeat="daily", note="lunch")
    clock.jump(days=5)
    assert len(private.deliver()) == 1
    clock.jump(hours=1)
    assert len(private.deliver()) == 1
    decides(private, action="drop", id=timer["id"])
    clock.jump(days=1)
    assert private.deliver() == []


@pytest.mark.parametrize(
    "decision",
    [
        {"action": "schedule", "at": "soon", "note": "x"},
        {"action": "schedule", "at": "2020-01-01 10:00", "note": "x"},
        {"action": "schedule", "at": "25:00", "note": "x"},
        {"action": "schedule", "repeat": "61 * * * *", "note": "x"},
        {"action": "schedule", "in_minutes": 5},
        {"action": "sleep", "in_minutes": 50_000},
        {"action": "reach_out", "person": "nobody", "note": "x"},
    ],
)
def test_a_bad_decision_is_explained_to_her_and_does_nothing(private, decides, persona, decision):
    assert decides(private, **decision)["internal_message"]
    assert (Timer.objects.count(), status.persona_status(persona)["state"]) == (0, "awake")


@pytest.mark.django_db(transaction=True)
def test_racing_sweeps_fire_a_timer_once(private, decides):
    decides(private, action="schedule", in_minutes=5, note="tea")
    Timer.objects.update(due_at=timezone.now())
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(in_thread, [timers.fire_due_timers] * 6))
    assert Stimulus.objects.filter(kind="timer").count() == 1


@pytest.mark.parametrize(("role", "code"), [("guest", "UNAUTHORIZED"), ("owner", "NEED_CONFIRMATION")])
def test_a_timer_keeps_the_role_of_the_turn_that_set_it(clock, private, decides, model, role, code):
    private.give_role("ann", role)
    decides(private, action="schedule", in_minutes=5, note="tidy")
    model.will(calls("file_delete", {"path": "a"}))
    clock.jump(minutes=5)
    assert model.tool_results()[0]["error_code"] == code
    assert not Confirmation.objects.exclude(requester=None).exists()


def test_plans_have_an_audience_and_can_be_forgotten(clock, private, group, decides, model, persona):
    decides(private, "I want to surprise Bob with a zeppelin", action="goal", note="Find a zeppelin")
    decides(private, "zeppelin!", action="activity", in_minutes=30, note="reading about zeppelins")
    model.will(calls("persona_introspect", {}))
    private.say("What are you up to?")
    assert [plan["kind"] for plan in model.tool_results()[0]["plans"]] == ["activity", "goal"]
    model.will(calls("persona_introspect", {}))
    group.say("Iris, what are you up to?")
    assert "zeppelin" not in model.text_of()
    clock.jump(minutes=30)
    assert ("finished what you were doing" in model.text_of(), "zeppelin" in model.text_of()) == (True, False)
    forget(persona, Target(person="qq:ann"))
    assert places_that_hold("zeppelin") == []


def test_messages_wait_while_she_sleeps_but_a_reminder_does_not(clock, private, persona, decides, model, api):
    bobs = Chat(persona, "irc:bob", "private", "bob")
    private.give_role("ann", "owner")
    decides(private, action="schedule", in_minutes=60, note="oven")
    decides(private, action="sleep", at="20:00")
    assert bobs.say("Are you up?") == []
    clock.jump(hours=1)
    assert (private.deliver(), bobs.deliver()) == (["Hello."], [])
    assert api.post("/api/v1/personas/iris/wake/").json()["state"] == "awake"
    clock.tick()
    assert (bobs.deliver(), "has waited 60 minutes" in str(model.requests)) == (["Hello."], True)


def test_mute_cancels_queued_contact_and_she_still_answers(clock, private, decides, api):
    for minutes in (1, 10):
        decides(private, action="schedule", in_minutes=minutes, note="check in")
    clock.jump(minutes=1)
    api.post("/api/v1/personas/iris/mute/")
    api.post("/api/v1/stimuli/", {"persona": "iris", "kind": "system", "text": "Say hello", "channel": "qq:ann"})
    clock.jump(minutes=10)
    assert (private.deliver(), private.say("Still there?")) == ([], ["Hello."])
    api.post("/api/v1/personas/iris/resume/")
    api.post("/api/v1/stimuli/", {"persona": "iris", "kind": "timer", "text": "Say hello", "channel": "qq:ann"})
    clock.tick()
    assert private.deliver() == ["Hello."]


def test_a_disabled_persona_stores_messages_and_calls_nothing(clock, private, model, api):
    api.post("/api/v1/personas/iris/disable/")
    assert private.post("Hello?").attention.reasons[-1] == "but she is disabled"
    clock.jump(days=1)
    assert model.requests == []
    api.post("/api/v1/personas/iris/enable/")
    assert (private.say("And now?"), "Hello?" in model.text_of()) == (["Hello."], True)


def test_she_can_consolidate_now_or_put_it_off(clock, private, decides, model, configure):
    model.default = says("{}")
    decides(private, action="defer", in_minutes=600)
    configure(quiet_seconds=60)
    clock.jump(hours=9)
    assert not ModelCall.objects.filter(task="consolidation").exists()
    decides(private, action="consolidate")
    clock.tick()
    assert ModelCall.objects.filter(task="consolidation").count() == 1


def test_twelve_idle_days_cost_nothing_once_the_talk_is_consolidated(clock, private, model):
    private.say("Bye")
    model.default = says("{}")
    clock.jump(hours=1)
    assert len(model.requests) == 2
    for _ in range(12):
        clock.jump(days=1)
    assert len(model.requests) == 2


def test_calls_stop_when_the_key_is_revoked_and_go_on_with_a_new_one(clock, private, decides, model, endpoint, persona):
    decides(private, action="schedule", repeat="0 * * * *", note="hourly")
    model.default = refuses(401, "revoked")
    for _ in range(24):
        clock.jump(hours=1)
    assert (len(model.requests), "refused its API key" in status.persona_status(persona)["last_failure"]) == (3, True)
    model.default = says("Back.")
    routing.save_endpoint(endpoint, api_key="a-new-key")
    clock.jump(hours=1)
    assert private.deliver() == ["Back."]


def test_the_budget_in_money_holds_overall_and_starts_afresh(clock, private, model, persona):
    private.give_role("ann", "owner")
    Endpoint.objects.update(input_price=1000, cached_price=100, output_price=2000)
    configuration.configure(None, {"daily_cost_budget": 5.0, "quiet_seconds": 10**8})
    model.default = says(
        "Hello.", usage={"prompt_tokens": 2000, "completion_tokens": 50, "prompt_cache_hit_tokens": 1000}
    )
    replies = [len(private.say("Hi")) for _ in range(5)]
    shown = status.persona_status(persona)
    assert (replies, shown["cost_today"]) == ([1, 1, 1, 0, 0], 3.6)
    assert "The overall daily_cost_budget is 5.0" in shown["last_failure"]
    assert model.requests[-1]["max_tokens"] < model.requests[0]["max_tokens"]
    clock.jump(hours=12)
    assert private.say("Hi") == ["Hello."]


@pytest.mark.django_db(transaction=True)
def test_the_budget_holds_across_workers(persona, endpoint, model, configure):
    configure(daily_token_budget=12_000)
    model.default = says("Hello.", gate=(gate := threading.Event()))
    chats_ = [Chat(persona, f"qq:{number}", "private", str(number)) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for chat in chats_:
            pool.submit(in_thread, lambda chat=chat: chat.say("Hi"))
        eventually(lambda: Turn.objects.filter(state="failed").count() + len(model.requests) == 8)
        reserved = sum(call.prompt_tokens + call.completion_tokens for call in ModelCall.objects.all())
        gate.set()
    assert 0 < len(model.requests) < 8
    assert reserved <= 12_000


def test_a_time_in_minutes_is_elapsed_time_across_a_change_of_the_clocks():
    before = datetime(2030, 3, 31, 1, 30, tzinfo=ZoneInfo("Europe/Oslo"))
    after = times.read_time(before, at=None, in_minutes=60)
    assert after.astimezone(UTC) - before.astimezone(UTC) == timedelta(hours=1)


def test_a_message_that_a_timer_showed_her_in_her_sleep_is_not_put_to_her_again(clock, private, decides, model):
    decides(private, action="schedule", in_minutes=60, note="oven")
    decides(private, action="sleep", in_minutes=120)
    private.post("What is 2+2?")
    model.default = lambda request: says("{}" if "tools" not in request else "Four.")
    clock.jump(hours=1)
    clock.jump(hours=2)
    assert private.deliver() == ["Four."]
