"""A chat's own settings, and inheriting key by key."""

from datetime import UTC, datetime

import pytest

from athena.llm import routing
from athena.llm.models import Endpoint
from athena.upkeep import configuration
from athena.upkeep.backups import restrictions
from channels_app import chat_options, chats
from personas import quiet_hours
from personas.config import options_for
from tests.console.conftest import HER, signed_in, words_of
from tests.support.scripted_model import says
from tests.tools.conftest import offered


@pytest.fixture
def patch(api, group):
    group.post("hello")
    return lambda **changes: api.patch(f"/api/v1/channels/{group.channel.pk}/", changes)


def test_a_group_has_its_own_note_model_tools_and_length(group, private, patch, model, api):
    routing.save_endpoint(Endpoint(name="cheap", base_url=model.url, model="small"), api_key="key")
    own = {"chat_note": "No spoilers.", "tools_off": ["file_read"], "reply_length": 30, "max_bubbles": 1}
    assert patch(endpoint="cheap", options=own).json()["options"] == own
    model.default = says("One.\n\nTwo.")
    assert (len(group.say("Iris?", mentions_persona=True)), len(private.say("hi"))) == (1, 2)
    here, there = (str(each["messages"]) for each in model.requests)
    assert [each["model"] for each in model.requests] == ["small", "scripted"]
    assert ["No spoilers." in here, "30 characters" in here, "spoilers" in there] == [True, True, False]
    assert set(offered(model, 1)) - set(offered(model, 0)) == {"file_read", "person_link"}
    assert api.delete("/api/v1/endpoints/cheap/").status_code == 409


def test_each_key_inherits_by_itself_and_says_from_where(group, patch, configure):
    configuration.configure(None, {"reply_length": 50})
    configure(max_bubbles=2, typing_speed=3)
    sources = patch(options={"max_bubbles": 7}).json()["sources"]
    keys = ("max_bubbles", "typing_speed", "reply_length", "chat_note")
    assert [sources[key] for key in keys] == ["channel", "persona", "installation", "default"]
    assert patch(options={"chat_note": "Hi"}).json()["options"] == {"max_bubbles": 7, "chat_note": "Hi"}
    patch(options={"max_bubbles": None})
    assert chat_options.options_in(group.persona.pk, group.channel).max_bubbles == 2


@pytest.mark.parametrize(
    "wrong", [{"shell_enabled": True}, {"quiet_hours": "late"}, {"tools_off": ["send_message"]}, {"nope": 1}]
)
def test_a_bad_setting_is_refused_by_name_and_changes_nothing(group, patch, wrong):
    response = patch(dial="chatty", options=wrong)
    assert (response.status_code, next(iter(wrong)) in response.text) == (400, True)
    assert (group.channel.dial, group.channel.options) == ("sociable", {})


def test_the_console_shows_the_source_and_goes_back_to_inheriting(group, patch, configure):
    console, page = signed_in(), f"{HER}channels/{group.channel.pk}/"
    configure(max_bubbles=2)
    assert "cut into. From her own settings" in words_of(console.get(page))
    written = {"dial": "sociable", "privacy": "members", "max_bubbles": "5", "tools_off": ["web_fetch"]}
    console.post(page, written)
    assert group.channel.options == {"max_bubbles": 5, "tools_off": ["web_fetch"]}
    assert "cut into. Set here · Inherit again" in words_of(console.get(page))
    console.post(page, {"inherit": "max_bubbles"})
    assert group.channel.options == {"tools_off": ["web_fetch"]}
    console.post(f"{HER}behaviour/", {"inherit": "max_bubbles"})
    assert "cut into. Athena's default" in words_of(console.get(page))


def test_prompt_sections_inherit_one_by_one(persona, configure):
    configuration.configure(None, {"prompt_sections": {"mood": "All.", "clock": "Tick."}})
    configure(prompt_sections={"identity": "Hers.", "clock": ""})
    configuration.configure(None, {"prompt_sections": {"mood": "Changed.", "clock": "Tick."}})
    assert options_for(persona.pk).prompt_sections == {"mood": "Changed.", "identity": "Hers."}


def test_quiet_hours_may_cross_midnight():
    def ends(written, hour):
        end = quiet_hours.end_of(written, datetime(2030, 3, 4, hour, tzinfo=UTC))
        return end and (end.day, end.hour)

    assert [ends("23:00-07:00", hour) for hour in (22, 23, 3, 7)] == [None, (5, 7), (4, 7), None]
    assert [ends("9:00~17:00", 12), ends("22:00-24:00", 23), ends("none", 3)] == [(4, 17), (5, 0), None]


def test_a_restore_does_not_undo_quiet_or_switch_tools_back_on(group, patch):
    patch(options={"tools_off": ["web_fetch"]})
    group.say("/quiet", sender_rank="admin", mentions_persona=True)
    later = restrictions.gather()
    chats.change_settings(group.channel, quiet_until=None, options={})
    restrictions.narrow(later, is_later=True)
    assert (group.channel.quiet_until.year, group.channel.options) == (9000, {"tools_off": ["web_fetch"]})


def test_in_quiet_hours_she_answers_only_when_addressed(group, patch, clock):
    def follows_up():
        group.say("Iris, what do you grow?")
        return group.post("why do you grow those?").attention

    assert follows_up().wake
    group.work()
    group.deliver()
    patch(options={"quiet_hours": "11:00-13:00"})
    assert (follows_up().wake, follows_up().reasons[-1]) == (False, "these are her quiet hours")
    assert group.say("Iris, goodnight") == ["Hello."]
