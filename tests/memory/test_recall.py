import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone

from athena.llm import local_embedder
from athena.llm.models import Endpoint, ModelCall, Route
from athena.mind.models import Turn
from athena.mind.traces import trace_store
from athena.upkeep import persona_files, status
from channels_app.models import Message
from memory.models import VectorSpace
from memory.search import candidates, nearest, vectors
from tests.conftest import FILES
from tests.memory.conftest import chatter, scroll_away
from tests.mind.test_recovery import in_thread
from tests.support.chat import Chat
from tests.support.scripted_model import calls


def history(*lines, start="2023-03-01T10:00:00"):
    return [{"id": str(at), "speaker": who, "time": start, "text": text} for at, (who, text) in enumerate(lines)]


def ids(results):
    return [source for result in results for source in result["sources"]]


@pytest.mark.parametrize(
    ("told", "asked"),
    [
        ("My cat is called Marmalade.", "Iris, what is my cat called?"),
        ("我的生日是三月十四号", "小鸢，我的生日是哪天？"),
    ],
)
def test_a_fact_that_scrolled_away_before_any_summary_is_recalled_with_who_where_and_when(group, model, told, asked):
    group.post(told, time=timezone.now().replace(year=2024, month=1, day=5, hour=9, minute=30))
    scroll_away(group)
    group.say(asked)
    assert f'- Fri 2024-01-05 09:30 "Ann": "{told}"' in model.text_of()
    assert len(model.requests) == 1


@pytest.mark.parametrize("by_meaning", [False, True])
@pytest.mark.parametrize("asked", ["Iris, good morning!", "Iris what is 17 times 23?", "小鸢，在吗"])
def test_nothing_is_handed_over_when_nothing_is_relevant(group, model, configure, asked, by_meaning, request):
    for text in (
        "My cat is called Marmalade.",
        "Good morning, I start at the bakery on Monday",
        "我的生日是三月十四号",
        "The kettle is broken.",
    ):
        group.post(text)
    configure(history_messages=2)  # so that no filler, which is like the talk before the question, is out of sight
    chatter(group, 3)
    if by_meaning:
        request.getfixturevalue("real_embedder")
        vectors.embed_missing(group.persona.pk)
    group.say(asked)
    assert "Marmalade" not in model.text_of()
    assert "comes to mind" not in model.text_of()


def test_a_short_follow_up_recalls_for_the_talk_before_it(group, model):
    group.post("My passport expires in June.")
    scroll_away(group)
    group.post("I should check my passport")
    group.say("Iris, when was it?")
    assert "expires in June" in model.text_of()


def test_by_meaning_across_languages_once_it_is_embedded(real_embedder, group, model, recalled):
    group.post("I'm allergic to peanuts", id="nuts")
    for text in ("The train was late again", "我买了一辆自行车", "Anyone seen the new film?"):
        group.post(text, time=timezone.now() - timedelta(days=len(text)))
    scroll_away(group)
    vectors.embed_missing(group.persona.pk)
    assert ids(recalled("qq:garden", "谁对花生过敏？"))[0] == "nuts"
    group.say("小鸢，我对花生过敏吗？")
    assert "allergic to peanuts" in model.text_of()


def test_the_local_embedder_tells_meanings_apart(real_embedder):
    texts = ["The dog chased the ball", "小狗在追球", "Interest rates rose sharply"]
    dog, translated, other = (vector / np.linalg.norm(vector) for vector in map(local_embedder.embed, texts))
    assert dog @ translated > dog @ other + 0.15


def test_speakers_neighbours_and_dates_count(operate, recalled, real_embedder):
    lines = [("Ann", "I adopted a rabbit"), ("Bob", "I adopted a rabbit"), ("Bob", "Where did you go on holiday?")]
    lines += [("Ann", "Lisbon, and it was lovely"), ("Bob", "Nice"), ("Bob", "Anyway")]
    messages = history(*lines)
    for days, name in ((1, "yesterday's"), (40, "old")):
        time = (timezone.now() - timedelta(days=days)).isoformat()
        messages.append({"id": name, "speaker": "Cy", "time": time, "text": "I baked bread"})
    assert operate("history", channel="qq:g", kind="group", messages=messages)["state"] == "done"
    assert ids(recalled("qq:g", "What did Bob adopt?"))[0] == "1"
    assert ids(recalled("qq:g", "What did Ann adopt?"))[0] == "0"
    assert ids(recalled("qq:g", "Where did Ann go on holiday?"))[0] == "3"
    assert ids(recalled("qq:g", "Who baked bread yesterday?"))[0] == "yesterday's"
    assert ids(recalled("qq:g", "昨天聊了什么"))[0] == "yesterday's"


def test_history_wakes_nobody_and_is_not_doubled(operate, group, model, real_embedder, recalled):
    messages = history(("Ann", "Iris, are you there?"), ("Bob", ""))
    receipts = [operate("history", channel="qq:garden", kind="group", messages=messages * 2) for _ in range(2)]
    group.work()
    assert [each["result"]["added"] for each in receipts] == [2, 0]
    assert (Message.objects.count(), model.requests, vectors.missing(group.persona.pk).count()) == (2, [], 0)
    assert len(recalled("qq:garden", "completely unrelated", limit=5)) == 2  # no relevance cut


def test_bad_history_names_the_message_and_stores_nothing(api):
    messages = history(("Ann", "fine"), ("Bob", "broken"))
    messages[1]["time"] = "soon"
    response = api.post(
        "/api/v1/history/", {"persona": "iris", "channel": "qq:g", "kind": "group", "messages": messages}
    )
    assert (response.status_code, list(response.json()["error"]["fields"])) == (400, ["messages.1.time"])


def test_her_own_files_are_recalled_anywhere(persona, private, model, recalled):
    episodes = "episodes:\n- {date: 2010-08-XX, summary: The swarm settled in the church tower.}"
    persona_files.edit(persona, changes={"memories/episodes.yaml": episodes}, author="tests")
    private.say("Tell me about the swarm")
    assert '2010-08-XX episode: "The swarm settled' in model.text_of()
    assert [each["kind"] for each in recalled("qq:never-seen", "swarm", kinds=["episode"])] == ["episode"]


def test_memory_search_digs(group, model):
    group.post("The spare key is under the blue pot")
    scroll_away(group)
    model.will(calls("memory_search", {"query": "spare key"}))
    group.say("Iris?")
    assert (
        model.tool_results()[0]["results"][0].items()
        >= {"who": "Ann", "text": "The spare key is under the blue pot"}.items()
    )


def test_all_memory_stays_within_its_budget(group, configure, think_back):
    for number in range(30):
        group.post(f"Orchard report {number}: " + "apples and pears and plums " * 40)
    deep = {"sources": [1], "happened": "orchard " * 60, "felt": "glad", "understanding": "so"}
    think_back(group, deep=[deep] * 10)
    scroll_away(group)
    for budget, deepest in ((2970, 600), (500, 250)):
        configure(memory_tokens=budget)
        group.say("Iris, the orchard report?")
        sizes = {each.section: each.tokens for each in trace_store.sections_of(Turn.objects.first().steps.get())}
        assert 0 < sizes["deep"] <= deepest
        assert budget / 2 < sizes["memories"] + sizes["deep"] + sizes.get("people", 0) <= budget


def hashed_vector(width):
    def embed(text):
        vector = np.zeros(width)
        for word in text.lower().replace("feline", "cat").split():
            vector[int(hashlib.sha256(word.encode()).hexdigest(), 16) % width] += 1
        return vector.tolist()

    return embed


@pytest.fixture
def remote(model, persona):
    model.embed = hashed_vector(384)
    endpoint = Endpoint.objects.create(name="vectors", base_url=model.url, model="small")
    return Route.objects.create(task="embedding", endpoint=endpoint).endpoint


@pytest.mark.parametrize("is_declared", [True, False])
def test_recall_carries_on_while_vectors_of_another_width_are_made(group, model, remote, recalled, is_declared):
    chatter(group, 20)
    group.post("cat", id="cat", time=timezone.now() - timedelta(days=9))
    vectors.embed_missing(group.persona.pk)
    assert ids(recalled("qq:garden", "feline"))[0] == "cat"
    model.embed = hashed_vector(1536)
    if is_declared:
        Endpoint.objects.filter(pk=remote.pk).update(model="large")
    assert ids(recalled("qq:garden", "cat"))[0] == "cat"
    assert [space.pk for space in vectors.unoccupied_spaces() if vectors.has_work(space)] == [group.persona.pk]
    vectors.embed_missing(group.persona.pk)
    shown = status.persona_status(group.persona)["vectors"]
    assert (shown["width"], shown["embedded"], "384 wide" in shown["note"]) == (1536, shown["total"], True)
    assert ids(recalled("qq:garden", "feline"))[0] == "cat"
    assert ModelCall.objects.filter(task="embedding").exists()


@pytest.mark.parametrize("broken", [lambda text: [1.0] * len(text), lambda text: [0.0, 0.0], lambda text: "no"])
def test_a_broken_embedder_is_shown_and_keywords_carry_on(operate, model, remote, recalled, persona, broken):
    model.embed = broken
    receipt = operate("history", channel="qq:g", kind="group", messages=history(("Ann", "a kestrel"), ("Bob", "no")))
    assert (receipt["state"], "keyword only" in receipt["result"]["warning"]) == ("done", True)
    assert ids(recalled("qq:g", "kestrel"))[0] == "0"
    assert (
        bool(VectorSpace.objects.get().error),
        [space.pk for space in vectors.unoccupied_spaces() if vectors.has_work(space)],
    ) == (True, [])


@pytest.mark.parametrize("step_cost", [0, 1000], ids=["by the graph", "by a scan"])
def test_a_small_private_chat_is_found_beside_a_channel_too_big_to_read(
    persona, group, remote, recalled, monkeypatch, step_cost
):
    monkeypatch.setattr(nearest, "STEP_COST", step_cost)
    monkeypatch.setattr(candidates, "POSTINGS", 20)
    monkeypatch.setattr(nearest, "EXACT_VECTORS", 20)
    for number in range(80):
        group.post(f"cat picture {number}")
    group.post("a rare feline", id="big")
    Chat(persona, "qq:ann", "private").post("cat", id="small")
    assert "small" in ids(recalled("qq:ann", "cat"))
    vectors.embed_missing(persona.pk)
    connection.cursor().execute("ANALYZE memory_vector")
    assert ids(recalled("qq:ann", "feline", limit=2)) in (["small", "big"], ["big", "small"])


@pytest.mark.django_db(transaction=True)
def test_personas_that_first_embed_at_the_same_moment_share_one_index(persona, model, remote):
    others = [persona_files.create(slug=f"twin{number}", files=FILES, author="tests") for number in range(3)]
    together = threading.Barrier(len(others))

    def embed(text):
        together.wait(30)
        return [1.0] * 7

    model.embed = embed
    for each in others:
        Chat(each, "qq:g", "group").post("hello")
    with ThreadPoolExecutor() as pool:
        list(pool.map(in_thread, [partial(vectors.embed_missing, each.pk) for each in others]))
    assert [vectors.missing(each.pk).count() for each in others] == [0] * 3
