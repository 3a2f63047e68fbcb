"""Imported personas and histories, in conversation."""

import base64
import io
import json
import zipfile
from importlib import import_module

import pytest
from django.apps import apps

from athena.llm.models import Endpoint, ModelCall
from athena.mind.life import greeting
from athena.upkeep import operations, persona_files
from channels_app.models import Message
from memory import lore
from memory.corrections import add_memories
from memory.models import Episode
from personas.models import Persona
from tests.personas.samples import TAVERN_CHAT, card, in_png, lines_of, written, zipped
from tests.support.chat import Chat
from tests.support.pictures import is_mostly
from tests.support.scripted_model import says


def as_file(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


@pytest.fixture
def bring(api, endpoint):
    def post(name, content, **fields):
        answer = api.post("/api/v1/imports/", {"files": [as_file(name, content)], **fields})
        assert answer.status_code == 201, answer.json()
        return Persona.objects.get(slug=answer.json()["slug"])

    return post


@pytest.fixture
def bring_history(api):
    def post(content, **fields):
        answer = api.post("/api/v1/history/file/", {"persona": "iris", **as_file("chat", content), **fields}).json()
        operations.run(answer["operation"])
        return api.get(f"/api/v1/operations/{answer['operation']}/").json()["result"] | {"channel": answer["channel"]}

    return post


def test_a_card_talks_with_its_own_words_and_its_lore_comes_when_called(bring, api, model):
    assert (
        api.post("/api/v1/imports/", {"files": [as_file("a", in_png(chara=card()))], "preview": True}).status_code
        == 200
    )
    assert (Persona.objects.count(), model.requests) == (1, [])
    chat = Chat(wren := bring("a", in_png(chara=card())), "qq:ann", "private")
    chat.say("hello")
    chat.say("我们去灯塔看看吧")
    first, second = (each["messages"][0]["content"] for each in model.requests)
    assert first == second
    expected = (
        "Wren mends nets, and distrusts User.",
        "The tide rules Wren's town.",
        "Wren: Tide's out.",
        "Mind the ropes, User.",
    )
    assert [each for each in expected if each not in first] == []
    assert 'now "Ann"' in model.text_of()
    assert ["灯塔建于1902年" in model.text_of(each) for each in (0, 1)] == [False, True]
    assert not any(each in model.text_of() for each in ("{{", "@@", "Tuesday"))
    assert is_mostly("red", api.get("/api/v1/personas/wren/avatar/").content)

    for key in (chat.key, chat.key._replace(id="bob")) * 2:
        greeting.greet(persona=wren, key=key, kind="private", user="Bob")
    assert [each.channel.external_id for each in Message.objects.filter(text="Mind the ropes, Bob.")] == ["bob"]


def test_a_lorebook_is_added_found_by_meaning_and_removed(bring, private, model, api, real_embedder):
    entries = {
        "0": {"key": ["Gullwing"], "content": "The Gullwing is the ferry that crosses to the island every morning."},
        "1": {"key": ["Marrow"], "content": "Old Marrow bakes the town's bread, and sells cakes and pies."},
    }
    assert bring("Coast.json", written({"entries": entries}), slug="iris") == private.persona
    lore.embed_missing(private.persona.pk)
    private.say("Is there a boat over to the island?")
    private.say("I have an exam in algebra.")
    assert [("ferry" in model.text_of(each), "bakes" in model.text_of(each)) for each in (0, 1)] == [
        (True, False),
        (False, False),
    ]
    assert api.delete("/api/v1/personas/iris/lorebooks/Coast.json/").status_code == 204
    private.say("Gullwing")
    assert "ferry" not in model.text_of()


def test_lore_and_post_history_instructions_stand_where_their_author_put_them(bring, model, api):
    def entry(content, *keys, **extensions):
        return {"content": content, "keys": keys, "constant": not keys, "extensions": extensions}

    entries = [
        entry("AT-THE-END {{lastUserMessage}}", position=4, depth=0),
        entry("SHALLOW", "{{user}}", position=4, depth=1),
        entry("DEEP {{isodate}}", position=4, depth=6),
        entry("AFTER", "{{char}}", position=1, sticky=4),
        entry("BEFORE", "<BOT>", position=0),
        entry("STANDING"),
    ]
    data = {"name": "Wren", "description": "She mends nets.", "character_book": {"entries": entries}}
    data["post_history_instructions"] = "{{original}}Be brief, {{char}}."
    chat = Chat(bring("a.json", written({"spec": "chara_card_v2", "data": data})), "qq:ann", "private")
    model.default = says("Yes.")
    for text in ("Wren, it is Ann {{time}}", "hello", "hello", "hello"):
        chat.say(text)
    (system,) = {each["messages"][0]["content"] for each in model.requests}
    user = model.requests[0]["messages"][-1]["content"]
    marks = ["Recent messages", "BEFORE", "AFTER", "DEEP 20", "SHALLOW", "just happened", "AT-THE-END"]
    assert sorted(marks, key=user.index) == marks
    assert user.endswith('AT-THE-END "Wren, it is Ann {{time}}"\n\nBe brief, Wren.')
    assert ("STANDING" in system, "STANDING" in user, "Be brief" in system) == (True, False, False)
    assert [("BEFORE" in model.text_of(each), "AFTER" in model.text_of(each)) for each in (1, 2, 3)] == [
        (False, True),
        (False, True),
        (False, False),
    ]
    exported = api.get("/api/v1/personas/wren/export/", {"to": "json"}).json()["data"]
    assert [exported[name] for name in ("description", "post_history_instructions")] == [
        data[name] for name in ("description", "post_history_instructions")
    ]


def test_books_of_an_earlier_release_are_read_again(bring, persona):
    entries = [{"key": ["a"], "content": "b", "sticky": 3}, {"constant": True, "content": "c", "position": 4}]
    bring("Coast.json", written({"entries": entries}), slug="iris")
    persona.lore_entries.update(entry={"content": "b"}, embedder="known")
    Persona.objects.update(constant_lore="c")
    import_module("personas.migrations.0013_lore_rules").read_books_again(apps, None)
    rows = [(each.entry["sticky"], each.embedder) for each in persona.lore_entries.order_by("pk")]
    assert (rows, Persona.objects.get().constant_lore) == ([(3, "known"), (0, "")], "")


def test_a_long_lore_file_is_read_by_section(private, model):
    filler = "".join(f"## Field {number}\n{'Clover grows in this field. ' * 30}\n" for number in range(40))
    persona_files.edit(
        private.persona, changes={"lore.md": f"Our valley.\n{filler}## 古井\nIts bucket is of pewter.\n"}, author="t"
    )
    for text in ("hello", "古井在哪里", "anything made of pewter?"):
        private.say(text)
    assert "Our valley." in model.requests[0]["messages"][0]["content"]
    assert ["Its bucket" in model.text_of(each) for each in range(3)] == [False, True, True]


def test_what_a_workspace_says_of_its_user_is_for_the_operators_private_chat_only(bring, model):
    claw = bring("w.zip", zipped({"SOUL.md": "I am Claw.", "MEMORY.md": "Her passport number is 8841."}))
    for key, kind in (("qq:garden", "group"), ("qq:bob", "private"), ("console:operator", "private")):
        Chat(claw, key, kind, key.partition(":")[2]).say("Claw, what is the passport number?")
    assert ["8841" in model.text_of(each) for each in range(3)] == [False, False, True]


@pytest.mark.parametrize("kind", ["zip", "json"])
def test_memories_of_real_people_are_exported_only_on_request(api, private, bring, kind):
    def exported(**query):
        content = api.get("/api/v1/personas/iris/export/", {"to": kind, **query}).content
        archive = kind == "zip" and zipfile.ZipFile(io.BytesIO(content))
        return content, b"".join(map(archive.read, archive.namelist())) if archive else content

    private.post("hello")
    add_memories(private.persona, private.channel, {"episodes": [{"summary": "Ann is ill."}]})
    assert [b"Ann is ill" in exported(**query)[1] for query in ({}, {"with_memories": "true"})] == [False, True]
    copy = bring("iris", exported(with_memories="true")[0])
    assert (copy.slug, copy.files) == ("iris-2", private.persona.files)
    assert not any(b"Ann is ill" in bytes(each.content) for each in copy.attachments.all())


def test_a_rewrite_is_a_diff_and_changes_nothing(bring, api, model):
    wren = bring("a.json", written(card()))
    model.will(says("```markdown\nI mend nets.\n```"))
    proposal = api.post("/api/v1/personas/wren/rewrite/").json()
    assert (proposal["soul"], proposal["diff"].splitlines()[-1]) == ("I mend nets.\n", "+I mend nets.")
    assert Persona.objects.get(slug="wren").soul == wren.soul


def test_a_history_is_searchable_by_its_speaker_and_imported_once(
    bring_history, private, group, model, api, real_embedder
):
    def recalled(chat):
        chat.post("hello")
        found = api.post("/api/v1/recall/", {"persona": "iris", "channel": str(chat.key), "query": "boat"}).json()
        return "My boat is called Puffin." in [each["text"] for each in found["results"]]

    assert bring_history(lines_of(*TAVERN_CHAT[:3]), speakers={"Ann": "qq:ann"})["added"] == 2
    again = bring_history(
        lines_of(*TAVERN_CHAT).decode().replace("\n", "\r\n").encode("utf-16"), speakers={"Ann": "qq:ann"}
    )
    assert (again["added"], again["skipped"]) == (1, 2)
    stored = [(each.is_hers, f"{each.time:%H:%M:%S}") for each in Message.objects.order_by("time")]
    assert stored == [(True, "14:20:00"), (False, "14:21:09"), (False, "14:22:00")]
    assert (recalled(private), recalled(group), model.requests) == (True, False, [])


def test_a_telegram_export_lands_where_her_bot_would_have_heard_it(bring_history, real_embedder):
    base = {"type": "message", "date": "2024-01-02T11:00:00", "date_unixtime": "1704164400"}
    messages = [
        base | {"id": 1, "type": "service", "text": ""},
        base | {"id": 2, "from": "Ann", "from_id": "user5", "text": ["see ", {"type": "link", "text": "this"}, " now"]},
        base | {"id": 3, "from": "Ann", "from_id": "user6", "text": "Another Ann"},
        base | {"id": 4, "from": "Iris", "from_id": "user7", "text": "Noted."},
    ]
    assert (
        bring_history(written({"name": "Bees", "type": "private_supergroup", "id": 77, "messages": messages}))[
            "channel"
        ]
        == "telegram:-10077"
    )
    stored = [
        (each.external_id, str(each.sender), each.text, each.time.hour)
        for each in Message.objects.order_by("external_id")
    ]
    assert stored == [
        ("2", "telegram:5", "see this now", 3),
        ("3", "telegram:6", "Another Ann", 3),
        ("4", "None", "Noted.", 3),
    ]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (b'{"id": "2", "speaker": "a", "time": "01/02/2024", "text": ""}', "chat, line 2: `time` must be a time"),
        (b'{"id": "1", "speaker": "a", "time": "2024-01-02", "text": "other"}', "chat, line 2: has the id '1'"),
        (b'{"id": "2", "speaker": "a",', "chat, line 2: not valid JSON"),
    ],
)
def test_a_bad_history_names_its_line_and_stores_nothing(api, second, cause):
    content = lines_of({"id": 1, "speaker": "a", "time": "2024-01-02", "text": "hi"}) + b"\n" + second
    assert (
        cause
        in api.post("/api/v1/history/file/", {"persona": "iris", **as_file("chat", content)}).json()["error"]["message"]
    )
    assert not Message.objects.exists()


def test_consolidating_a_history_is_a_separate_choice_with_an_estimate(
    bring_history, api, endpoint, model, real_embedder
):
    Endpoint.objects.update(input_price=1, output_price=1)
    past = ({"id": number, "speaker": "ann", "time": "2024-01-02", "text": f"Hive {number}."} for number in range(130))
    where = {"persona": "iris", "channel": bring_history(lines_of(*past))["channel"]}
    estimate = api.get("/api/v1/history/estimate/", where).json()
    assert (estimate["messages"], estimate["calls"], estimate["cost"]) == (130, 2, estimate["tokens"] / 1e6)

    model.default = says(json.dumps({"episodes": [{"summary": "Ann counted hives.", "sources": [1]}]}), usage=None)
    operations.run(api.post("/api/v1/consolidate/", where | {"history": True, "passes": 5}).json()["operation"])
    assert len(model.requests) == 2
    assert Episode.objects.first().sources.get().text == "Hive 0."
    assert sum(each.prompt_tokens + each.completion_tokens for each in ModelCall.objects.all()) <= estimate["tokens"]
    assert api.get("/api/v1/history/estimate/", where).json()["calls"] == 0
