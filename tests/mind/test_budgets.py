"""Money and time under the default settings."""

import os
import subprocess
import sys
from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader

from athena.upkeep import configuration
from memory.models import Timer
from personas.config import options_for
from personas.models import StoredOption
from tests.console.conftest import HER, signed_in, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import calls, says

DEAR = says("Hello.", usage={"prompt_tokens": 10_000, "completion_tokens": 0})


@pytest.fixture
def ten_replies(persona, endpoint, model):
    configuration.configure(None, {"daily_token_budget": 100_000, "quiet_seconds": 10**8})
    model.default = DEAR


def private_with(persona, name):
    return Chat(persona, f"qq:{name}", "private", name)


def test_a_new_installation_gets_a_budget_and_one_in_use_is_asked(db, request):
    migrate = import_module("personas.migrations.0008_safe_defaults").give_a_new_installation_a_budget
    apps = MigrationLoader(None).project_state(("personas", "0008_safe_defaults")).apps
    StoredOption.objects.all().delete()
    migrate(apps, None)
    assert 'value="5000000"' in signed_in().get("/admin/start/").text

    request.getfixturevalue("persona")
    StoredOption.objects.all().delete()
    migrate(apps, None)
    console = signed_in()
    assert "There is no daily budget" in words_of(console.get(HER))
    console.post(f"{HER}budgets/?scope=all", {"daily_token_budget": "0"})
    assert "There is no daily budget" not in words_of(console.get(HER))
    assert options_for(None).daily_token_budget == 0


def test_one_guest_cannot_spend_it_for_everybody_in_any_number_of_chats(ten_replies, private, group):
    assert [len(chat.say("Iris, hi")) for chat in (private, group, private, group, private)] == [1, 1, 1, 0, 0]
    group.post("Iris, hello", by="bob")
    assert group.say("Iris, and me") == ["Hello."]  # she does not shut Bob out by writing last


def test_a_guests_timers_count_against_their_share(ten_replies, clock, private, model):
    model.will(calls("persona_decide", {"action": "schedule", "repeat": "* * * * *", "note": "again"}))
    private.say("Talk to me every minute")
    for _ in range(5):
        clock.jump(minutes=1)
    assert len(private.deliver()) == 2


def test_one_chat_cannot_spend_it_for_everybody(ten_replies, group, private):
    assert [len(group.say("Iris, hi", by=f"p{number}")) for number in range(7)] == [1] * 6 + [0]
    assert private.say("Hi") == ["Hello."]


def test_the_operator_hears_at_80_and_100_percent_and_the_owner_still_reaches_her(ten_replies, persona, group, caplog):
    console, notices = signed_in(), []
    for number in range(9):
        private_with(persona, f"p{number}").say("Hi")
        shown = words_of(console.get(HER))
        notices.append(next((each for each in ("It is nearly spent", "It is spent") if each in shown), ""))
    assert notices == [""] * 7 + ["It is nearly spent", "It is spent"]
    assert (group.say("Iris, hi", by="late"), group.say("Iris, hi", by="later")) == ([], [])
    group.give_role("ann", "owner")
    assert group.say("Iris, it is me") == ["Hello."]
    logged = [each.partition(":")[0] for each in caplog.messages if each.startswith("The overall")]
    assert logged == ["The overall daily_token_budget is nearly spent", "The overall daily_token_budget is spent"]


def test_a_day_is_a_local_day_and_what_waited_is_answered_at_its_midnight(ten_replies, clock, private):
    configuration.configure(None, {"time_zone": "Asia/Shanghai"})
    clock.jump_to(datetime(2030, 3, 4, 15, 50, tzinfo=UTC))
    assert [len(private.say("Hi")) for _ in range(4)] == [1, 1, 1, 0]
    clock.jump(minutes=9)
    assert private.deliver() == []
    clock.jump(minutes=6)
    assert private.deliver() == ["Hello."]


@pytest.mark.parametrize(("machine", "zone"), [("Asia/Shanghai", "Asia/Shanghai"), ("Europe/Oslo", "Europe/Oslo")])
def test_the_zone_is_the_machines(machine, zone):
    program = "from personas.options import Options; print(Options().time_zone)"
    environment = os.environ | {"TZ": machine, "ATHENA_MACHINE_ZONE": "", "DJANGO_SETTINGS_MODULE": "athena.settings"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip() == zone


def test_the_guide_stores_a_zone_and_timers_keep_their_instants(clock, private, model):
    model.will(calls("persona_decide", {"action": "schedule", "at": "13:00", "repeat": "daily", "note": "lunch"}))
    private.say("Remind me")
    console = signed_in()
    assert "is not a time zone" in words_of(console.post("/admin/start/", {"time_zone": "Mars/Olympus"}))
    console.post("/admin/start/", {"time_zone": "Asia/Shanghai"})
    clock.jump(hours=1)
    assert (private.deliver(), "21:00 (Asia/Shanghai)" in str(model.requests)) == (["Hello."], True)
    assert Timer.objects.get().due_at == datetime(2030, 3, 5, 13, tzinfo=UTC)
