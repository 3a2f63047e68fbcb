"""What comes to mind although nobody asks for it, and what comes first when it has been corrected."""

import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from athena.mind.turn import runner
from channels_app.models import Channel, Message
from memory import profiles, store
from memory.models import Fact
from memory.search import vectors
from memory.search.stances import seeks_advice
from tests.memory.conftest import scroll_away
from tests.mind.test_round_trips import round_trips
from tests.support.chat import Chat

EVERYDAY = ["The train was late again", "My sister rang about the lease", "新买的自行车到了", "Work was long today"]


def came_to_mind(model):
    return model.text_of().partition("# This comes to mind")[2].partition("\n#")[0]


def tell(chat, *lines, **how):
    for line in (*lines, *EVERYDAY):
        chat.post(line, **how)
    scroll_away(chat)
    vectors.embed_missing(chat.persona.pk)


@pytest.mark.parametrize("kind", ["group", "private"])
@pytest.mark.parametrize(
    ("told", "asked"),
    [("I can't have gluten.", "Iris, where should we go for dinner?"), ("我对花生过敏", "小鸢，买点什么零食好呢")],
)
def test_a_preference_comes_to_mind_when_its_owner_wants_advice(real_embedder, request, model, kind, told, asked):
    tell(chat := request.getfixturevalue(kind), told)
    chat.say(asked)
    assert told in came_to_mind(model)
    assert len(model.requests) == 1


def test_a_bare_request_is_about_the_talk_before_it(real_embedder, group, model):
    tell(group, "I can't have gluten.")
    group.post("We are eating out tonight")
    vectors.embed_missing(group.persona.pk)
    group.say("Iris, any ideas?")
    assert "gluten" in came_to_mind(model)


def test_it_is_not_another_persons_nor_one_told_in_private_nor_for_small_talk(real_embedder, group, private, model):
    tell(private, "I can't have shellfish.")
    tell(group, "I can't have gluten.")
    group.say("Iris, where should we go for dinner?", by="cy")
    assert "gluten" not in model.text_of()
    group.say("Iris, where should we go for dinner?")
    assert ("gluten" in model.text_of(), "shellfish" in model.text_of()) == (True, False)
    group.say("Iris, how are you today?")
    assert "gluten" not in model.text_of()


@pytest.mark.skipif(sys.platform != "linux", reason="psycopg traces a connection only on Linux")
@pytest.mark.django_db(transaction=True)
def test_it_takes_no_round_trip_of_its_own(real_embedder, group, model, tmp_path, monkeypatch):
    monkeypatch.setattr("athena.core.postgres.base.TRUSTED_SECONDS", 600)
    tell(group, "I can't have gluten.", "My bees swarmed in the orchard.")
    group.say("Iris, hello")
    counts = {}
    for asked, found in (("where did my bees swarm?", "orchard"), ("where should we go for dinner?", "gluten")):
        group.post(f"Iris, {asked}")
        with round_trips(tmp_path / found) as trips:
            runner.run_lane(group.persona.pk, group.channel.pk)
        assert found in came_to_mind(model)
        counts[found] = len(trips)
        group.deliver()
    assert 5 < counts["gluten"] <= counts["orchard"]


def test_no_small_talk_reads_as_a_request_for_advice():
    lines = (Path(__file__).parents[2] / "benchmarks/small_talk.txt").read_text(encoding="utf-8").splitlines()
    lines += ["good idea", "I'm going to bed", "what a good day", "what can I say", "有什么好笑的", "我要去睡了"]
    lines += ["thanks for the tips!", "works for me", "谢谢你的建议"]
    assert list(filter(seeks_advice, lines)) == []


def fact_about_ann(chat, relation, value, *, source=None, **more):
    said = Message.objects.filter(channel=chat.channel, sender_name="Ann")
    person = said.first().sender.person
    fact = Fact(persona=chat.persona, channel=chat.channel, person=person, subject="Ann", relation=relation, **more)
    fact.value = value
    store.keep(fact, sources=said.filter(external_id=source).values_list("pk", flat=True))
    return fact


@pytest.mark.parametrize("is_in_the_profile", [True, False])
def test_a_fact_is_found_by_an_occasion_on_which_it_matters(real_embedder, group, model, is_in_the_profile):
    tell(group)
    occasions = ["being prescribed medicine", "seeing a doctor about an infection", "antibiotics"]
    fact_about_ann(group, "is allergic to", "penicillin", occasions=occasions)
    fact_about_ann(group, "is allergic to", "latex")
    for number in range(0 if is_in_the_profile else profiles.FACTS_EACH):
        fact_about_ann(group, "collects", f"stamps of series {number}")
    vectors.embed_missing(group.persona.pk)
    group.say("Iris, the doctor gave me something for my throat")
    assert model.text_of().count("allergic to penicillin") == 1
    assert ("penicillin" in came_to_mind(model), "latex" in came_to_mind(model)) == (not is_in_the_profile, False)


def moved(chat, *towns):
    """Ann names each town in turn, and only the first in words that the question has."""
    facts = []
    for number, town in enumerate(towns):
        time = timezone.now() - timedelta(days=30 - 10 * number)
        chat.post(f"Settled in {town} now" if number else f"My flat is in {town}", id=town, time=time)
        facts.append(fact_about_ann(chat, "lives in", town, source=town, true_from=time.date()))
        if number:
            Fact.objects.filter(pk=facts[-2].pk).update(superseded_by=facts[-1], true_until=time.date())
    return facts


def test_the_latest_correction_comes_before_the_old_line(group, recalled):
    moved(group, "Porto", "Oslo", "Bergen")
    texts = [each["text"] for each in recalled("qq:garden", "my flat")]
    assert texts[:2] == ["Ann | lives in | Bergen", "My flat is in Porto"]
    assert len(set(texts)) == len(texts)
    messages = recalled("qq:garden", "my flat", kinds=["message"], limit=2)
    assert [each["sources"] for each in messages] == [["Bergen"], ["Porto"]]


def test_the_old_line_is_marked_in_the_prompt(group, model):
    _, new = moved(group, "Porto", "Oslo")
    scroll_away(group)
    group.say("Iris, where is my flat?")
    before, old, _ = model.text_of().partition(f'"Ann", true only until {new.true_from}: "My flat is in Porto"')
    assert old
    assert "lives in Oslo" in before


def test_a_line_that_is_itself_the_correction_is_not_marked(group, model):
    old, _ = moved(group, "Porto", "Oslo")
    old.sources.add(Message.objects.get(external_id="Oslo"))
    scroll_away(group)
    group.say("Iris, where have I settled?")
    assert '"Ann": "Settled in Oslo now"' in model.text_of()


def test_a_correction_that_this_chat_may_not_know_leaves_no_trace(persona, group, model, recalled):
    old = moved(group, "Porto")[0]
    elsewhere = Chat(persona, "qq:club", "group")
    new = moved(elsewhere, "Oslo")[0]
    Fact.objects.filter(pk=old.pk).update(superseded_by=new)
    assert [each["sources"] for each in recalled("qq:garden", "my flat", kinds=["message"])] == [["Porto"]]
    scroll_away(group)
    group.say("Iris, where is my flat?")
    assert '"Ann": "My flat is in Porto"' in model.text_of()
    Channel.objects.filter(pk=elsewhere.channel.pk).update(privacy="open")
    assert recalled("qq:garden", "Porto", kinds=["message"])[0]["sources"] == ["Oslo"]


def test_a_laugh_or_a_poke_beside_a_recalled_line_does_not_come_to_mind(real_embedder, group, model):
    group.post("Did you hear that the otter escaped from the zoo?")
    group.post("哈哈哈", by="bo")
    group.post("[捂脸]", by="cy")
    group.post("", by="bo", act="poke", mentions={"cy": ""})
    tell(group)
    group.say("Iris, what was that about the otter at the zoo?")
    assert "otter escaped" in came_to_mind(model)
    assert not any(each in came_to_mind(model) for each in ("哈哈哈", "捂脸", "poke"))
