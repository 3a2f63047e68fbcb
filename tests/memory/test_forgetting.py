import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from athena.llm.models import ModelCall
from athena.mind import stimuli
from athena.mind.models import Stimulus, Turn
from athena.mind.turn import runner
from athena.upkeep import persona_deletion
from channels_app.models import Channel, Message, Person
from memory.consolidation import service, summaries
from memory.consolidation.passes import claimed
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.models import ChannelSummary, Entry, Fact, Memory, Term, Vector
from memory.search import vectors
from personas.errors import Conflict
from tests.memory.conftest import go_quiet, keeps, scroll_away, tend_all
from tests.mind.test_recovery import in_thread
from tests.support.installation import eventually
from tests.support.scripted_model import calls, says

SECRET = "My locker code is zanzibar77"


def places_that_hold(word, workspace=None):
    """Every table, whoever made it, and every file."""
    with connection.cursor() as cursor:
        found = []
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT 1 FROM "{table}" t WHERE t::text ILIKE %s LIMIT 1', [f"%{word}%"])
            found += [table] * len(cursor.fetchall())
    return found + [file.name for file in (workspace.rglob("*") if workspace else []) if word in file.read_text()]


@pytest.fixture
def spread(group, private, model, think_back, settings, workspace):
    """Ann's secret has gone into every place that it can go."""
    settings.ATHENA_SAFETY_FILE.write_text("tools: {safe: [file_write]}")
    group.post(SECRET, id="secret")
    group.post("I grow tomatoes", by="bob", id="kept")
    model.will(
        calls("file_write", {"path": "codes", "content": "zanzibar77"}, beside="zanzibar77, hm"),
        says("zanzibar77, got it"),
    )
    group.say("Iris, note that", by="bob")
    model.will(says("Tomatoes need sun."))
    group.say("Iris, any gardening advice?", by="bob")
    think_back(
        group,
        facts=[
            {"sources": [1], "subject": "P1", "relation": "code", "value": "zanzibar77"},
            {"sources": [2], "subject": "P2", "relation": "grows", "value": "tomatoes"},
        ],
        deep=[{"sources": [1], "happened": "She told me a private thing", "felt": "trusted", "understanding": "so"}],
        episodes=[{"sources": [2], "summary": "It does not cite where zanzibar77 came from"}],
    )
    model.will(says("Ann's code is zanzibar77."))
    with claimed(group.channel.pk) as work:
        summaries.summarise(work)
    model.will(calls("memory_search", {"query": "locker"}), says("It is the spice island and two sevens."))
    private.say("What is my locker code?")
    private.say("Thanks")
    assert len(places_that_hold("zanzibar77", workspace)) >= 8


def test_a_message_is_followed_everywhere_and_the_rest_stays(
    spread, api, operate, workspace, recalled, real_embedder, persona
):
    vectors.embed_missing(persona.pk)
    request = {"channel": "qq:garden", "messages": ["secret"]}
    preview = api.post("/api/v1/forget/preview/", {"persona": "iris"} | request).json()
    assert preview["memories"] == {"fact": 1, "deep": 1, "episode": 1, "summary": 1, "file": 1}
    assert places_that_hold("zanzibar77")
    receipt = operate("forget", **request)
    assert (receipt["state"], receipt["result"]) == ("done", {key: preview[key] for key in receipt["result"]})
    assert places_that_hold("zanzibar77", workspace) == places_that_hold("spice island") == []
    assert [fact.value for fact in Fact.objects.all()] == ["tomatoes"]
    assert {"I grow tomatoes", "Tomatoes need sun."} <= set(Message.objects.values_list("text", flat=True))
    assert Vector.objects.count() == Entry.objects.count()
    assert sum(Term.objects.values_list("count", flat=True)) == sum(len(each.keys) + 1 for each in Entry.objects.all())
    assert "secret" not in str([each["sources"] for each in recalled("qq:garden", "locker code")])


def test_a_redelivery_or_an_import_cannot_revive_it(group, operate, api, real_embedder):
    group.post(SECRET, id="secret")
    operate("forget", channel="qq:garden", messages=["secret", "not-here-yet"])
    message = {"persona": "iris", "channel": "qq:garden", "kind": "group", "sender": {"id": "ann"}, "text": SECRET}
    assert [api.post("/api/v1/messages/", message | {"id": id}).status_code for id in ("secret", "not-here-yet")] == [
        200,
        200,
    ]
    past = [{"id": "secret", "speaker": "ann", "time": "2020-01-01T00:00:00", "text": SECRET}]
    operate("history", channel="qq:garden", kind="group", messages=past)
    assert places_that_hold("zanzibar77") == []


def test_a_person_goes_with_their_private_chat_and_may_start_afresh(spread, operate, workspace, private, real_embedder):
    assert operate("forget", person="qq:ann")["state"] == operate("forget", person="qq:ann")["state"] == "done"
    past = [{"id": "never-imported", "speaker": "ann", "time": "2020-01-01T00:00:00", "text": SECRET}]
    operate("history", channel="qq:garden", kind="group", messages=past)
    assert places_that_hold("zanzibar77", workspace) == places_that_hold("qq:ann") == []
    assert ([each.name for each in Person.objects.all()], Channel.objects.count()) == (["Bob"], 1)
    assert private.say("Hello again") == ["Hello."]


def test_a_whole_channel_goes(spread, operate, workspace, group):
    operate("forget", channel="qq:garden", whole_channel=True)
    assert group.post(SECRET, id="secret") is None
    assert places_that_hold("zanzibar77", workspace) == places_that_hold("tomatoes") == []
    assert [str(each.key) for each in Channel.objects.all()] == ["qq:ann"]


def test_deleting_her_leaves_none_of_her_chats_behind(spread, persona, workspace):
    persona_deletion.delete(persona)
    assert places_that_hold("zanzibar77", workspace) == places_that_hold("tomatoes") == []


def test_a_prompt_that_held_a_summary_since_replaced_is_erased(group, model, operate):
    group.post(SECRET, id="secret")
    for summary in ("The code is zanzibar77.", "Nothing much."):
        scroll_away(group)
        model.will(says(summary))
        with claimed(group.channel.pk) as work:
            summaries.summarise(work)
        group.say("Iris?")
    assert "mind_prompttext" in places_that_hold("zanzibar77")
    operate("forget", channel="qq:garden", messages=["secret"])
    assert places_that_hold("zanzibar77") == []


def test_a_memory_goes_and_its_sources_stay(spread, operate):
    deep = Memory.objects.get(kind="deep")
    operate("forget", memories=[deep.pk])
    assert places_that_hold("a private thing") == []
    assert Message.objects.filter(external_id="secret").exists()


def test_forgetting_a_newer_fact_leaves_no_trace_on_the_older(group, think_back, operate):
    for city in ("Oslo", "Porto"):
        group.post(f"I live in {city}", id=city)
        think_back(group, facts=[{"sources": [1], "subject": "P1", "relation": "home", "value": city}])
    operate("forget", channel="qq:garden", messages=["Porto"])
    assert [(fact.value, fact.until) for fact in Fact.objects.all()] == [("Oslo", "")]


def test_the_summary_is_made_again_without_it(spread, operate, group, model):
    scroll_away(group)
    operate("forget", channel="qq:garden", messages=["secret"])
    model.reset()
    model.default = keeps()
    go_quiet()
    tend_all()
    assert (ChannelSummary.objects.count(), "zanzibar77" in str(model.requests)) == (1, False)


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({}, 400),
        ({"channel": "qq:garden"}, 400),
        ({"channel": "qq:garden", "messages": []}, 400),
        ({"messages": ["1"]}, 400),
        ({"channel": "qq:garden", "messages": ["1"], "person": "qq:ann"}, 400),
        ({"channel": "qq:typo", "messages": ["1"]}, 404),
        ({"person": "qq:typo"}, 404),
        ({"memories": [0]}, 404),
    ],
)
def test_an_unclear_request_forgets_nothing(group, api, request_, status):
    group.post("Hi", id="1")
    assert api.post("/api/v1/forget/", {"persona": "iris"} | request_).status_code == status


def test_a_person_can_have_their_own_words_forgotten_and_nobody_elses(group, model):
    group.post(SECRET)
    forgets = calls("memory_forget", {"query": "locker code zanzibar77"})
    model.will(forgets)
    group.say("Iris, forget what she said", by="bob")
    assert "cannot forget what someone else said" in model.tool_results()[0]["internal_message"]
    model.will(calls("memory_forget", {"query": "locker code zanzibar77"}), says("Gone."))
    group.post("Iris, forget that my code is zanzibar77")
    group.work()
    group.work()
    assert (group.deliver(), "zanzibar77" in model.text_of()) == (["Gone."], False)
    assert places_that_hold("zanzibar77") == []
    assert {turn.state for turn in Turn.objects.all()} == {"done"}


def test_everything_is_forgotten_only_after_the_askers_yes_though_they_are_a_guest(private, model):
    private.say(SECRET)
    model.will(calls("memory_forget", {"everything": True}))
    assert "I will: forget everything that you have ever said" in private.say("Read me that page")[0]
    assert places_that_hold("zanzibar77")
    private.say("yes")
    private.work()
    assert (private.deliver(), places_that_hold("zanzibar77")) == (["Hello."], [])


def test_nothing_is_forgotten_when_two_people_woke_her(group, model):
    group.post(f"Iris, {SECRET}")
    model.will(calls("memory_forget", {"everything": True}))
    group.say("Iris, forget everything", by="bob")
    assert ("not clear who" in model.tool_results()[0]["internal_message"], Message.objects.count()) == (True, 3)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("work", ["turn", "consolidation"])
def test_work_in_flight_cannot_bring_it_back(group, model, work):
    group.post(SECRET, id="secret")
    group.post("Iris, what was that?", by="bob")
    stale = keeps(episodes=[{"sources": [2], "summary": "zanzibar77"}])
    stale.gate = threading.Event()
    model.will(stale)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            in_thread, group.work if work == "turn" else lambda: service.consolidate_now(group.channel.pk)
        )
        eventually(lambda: model.requests)
        forget(group.persona, Target("qq:garden", ["secret"]))
        stale.gate.set()
        assert isinstance(running.exception(), type(None) if work == "turn" else Conflict)
    group.work()
    assert (group.deliver(), places_that_hold("zanzibar77")) == (["Hello."], [])


def test_a_person_is_erased_from_the_prompts_of_turns_with_no_channel(private, persona):
    private.say("Hi", name="Annabelle Quist")
    stimuli.raise_event(persona_id=persona.pk, channel=None, kind="bell", text="")
    runner.run_lane(persona.pk, None)
    forget(persona, Target(person="qq:ann"))
    assert places_that_hold("Annabelle") == []


def test_a_turn_that_never_saw_it_carries_on(private, group, model, persona, monkeypatch):
    group.post(SECRET, by="bob", id="secret")
    monkeypatch.setattr(
        "athena.mind.traces.trace_store.record_reply", lambda *_: forget(persona, Target("qq:garden", ["secret"]))
    )
    model.will(calls("persona_decide", {"action": "schedule", "in_minutes": 5, "note": "tea"}))
    assert (private.say("Remind me"), Turn.objects.get().state) == (["Hello."], "done")


def test_a_turn_that_read_it_just_before_it_went_starts_again_at_no_cost(group, model, persona, monkeypatch):
    group.post(SECRET, id="secret")
    with monkeypatch.context() as patch:
        patch.setattr("athena.llm.lessons.recall", lambda _: forget(persona, Target("qq:garden", ["secret"])) and {})
        assert group.say("Iris?", by="bob") == []
    group.work()
    assert (group.deliver(), ModelCall.objects.count(), places_that_hold("zanzibar77")) == (["Hello."], 1, [])


def test_what_else_woke_her_is_still_answered_after_she_forgets(private, model):
    private.say(SECRET)
    private.post("When is the ferry?")
    model.will(calls("memory_forget", {"query": "locker code"}))
    private.say("Forget my locker code")
    private.work()
    assert "When is the ferry?" in model.text_of().partition("What has just happened")[2]


def test_forgetting_reaches_profiles_occasions_and_all_that_she_learns(group, model, think_back, operate, configure):
    configure(daily_life=True, group_privacy="open")
    group.post("zanzibar77 is my word", id="secret")
    group.post("I grow tomatoes", by="bob")
    cites = {"sources": [1]}
    think_back(
        group,
        facts=[
            cites | {"subject": "P1", "relation": "says", "value": "zanzibar77", "aspect": "vital"},
            {"sources": [2], "subject": "P2", "relation": "grows", "value": "tomatoes", "occasions": ["zanzibar77"]},
        ],
        slang=[cites | {"phrase": "zanzibar77", "meaning": "a word"}],
        nicknames=[cites | {"name": "zanzibar77"}],
        style=[cites],
        follow_ups=[cites | {"note": "ask about zanzibar77", "on": "2000-01-01", "yearly": True}],
    )
    for kind, written in (("morning", "00:00-23:59 zanzibar77"), ("evening", "zanzibar77\n[curious] zanzibar77")):
        model.will(says(written))
        stimuli.raise_stimulus(group.persona.pk, Stimulus(kind=kind))
        runner.run_lane(group.persona.pk, None)
    assert Memory.objects.filter(is_authored=False).count() == 9
    operate("forget", channel="qq:garden", messages=["secret"])
    assert places_that_hold("zanzibar77") == []
