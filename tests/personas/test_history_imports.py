"""Importing a history again, correcting it and undoing it."""

import base64
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from athena.upkeep import operations
from athena.upkeep.models import Operation
from channels_app.history import Past
from channels_app.keys import Key
from channels_app.models import Channel, Membership, Message, Person
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.history import add_history
from memory.models import Entry, Episode
from personas.config import store_changes
from personas.formats.logs import readers
from tests.console.conftest import HER, signed_in
from tests.personas.histories import EXPORTS
from tests.personas.samples import TAVERN_CHAT, lines_of, written

pytestmark = pytest.mark.usefixtures("real_embedder")


def talk(speaker, *texts):
    lines = enumerate(texts, 1)
    return lines_of(*({"id": at, "speaker": speaker, "time": f"2024-01-{at:02}", "text": text} for at, text in lines))


def account(*names):
    def chat(number, name):
        said = {"id": 1, "date": "2024-01-02T11:00:00", "from": name, "from_id": f"user{number}", "text": name}
        return {"name": name, "type": "personal_chat", "id": number, "messages": [said]}

    chats = [chat(*each) for each in enumerate(names, 1)]
    empty = {"type": "saved_messages", "id": 99, "messages": []}
    return written({"about": "", "chats": {"list": [empty, *chats[:-1]]}, "left_chats": {"list": chats[-1:]}})


def stored():
    """The texts and the members of each chat."""
    return [
        (
            [each.text for each in channel.messages.order_by("time", "pk")],
            sorted(str(each.identity) for each in channel.memberships.all()),
        )
        for channel in Channel.objects.order_by("pk")
    ]


def remember(persona, message):
    episode = Episode.objects.create(
        persona=persona,
        kind="episode",
        channel=message.channel,
        origins=[message.channel_id],
        text="A boat.",
        happened_at=message.time,
    )
    episode.sources.add(message)


@pytest.fixture
def work(api):
    def post(route, **fields):
        answer = api.post(f"/api/v1/history/{route}/", {"persona": "iris", **fields}).json()
        assert "operation" in answer, answer
        operations.run(answer["operation"])
        receipt = api.get(f"/api/v1/operations/{answer['operation']}/").json()
        assert receipt["state"] == "done", receipt
        return answer | receipt["result"]

    return post


@pytest.fixture
def bring(work):
    def post(content, name="chat.jsonl", **fields):
        return work("file", name=name, content=base64.b64encode(content).decode(), **fields)

    return post


@pytest.mark.parametrize("opening", ["other", "hi"])
def test_two_files_of_one_name_are_two_chats(bring, opening):
    first, second = talk("ann", "hi", "boat"), talk("bob", opening, "bees", "honey")
    assert [bring(each)["added"] for each in (first, second, first, second)] == [2, 3, 0, 0]
    assert stored() == [(["hi", "boat"], ["history:ann"]), ([opening, "bees", "honey"], ["history:bob"])]


@pytest.mark.parametrize("minutes", [(1, 2), (2, 1)])
def test_one_greeting_to_two_friends_does_not_join_their_chats(bring, minutes):
    for name, minute in zip(("Ann", "Bob"), minutes, strict=True):
        content = f"13/01/2024, 00:00 - Iris: Happy new year\n13/01/2024, 00:0{minute} - {name}: Thanks".encode()
        assert [bring(content)["added"] for _ in range(2)] == [2, 0]
    assert [members for _, members in stored()] == [["whatsapp:Ann"], ["whatsapp:Bob"]]


def test_two_tavern_chats_of_users_with_one_name_stay_apart(bring):
    bring(lines_of(*TAVERN_CHAT), speakers={"Ann": "qq:1"})
    bring(lines_of({"name": "Ann", "is_user": True, "send_date": "2025-01-01", "mes": "Me."}), speakers={"Ann": "qq:2"})
    assert [members for _, members in stored()] == [["qq:1"], ["qq:2"]]


def test_two_files_that_are_sent_into_one_chat_lose_nothing(bring):
    files = [talk("ann", "a", "b"), talk("ann", "c", "d", "e")] * 2
    assert [bring(each, channel="qq:ann")["added"] for each in files] == [2, 3, 0, 0]


@pytest.mark.parametrize("content", [talk("ann", "hi", "boat"), *EXPORTS.values()], ids=["ours", *EXPORTS])
def test_the_same_file_under_another_name_adds_nothing(bring, content):
    assert [bring(content, name)["added"] for name in ("chat.jsonl", "chat (1).jsonl")] == [2, 0]


def test_a_later_export_adds_what_is_new_and_keeps_who_is_who(bring, persona):
    lines = [f"{day}/01/2024, 10:00 - Ann: Day {day}" for day in range(13, 20)]
    store_changes(persona=persona, changes={"time_zone": "Asia/Shanghai"})
    bring("\n".join(lines[:3]).encode(), speakers={"Ann": "qq:ann"})
    assert Message.objects.earliest("time").time.hour == 2
    store_changes(persona=persona, changes={"time_zone": "UTC"})
    assert [bring("\n".join(part).encode())["added"] for part in (lines[:5], lines[3:])] == [2, 2]
    assert stored() == [([f"Day {day}" for day in range(13, 20)], ["qq:ann"])]


def test_a_corrected_mapping_is_applied(bring, persona):
    bring(content := talk("ann", "hi", "boat"))
    remember(persona, Message.objects.get(text="boat"))
    again = bring(content, speakers={"ann": "qq:42"})
    assert (again["added"], again["corrected"], stored()) == (0, 2, [(["hi", "boat"], ["qq:42"])])
    assert {str(each.sender) for each in Message.objects.all()} == {"qq:42"}
    assert (Person.objects.count(), Episode.objects.filter(is_authored=False).count(), Entry.objects.count()) == (
        1,
        0,
        2,
    )
    bring(content, speakers={"ann": "her"})
    assert ([each.is_hers for each in Message.objects.all()], Membership.objects.count()) == ([True, True], 0)


def test_a_wrong_speaker_does_not_stay_in_a_live_group(bring, group):
    group.post("hello")
    for whom in ("qq:wrong", "qq:ann"):
        bring(talk("a", "old"), channel=str(group.key), kind="group", speakers={"a": whom})
    assert stored() == [(["old", "hello"], ["qq:ann"])]


@pytest.mark.parametrize(
    ("content", "key"),
    [(talk("ann", "hi", "boat"), Key("history", "chat")), (lines_of(*TAVERN_CHAT), Key("sillytavern", "Ann"))],
)
def test_what_an_earlier_release_imported_is_recognised_and_stays_forgotten(bring, persona, content, key):
    (log,) = readers.read("chat.jsonl", content)
    past = [Past(each.id, each.name, each.time, each.text, each.speaker in log.hers) for each in log.lines]
    add_history(persona, key, "private", past)
    assert (bring(content, "renamed.jsonl")["added"], Channel.objects.count()) == (0, 1)
    forget(persona, Target(str(key), whole_channel=True))
    assert (bring(content)["added"], Message.objects.count()) == (0, 0)


@pytest.mark.parametrize("target", [{"whole_channel": True}, {"messages": ["1"]}])
def test_what_was_forgotten_does_not_return_under_another_name(bring, persona, target):
    forget(persona, Target(bring(content := talk("ann", "hi", "boat"))["channel"], **target))
    assert bring(content, "other.jsonl")["added"] == 0


def test_an_undo_takes_back_one_import_with_what_was_made_of_it(bring, work, api, persona):
    first, second = bring(talk("ann", "hi")), bring(longer := talk("ann", "hi", "boat"))
    remember(persona, Message.objects.get(text="boat"))
    listed = api.get("/api/v1/history/imports/", {"persona": "iris"}).json()["results"]
    assert [(each["target"], each["messages"]) for each in listed] == [(second["import"], 1), (first["import"], 1)]
    wish = {"persona": "iris", "target": second["import"], "preview": True}
    assert api.post("/api/v1/history/undo/", wish).json()["memories"] == {"episode": 1}

    work("undo", target=second["import"])
    assert (stored(), Episode.objects.filter(is_authored=False).count()) == ([(["hi"], ["history:ann"])], 0)
    assert api.post("/api/v1/history/undo/", wish).status_code == 404
    work("undo", target=first["import"])
    assert (stored(), Person.objects.count(), Entry.objects.count()) == ([], 0, 0)
    assert bring(longer)["added"] == 2


def test_an_undo_leaves_the_live_chat(bring, work, private):
    private.post("hello")
    bring(talk("ann", "old"), channel=str(private.key))
    work("undo", target=str(private.key))
    assert stored() == [(["hello"], ["qq:ann"])]


def test_a_whole_telegram_account_is_one_import_of_separate_chats(bring, work):
    assert bring(account("Ann", "Bob", "Cy"), chat="Bob")["channel"] == "telegram:export/2"
    rest = bring(account("Ann", "Bob", "Cy"), speakers={"Cy": "qq:cy"})
    assert stored() == [(["Bob"], ["telegram:2"]), (["Ann"], ["telegram:1"]), (["Cy"], ["qq:cy"])]
    work("undo", target=rest["import"])
    assert stored() == [(["Bob"], ["telegram:2"])]


def test_the_console_picks_a_chat_imports_it_and_undoes_it(persona):
    def finish():
        operations.run(Operation.objects.get(state="queued").pk)

    console, address = signed_in(), f"{HER}import/"
    shown = console.post(address, {"dates": "", "chosen": SimpleUploadedFile("result.json", account("Ann", "Bob"))})
    assert "This file holds 2 chats" in shown.text
    form = {"upload": shown.context["upload"], "chat": "telegram:export/2"}
    assert 'value="telegram:2"' in console.post(address, form).text
    console.post(address, form | {"is0": "qq:bob", "confirm": ""})
    finish()
    assert stored() == [(["Bob"], ["qq:bob"])]

    undo = re.search(r'href="([^"]*undo/[^"]*)"', console.get(address).text)[1]
    assert console.get(undo).context["plan"]["messages"] == 1
    assert signed_in(read_only=True).post(undo, {"undo": ""}).status_code == 403
    console.post(undo, {"undo": ""})
    finish()
    assert stored() == []
