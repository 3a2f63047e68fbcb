import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.llm.models import Endpoint
from memory.consolidation import schedule, service
from memory.consolidation.schedule import Progress
from memory.models import ChannelSummary, Cursor, DeepMemory, Fact, Memory
from personas.errors import AthenaError
from personas.options import Options
from tests.conftest import FILES
from tests.memory.conftest import chatter, go_quiet, keeps, scroll_away, tend_all
from tests.support.chat import Chat
from tests.support.scripted_model import refuses, says

DEEP = {"sources": [1], "happened": "Ann trusted me", "felt": "startled", "understanding": "She meant it"}


def is_summary(request):
    return "running summary" in request["messages"][0]["content"]


def test_every_layer_is_kept_with_its_sources_and_reaches_the_prompt(group, model, think_back, api):
    group.post("I moved to Porto, and Bob is my brother. Please no puns.", id="said")
    group.post("It's true", by="bob")
    think_back(
        group,
        episodes=[{"sources": [1], "summary": "P1 Ann told us of her move to Porto", "emotions": ["glad"]}],
        facts=[{"sources": [1], "subject": "P1", "relation": "lives in", "value": "Porto"}],
        relationships=[{"sources": [1], "person": "P1", "feeling": "fond", "closeness": 4, "note": "P1 Ann is brave"}],
        ties=[{"sources": [1], "people": ["P1 Ann", "Bob"], "description": "siblings"}],  # as small models write them
        deep=[DEEP],
        habits=[{"sources": [1], "person": "P1", "text": "No puns"}],
    )
    assert FILES["soul.md"].strip() in model.text_of()
    listed = [each for each in api.get("/api/v1/memories/?persona=iris").json()["results"] if not each["is_authored"]]
    assert {each["kind"] for each in listed} == {"episode", "fact", "relationship", "tie", "deep", "habit"}
    assert all(each["sources"] == [{"id": "said", "channel": "qq:garden"}] for each in listed)
    assert [each["layer"]["felt"] for each in listed if each["kind"] == "deep"] == ["startled"]
    group.say("Iris, have you been to Porto?")
    shown = ['"Ann told us of her', "Ann lives in Porto", 'closeness 4/10, you feel "fond"', "Ann & Bob: siblings"]
    assert [
        text for text in [*shown, "then: startled", "Ann: No puns", '"Ann is brave'] if text not in model.text_of()
    ] == []


def test_a_new_fact_supersedes_the_old_and_keeps_its_history(group, think_back, model):
    for year, city in ((2020, "Oslo"), (2024, "Porto"), (2024, "porto"), (2015, "Riga")):
        group.post(f"About {city}")
        fact = {"sources": [1], "subject": "P1", "relation": "lives in", "value": city, "true_from": f"{year}-01-01"}
        think_back(group, facts=[fact, fact | {"relation": "likes", "one_of_many": True}])
    homes = {fact.value: (fact.until, fact.sources.count()) for fact in Fact.objects.filter(relation="lives in")}
    assert homes == {"Oslo": ("2024-01-01", 1), "porto": ("", 2), "Riga": ("2020-01-01", 1)}
    assert [fact.until for fact in Fact.objects.filter(relation="likes")] == [""] * 3
    group.say("Iris, am I in Oslo?")
    assert 'fact, true only until 2024-01-01: "Ann lives in Oslo"' in model.text_of()
    assert "lives in porto" in model.text_of()


def test_recall_follows_one_hop_and_no_more(group, think_back, model):
    group.post("some family talk")
    chain = [("P1", "sister", "Bea"), ("Bea", "works at", "Kiln Ltd"), ("Kiln Ltd", "makes", "tiles")]
    think_back(group, facts=[{"sources": [1], "subject": a, "relation": b, "value": c} for a, b, c in chain])
    group.say("Iris, my sister?")
    assert ("Kiln Ltd" in model.text_of(), "tiles" in model.text_of()) == (True, False)


@pytest.mark.parametrize(
    "bad",
    [
        says("I had a lovely day."),
        keeps(deep=[DEEP], episodes=[{"sources": [99], "summary": "invented"}]),
        keeps(deep=[DEEP], episodes=[{"summary": "unsourced"}]),
        keeps(deep=[DEEP], relationships=[{"sources": [1], "person": "P1", "closeness": 11}]),
        keeps(deep=[DEEP], let_go=["M1"]),
        keeps(deep=[DEEP], memories=["misspelt layer"]),
    ],
)
def test_a_bad_answer_stores_nothing_moves_nothing_and_can_be_mended(group, model, bad):
    group.post("Hello")
    model.will(bad, bad)
    with pytest.raises(AthenaError):
        service.consolidate_now(group.channel.pk)
    assert (DeepMemory.objects.count(), Cursor.objects.get().consolidated) == (0, 0)
    assert "Nothing was stored" in model.text_of()
    model.will(bad, keeps(deep=[DEEP]))
    service.consolidate_now(group.channel.pk)
    assert (DeepMemory.objects.count(), Cursor.objects.get().consolidated) == (1, 1)


def test_a_full_store_is_told_to_her_and_she_merges(group, private, model, configure, think_back):
    configure(deep_capacity=2)
    group.post("one", id="one")
    think_back(group, deep=[DEEP, DEEP])
    group.post("two", id="two")
    held = [f"M{each.pk}" for each in DeepMemory.objects.all()]
    model.will(keeps(deep=[DEEP]))
    think_back(group, deep=[DEEP | {"replaces": held, "understanding": "It was the start"}])
    assert "deep: 2 of 2. FULL" in model.text_of(-2)
    assert "`deep` is full" in model.text_of()
    merged = DeepMemory.objects.get()
    assert (merged.understanding, {each.external_id for each in merged.sources.all()}) == (
        "It was the start",
        {"one", "two"},
    )
    private.post("The cap is for each audience")
    think_back(private, deep=[DEEP, DEEP])


def test_she_can_page_through_what_she_holds(group, model, think_back):
    group.post("one")
    think_back(
        group, episodes=[{"sources": [1], "summary": f"Episode {number} " + "long " * 250} for number in range(12)]
    )
    oldest = Memory.objects.filter(kind="episode").earliest("pk")
    group.post("two")
    model.will(keeps(next="read", page=2))
    think_back(group, let_go=[f"M{oldest.pk}"])
    assert ("Episode 0 " in model.text_of(-2), "Episode 0 " in model.text_of()) == (False, True)
    assert Memory.objects.filter(kind="episode").count() == 11


def test_she_can_defer(group, model):
    group.post("one")
    go_quiet()
    model.will(keeps(next="defer"))
    tend_all()
    assert (len(model.requests), Cursor.objects.get().consolidated) == (1, 0)


def test_the_fidelity_pass_advises_and_she_may_ignore_it(group, model, configure, think_back):
    configure(fidelity_pass=True)
    group.post("My exam is on Friday")
    model.will(keeps(deep=[DEEP]), says("The exam is missing."))
    think_back(group, deep=[DEEP])
    assert ("The exam is missing." in model.text_of(), len(model.requests), DeepMemory.objects.count()) == (True, 3, 1)


def test_a_quiet_channel_is_consolidated_once_however_often_it_is_looked_at(group, model):
    group.post("one")
    tend_all()
    assert model.requests == []
    go_quiet()
    model.default = keeps(deep=[DEEP])
    for _ in range(10):
        tend_all()
        service.consolidate_now(group.channel.pk)
    assert (len(model.requests), DeepMemory.objects.count()) == (1, 1)


def test_the_increment_is_bounded_and_the_rest_is_not_skipped(group, model):
    Endpoint.objects.update(context_window=3000)
    model.window, model.default = 3000, keeps()
    chatter(group, 130)
    while service.consolidate_now(group.channel.pk):
        pass
    read = [int(number) for at in range(len(model.requests)) for number in re.findall(r"line (\d+)", model.text_of(at))]
    assert (read, len(model.requests) > 1, model.overflows) == (list(range(130)), True, 0)


def test_summaries_roll_and_every_prompt_still_holds_the_whole_soul(group, model):
    for round_number in range(3):
        chatter(group, 60)
        model.will(says(f"Summary {round_number}."))
        tend_all()
        assert round_number == 0 or f"Summary {round_number - 1}." in model.text_of()
        group.say("Iris?")
        assert all(text in model.text_of() for text in (FILES["soul.md"].strip(), f"Summary {round_number}."))
    assert ChannelSummary.objects.count() == 1


def test_she_answers_in_a_small_window_when_a_summary_fails_once(group, model):
    Endpoint.objects.update(context_window=4000)
    model.window = 4000
    chatter(group, 198)
    group.post("long " * 10_000)
    model.will(refuses(400, "no"))
    tend_all()
    assert "summary failed" in Cursor.objects.get().note
    assert group.say("Iris?") == ["Hello."]
    Cursor.objects.update(summary_after=None)
    tend_all()
    assert (ChannelSummary.objects.count(), model.overflows) == (1, 0)


def test_other_channels_are_known_in_brief_where_the_audience_allows(persona, group, private, model):
    group.post("hello")
    scroll_away(group)
    chatter(group, 5)
    model.will(says("They are planning a picnic."))
    tend_all()
    private.say("What's new?")
    assert 'the group qq:garden") summary: "They are planning a picnic."' in model.text_of()
    Chat(persona, "qq:zed", "private", "zed").say("What's new?")
    assert "picnic" not in model.text_of()


@pytest.mark.parametrize(("mode", "answer"), [("sleep", says("never valid")), ("on_write", keeps())])
def test_a_busy_group_costs_at_most_one_call_in_25_messages(group, model, configure, mode, answer):
    configure(consolidation_mode=mode)
    model.default = answer
    for _ in range(35):
        chatter(group, 10)
        Cursor.objects.update(consolidation_after=None)
        tend_all()
    assert {is_summary(request) for request in model.requests} == {True, False}
    assert len(model.requests) <= 350 / 25


@given(st.integers(1, 500), st.booleans(), st.sampled_from(["sleep", "on_write"]))
def test_an_idle_channel_stops_costing_even_if_every_pass_fails(position, is_private, mode):
    start, options = datetime(2024, 1, 1, tzinfo=UTC), Options(consolidation_mode=mode)
    calls, spent, granted_at = 0, 0, 0
    for hours in range(1, 300):
        progress = Progress(is_private, position, start, calls=calls, granted_at_position=granted_at)
        if schedule.next_pass(progress, options, now := start + timedelta(hours=hours)):
            if granted := schedule.grant(progress, options, now):
                granted_at = position
            calls, spent = calls + 1 - granted, spent + 1
    assert 1 <= spent <= position // 25 + schedule.GRANT


def test_an_operator_adds_and_corrects_through_the_same_checks(api, group, recalled):
    group.post("I keep goats", id="goats")
    fact = {"subject": "qq:ann", "relation": "keeps", "value": "sheep", "sources": ["goats"]}
    body = {"persona": "iris", "channel": "qq:garden"}
    [added] = api.post("/api/v1/memories/", body | {"changes": {"facts": [fact]}}).json()["results"]
    corrected = {"facts": [fact | {"value": "goats", "sources": [], "replaces": [added["id"]]}]}
    assert api.post("/api/v1/memories/", body | {"changes": corrected}).status_code == 201
    assert [(each["text"], each["sources"]) for each in recalled("qq:garden", "keeps", kinds=["fact"])] == [
        ("Ann | keeps | goats", ["goats"])
    ]
    assert api.post("/api/v1/memories/", body | {"changes": {"facts": [{}]}}).status_code == 400
    stores = api.get("/api/v1/memories/status/?persona=iris&channel=qq:garden").json()["stores"]
    assert [each["used"] for each in stores if each["name"] == "facts"] == [1]
