"""Her morning, her evening, her sleep and her reading."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from athena.llm.models import Endpoint, ModelCall
from athena.mind.life import almanac
from athena.mind.life.plan_text import read_plan
from athena.mind.models import Turn
from athena.tools.services import catalogue
from memory.models import DiaryEntry, Doing, Interest, Note, Timer
from personas.presence import presence_of
from tests.console.conftest import HER, signed_in, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import calls, says
from tests.support.serving import serving

PLAN = "12:00-14:00 repotting the ferns\n15:00-16:00 [busy] the dentist\n23:30-08:30 [sleep]"


@pytest.fixture
def plans(private, model, clock, configure):
    """Ann says hello at noon on a Monday, and a quarter of an hour later she plans her day."""
    configure(daily_life=True, quiet_seconds=10**8)

    def plans(plan=PLAN):
        private.say("hello")
        model.will(says(plan))
        clock.jump(minutes=15)

    return plans


def at(day, hour, minute=0):
    return datetime(2030, 3, day, hour, minute, tzinfo=UTC)


def test_reading_a_plan():
    written = "Here is my day:\n- **08:00–09:00** 买菜\n13:00~15:00：[BUSY] work\n19:00 [to qq:ann] say hi\n"
    written += "23:00-07:00 `[sleep]`\n01:00-23:00 [sleep] too long\n25:00 never"
    assert [(f"{it.start:%d %H}-{it.end:%d %H}", it.state, it.to, it.text) for it in read_plan(written, at(4, 14))] == [
        ("04 13-04 15", "busy", "", "work"),
        ("04 19-04 20", "free", "qq:ann", "say hi"),
        ("04 23-05 07", "sleep", "", ""),
        ("05 08-05 09", "free", "", "买菜"),
    ]


def test_she_knows_the_holidays_of_china_and_of_home():
    def names(day, zone, language):
        return " ".join(
            name for _, name in almanac.holidays_ahead(datetime(2027, *day, tzinfo=ZoneInfo(zone)), language)
        )

    assert "中秋节" in names((9, 14), "Asia/Shanghai", "zh")
    assert "Constitution Day (NO)" in names((5, 17), "Europe/Oslo", "en")
    assert "Chinese New Year" in names((2, 6), "UTC", "en")


@pytest.mark.parametrize("has_tools", [True, False])
def test_she_plans_in_one_call_and_her_day_is_the_same_in_every_chat(plans, private, group, model, clock, has_tools):
    Endpoint.objects.update(has_tools=has_tools)
    plans()
    assert (len(model.requests), "tools" in model.requests[-1]) == (2, False)
    assert '"Ann" (id "qq:ann"): closeness' in model.text_of()
    clock.jump_to(at(4, 15, 10))
    for chat in (private, group):
        chat.say("Iris, what are you up to?")
        assert '12:00-14:00 done: "repotting the ferns"' in model.text_of()
        assert '15:00-16:00 now, and you are busy, so be brief: "the dentist"' in model.text_of()
    assert len(model.requests) == 4


def test_her_plan_names_nobody_from_a_private_chat(plans, group, model):
    plans("13:00-14:00 a long talk with ann, and an annual report")
    group.say("Iris?", by="bo")
    assert "a long talk with a friend, and an annual report" in model.text_of()


def test_an_owner_changes_her_plan_and_a_guest_does_not(plans, private, group, model):
    def doings():
        return list(Doing.objects.order_by("starts_at").values_list("text", flat=True))[:3]

    plans()
    activity = calls("persona_decide", {"action": "activity", "note": "wrapping Bo's present", "at": "15:30"})
    model.will(activity)
    group.say("Iris, do that", by="cy")
    assert doings() == ["repotting the ferns", "the dentist", "asleep"]
    private.give_role("ann", "owner")
    model.will(activity)
    private.say("do that")
    assert doings() == ["repotting the ferns", "wrapping Bo's present", "the dentist"]
    Chat(group.persona, "qq:bo", "private", "bo").say("what are you doing?")
    assert "be brief: something that you keep to yourself" in model.text_of()
    assert "present" not in model.text_of()


def test_each_evening_she_writes_an_open_page_and_one_for_each_chat(plans, model, clock):
    plans()
    model.will(
        says("The ferns survived.\n[curious] fern spores"), says('{"diary": [{"text": "Ann came.", "sources": [1]}]}')
    )
    clock.jump_to(at(4, 22))
    assert "Ann" not in model.text_of(-2)
    assert '# Your day so far\n- Mon 12:00-14:00 done: "repotting the ferns"' in model.text_of(-2)
    assert [(each.text, bool(each.origins)) for each in DiaryEntry.objects.order_by("pk")] == [
        ("The ferns survived.", False),
        ("Ann came.", True),
    ]
    assert Interest.objects.filter(text="fern spores").exists()
    model.default = says("{}")
    for moment in (at(4, 23, 30), at(5, 7)):
        clock.jump_to(moment)
    assert len(model.requests) == 5  # she has thought back, and her morning waits for her to wake
    clock.jump_to(at(5, 8, 30))
    assert len(model.requests) == 6
    assert ("The ferns survived." in model.text_of(), "Ann came." in model.text_of()) == (True, False)
    page = words_of(signed_in().get(f"{HER}?day=2030-03-04"))
    for words in ("12:00 repotting the ferns", "12:15 Her morning", "The ferns survived.", "fern spores", "calls: 5"):
        assert words in page


def test_an_owner_or_a_second_call_rouses_her_for_that_chat(plans, private, group, model, clock):
    plans()
    clock.jump_to(at(5, 1))
    assert presence_of(private.persona.pk).is_asleep
    assert private.say("hello?") == []
    assert group.say("Iris?", by="bo") == []
    assert private.say("anyone there?") == ["Hello."]
    assert "were roused" in model.text_of()
    assert (private.say("sorry"), group.deliver()) == (["Hello."], [])
    group.give_role("cy", "owner")
    assert group.say("Iris?", by="cy") == ["Hello."]
    clock.jump(minutes=16)
    assert private.say("one more thing") == []


def test_the_switch_ends_her_days(plans, model, clock, configure):
    plans()
    configure(daily_life=False)
    for hours in (11, 1, 12):
        clock.jump(hours=hours)
        assert not presence_of(Doing.objects.first().persona_id).is_asleep
    assert len(model.requests) == 2


def test_she_reads_up_and_keeps_a_note_with_its_source_within_an_idle_days_calls(plans, private, model, clock):
    hits = {"results": [{"title": "Spores", "url": "https://ferns.example/spores", "content": "They fly."}]}
    with serving(lambda request: (200, {}, hits)) as engine:
        catalogue.save("search", provider="searxng", base_url=engine.url, is_enabled=True)
        plans("03:00-04:00 [read] fern spores\n05:00-06:00 [read] moss\n06:10 [to qq:ann] hello")
        assert "[read]" in model.text_of()
        clock.jump_to(at(4, 23))
        model.script.clear()
        model.will(
            *(calls("web_search", {"query": "fern spores"}) for _ in range(3)), says("Fern spores travel by catapult.")
        )
        for hour in (3, 5, 7, 9, 22):
            clock.jump_to(at(5, hour))
    assert Note.objects.get().text == "fern spores: Fern spores travel by catapult. https://ferns.example/spores"
    assert ModelCall.objects.filter(created_at__gte=at(5, 0), task="reply").count() == 6
    assert not Turn.objects.exclude(state="done").exists()
    clock.traveller.shift(timedelta(minutes=1))
    private.say("how do fern spores travel?")
    assert "by catapult" in model.text_of()


def test_her_plan_gives_away_no_part_of_a_private_name_and_tells_one_contact_of_no_other(plans, private):
    Chat(private.persona, "qq:77", "private", "77").say("hi", name="Zebulon Green 🌱")
    plans("13:00-14:00 green tea with Zebulon\n19:00 [to qq:ann] tell Ann that Zebulon has gone quiet")
    assert Doing.objects.get().text == "green tea with a friend"
    assert Timer.objects.get().text == "tell Ann that a friend has gone quiet"


def test_she_goes_back_to_what_she_was_doing_after_a_break(plans):
    plans("13:00-18:00 [busy] at work\n15:00-15:30 tea")
    assert [(f"{it.starts_at:%H:%M}-{it.ends_at:%H:%M}", it.state) for it in Doing.objects.order_by("starts_at")] == [
        ("13:00-15:00", "busy"),
        ("15:00-15:30", "free"),
        ("15:30-18:00", "busy"),
    ]
