from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from channels_app.models import Channel, Message
from memory import store
from memory.models import Fact
from memory.search import vectors
from tests.memory.test_unasked_recall import fact_about_ann, moved
from tests.support.chat import Chat


@pytest.fixture
def dig(use, private):
    return lambda asked_in=private, **arguments: use("memory_search", arguments, asked_in)


def texts(found, part="results"):
    return [each["text"] for each in found[part]]


def test_what_was_said_in_a_chat_today_is_listed_in_order_without_commands(dig, group, private):
    group.post("old news", time=timezone.now() - timedelta(days=2))
    Channel.objects.filter(pk=group.channel.pk).update(name="Garden Club")
    for text in ("first", "/status", "second", "third"):
        group.post(text, by="bob", mentions_persona=text == "/status")
    private.post("not in the group")
    assert Message.objects.filter(act="command", text="/status").exists()
    assert texts(dig(chat="garden club", since="today")) == ["first", "second", "third"]
    found = dig(chat="qq:garden", limit=2)
    assert (texts(found), found["earlier_not_shown"]) == (["second", "third"], 2)


@pytest.mark.parametrize("query", ["", "plums"])
@pytest.mark.parametrize(
    ("times", "days"),
    [
        ({"since": "2024-03-02", "until": "2024-03-03"}, "23"),
        ({"until": "2024-03-02 09:00"}, "12"),
        ({"since": "2024-03-03T09:01", "until": "2024-03-31"}, "4"),
        ({"since": "2024-03-03T10:00:00+02:00", "until": "2024-03-03"}, "3"),
    ],
)
def test_a_time_range_takes_in_both_its_ends(dig, group, query, times, days):
    for day in range(1, 5):
        group.post(f"plums {day}", time=datetime(2024, 3, day, 9, 0, 30, tzinfo=UTC))
    assert sorted(texts(dig(query=query, **times))) == [f"plums {day}" for day in days]


def test_one_persons_line_is_found_among_many_better_matches(dig, group, real_embedder):
    group.post("my kitten sleeps all day", by="cy")
    for number in range(60):
        group.post(f"walked to the shop {number}", by="cy")
    for number in range(60):
        group.post(f"cat picture {number}", time=timezone.now() + timedelta(hours=2))
    vectors.embed_missing(group.persona.pk)
    found = dig(query="cat", person="cy")
    assert (texts(found)[0], {each["who"] for each in found["results"]}) == ("my kitten sleeps all day", {"Cy"})


def test_a_person_comes_with_the_facts_that_hold_and_that_this_chat_may_know(dig, group, private):
    moved(group, "Porto", "Oslo")
    private.post("between us")
    fact_about_ann(private, "fears", "moths")
    store.keep(Fact(persona=group.persona, channel=group.channel, subject="Bea", relation="is", value="a vet"))
    assert texts(dig(person="me"), "facts") == ["Ann fears moths", "Ann lives in Oslo"]
    in_the_group = dig(group, person="Ann")
    assert (texts(in_the_group, "facts"), "between us" in texts(in_the_group)) == (["Ann lives in Oslo"], False)
    assert [each["text"] for each in in_the_group["results"] if "until" in each] == ["My flat is in Porto"]
    assert texts(dig(person="bea"), "facts") == ["Bea is a vet"]


def test_namesakes_are_told_apart_by_id(dig, group):
    group.post("mine")
    group.post("the other's", by="ann2")
    Message.objects.filter(text="the other's").update(sender_name="Ann")
    assert "ann, ann2" in dig(person="Ann")["internal_message"]
    assert texts(dig(person="ann2")) == ["the other's"]


def test_the_talk_round_a_result_is_opened(dig, group, private):
    for text in ("one", "two", "/status", "the spare key", "three", "four"):
        group.post(text, mentions_persona=text == "/status")
        private.post("meanwhile")
    ref = dig(query="spare key")["results"][0]["ref"]
    assert texts(dig(around=ref, limit=4)) == ["two", "the spare key", "three", "four"]
    assert "results" not in dig(around=Message.objects.get(text="/status").pk)


def test_what_is_outside_the_audience_is_answered_as_if_it_did_not_exist(dig, persona, group):
    hidden = Chat(persona, "qq:plotters", "group")
    group.post("hello")
    asked = [{"chat": "qq:plotters"}, {"chat": "Plot"}, {"person": "Zed"}, {"around": 10**30}]
    before = [dig(group, **each) for each in asked]
    hidden.post("the plot", by="zed")
    Channel.objects.filter(pk=hidden.channel.pk).update(name="Plot")
    asked[-1] = {"around": Message.objects.get(text="the plot").pk}
    assert [dig(group, **each) for each in asked] == before
    Channel.objects.filter(pk=hidden.channel.pk).update(privacy="open")
    assert [texts(dig(group, **each)) for each in asked] == [["the plot"]] * 4


@pytest.mark.parametrize("arguments", [{}, {"since": "soonish"}, {"until": "2024-03-02 25:00"}])
def test_a_search_that_cannot_be_read_says_what_to_give(dig, arguments):
    assert any(word in dig(**arguments)["internal_message"] for word in ("Give a query", "YYYY-MM-DD"))
