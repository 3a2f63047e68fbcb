"""A persona is exported and imported again, and every stored thing is compared."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps

from athena.mind import switches
from athena.mind.attention import interests
from athena.mind.models import Stimulus, Switch
from athena.tools.pictures import appearance, stickers
from athena.upkeep import configuration, persona_files, persona_transfer
from athena.upkeep.records.tables import TABLES
from channels_app.models import Channel
from memory.audience import audience_in
from memory.knowledge import documents
from memory.models import Entry
from memory.search import vectors
from personas.config import own_values
from personas.errors import AthenaError
from personas.formats import detection
from personas.models import Persona
from tests.support.chat import Chat
from tests.support.lived_in import live_a_little
from tests.support.pictures import picture_of
from tests.support.scripted_model import says

pytestmark = pytest.mark.django_db(transaction=True)

# Each with the lookup that leads to her, and the fields that are not compared.
BELONGINGS = {
    "personas.Persona": ("pk", ["slug", "created_at"]),
    "personas.PersonaFile": ("persona", []),
    "personas.LoreEntry": ("persona", ["vector", "embedder"]),
    "personas.SoulRevision": ("persona", []),
    "personas.StoredOption": ("persona", []),
    "channels_app.Account": ("persona", []),
    "memory.Document": ("persona", ["operation", "created_at"]),
    "memory.Passage": ("persona", ["origins", "happened_at", "created_at", "updated_at"]),
    "tools.Sticker": ("persona", ["vector", "embedder"]),
    "tools.Appearance": ("persona", ["turn"]),
}
MADE_AFRESH = "memory.Entry memory.Term memory.Vector memory.VectorSpace"
# `records.left_behind` tells the operator of these.
LEFT_BEHIND = """
personas.Route personas.ModelCall personas.Presence channels_app.Delivery channels_app.Token channels_app.UserToken
channels_app.Bookmark channels_app.LinkCode channels_app.ClaimCode channels_app.Connection channels_app.Admission
channels_app.ReplyWindow memory.WrittenFile memory.WorkBrief memory.StickerOffer safety.Confirmation mind.Attention
mind.LaneLease mind.Turn mind.Stimulus mind.Step mind.PromptPart mind.ToolCall mind.ToolCall_deliveries mind.MoodChange
tools.Work tools.Work_deliveries upkeep.Operation upkeep.PrunedDelivery upkeep.PrunedTurn upkeep.Alert
"""


def is_hers(model, seen=()):
    targets = {each.related_model for each in model._meta.concrete_fields if each.is_relation} - {model, *seen}
    return model is Persona or any(is_hers(each, (*seen, model)) for each in targets)


def test_every_model_that_is_hers_moves_or_is_said_to_stay():
    hers = {each._meta.label for each in apps.get_models(include_auto_created=True) if is_hers(each)}
    hers -= {each._meta.label for each in apps.get_models() if each._meta.proxy}
    moving = {*BELONGINGS, *(table.model._meta.label for table in TABLES)}
    assert hers == moving | {*MADE_AFRESH.split(), *LEFT_BEHIND.split()}


def stored(persona):
    """Every row, with each id replaced by its row's place among hers."""
    found = {
        apps.get_model(label): (apps.get_model(label).objects.filter(**{owner: persona.pk}).order_by("pk"), without)
        for label, (owner, without) in BELONGINGS.items()
    } | {table.model: (table.rows_of(persona), table.without) for table in TABLES}
    places = {model: {row.pk: place for place, row in enumerate(rows)} for model, (rows, _) in found.items()}

    def value(row, field):
        held = field.value_from_object(row)
        if field.name == "origins":
            return [places[Channel][each] for each in held]
        if field.is_relation and held is not None:
            return places[field.related_model].get(held, "gone")
        return bytes(held) if isinstance(held, memoryview) else held

    def rows_of(model, rows, without):
        fields = [each for each in model._meta.concrete_fields if each.name not in ("id", "memory_ptr", *without)]
        told = ({each.name: value(row, each) for each in fields} for row in rows)
        return sorted((each for each in told if "gone" not in each.values() or "reply_to" in each), key=str)

    return {model._meta.label: rows_of(model, *rest) for model, rest in found.items()}


def zipped(persona, **options):
    return persona_transfer.export(Persona.objects.get(pk=persona.pk), "zip", **options).content


def bring(content, slug="moved"):
    return persona_transfer.bring_in(detection.read_upload([("her.zip", content)]), slug=slug, author="test")


def changed(content, path, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (data := change(old.read(name)) if name.endswith(path) else old.read(name)) is not None:
                new.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def equipped(persona):
    configuration.configure(persona, {"time_zone": "Asia/Shanghai"})
    persona_files.edit(persona, changes={"soul.md": "I am Iris, and I keep bees.\n"}, author="ann", reason="Bees")
    stickers.add(persona, picture_of("blue"), "a blue square")
    appearance.revise(persona, description="Tall.", reference=picture_of("red"), author="ann")
    switches.flip("skill:sums", persona=persona, channel=None, is_on=False)
    documents.fill(persona.documents.create(name="Rules"), ["Rules: no spam."], None)
    return persona


def test_she_comes_back_whole(equipped, model, endpoint):
    live_a_little(equipped, model)
    before = stored(equipped)
    after = stored(bring(zipped(equipped, with_memories=True)))

    assert all(before[label] for label in [*BELONGINGS, "memory.Fact", "memory.Timer", "tools.TaskFile", "mind.Switch"])
    assert after == before


def test_each_memory_keeps_its_audience(equipped, model, endpoint):
    live_a_little(equipped, model)
    moved = bring(zipped(equipped, with_memories=True))

    def heard(persona):
        entries = Entry.objects.exclude(message__delivery__state__in=["waiting", "failed", "cancelled"])
        return {
            str(each.key): sorted(
                str(entry.memory or entry.message) for entry in audience_in(persona.pk, each).narrow(entries)
            )
            for each in persona.channels.all()
        }

    assert heard(moved) == heard(equipped)
    assert len({str(each) for each in heard(moved).values()}) > 2


def test_she_goes_on_talking_where_she_left_off(persona, private, model):
    model.will(says("Noted."), says("Tomatoes."))
    private.say("I grow tomatoes.")
    moved = bring(zipped(persona, with_memories=True))

    assert Chat(moved, str(private.key), "private", private.sender).say("What do I grow?") == ["Tomatoes."]
    assert "I grow tomatoes." in json.dumps(model.requests[-1], default=str)
    assert moved.presence.timers_are_paused


def test_without_her_memories_nothing_of_a_chat_is_in_the_file(equipped, private):
    private.post("My PIN is 4711.")
    documents.fill(equipped.documents.create(name="Staff"), ["The door code is 4711."], [str(private.key)])
    found = detection.read_upload([("her.zip", content := zipped(equipped))])

    assert not any(b"4711" in data for path, data in found.records.files.items() if "pictures" not in path)
    shown = detection.preview(found)
    assert {"Stickers: 1", "Versions of her appearance: 1", "The setting time_zone = Asia/Shanghai"} < {
        *shown["records"]
    }
    assert shown["not_carried"][0].startswith("Her chats, people and memories")
    moved = bring(content)
    assert Switch.objects.filter(persona=moved, subject="skill:sums", is_on=False).exists()


def test_the_preview_names_her_owners(persona, private):
    private.post("Hello.")
    private.give_role(private.sender, "owner")
    shown = detection.preview(detection.read_upload([("her.zip", zipped(persona, with_memories=True))]))
    assert f"{private.key.platform}:{private.sender} has the role owner" in shown["records"]


def test_importing_her_over_herself_adds_nothing(equipped):
    before = stored(equipped)
    bring(zipped(equipped), equipped.slug)
    after = stored(equipped)
    for label in ("tools.Sticker", "tools.Appearance", "memory.Passage", "personas.StoredOption"):
        assert after[label] == before[label]


def test_a_file_cannot_give_her_this_machine(equipped):
    def widen(data):
        return json.dumps(json.loads(data) | {"settings": {"shell_enabled": True, "prompt_file": "secret.txt"}})

    content = changed(zipped(equipped), "belongings.json", widen)
    assert "The setting shell_enabled" in detection.preview(detection.read_upload([("her.zip", content)]))["unused"]
    assert own_values(bring(content)) == {}


def test_two_pasts_are_not_merged(persona, private):
    private.post("Hello.")
    with pytest.raises(AthenaError, match="Import her as a new persona"):
        bring(zipped(persona, with_memories=True), persona.slug)


@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        ("belongings.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "format"),
        (".png", lambda data: None, "is missing"),
        ("chats.jsonl", lambda data: None, "memberships.jsonl.*points at a row"),
        ("messages.jsonl", lambda data: data[:-20], "messages.jsonl.*not valid JSON"),
        ("messages.jsonl", lambda data: data.replace(b'"time": "', b'"time": "x'), "messages.jsonl.*damaged"),
        ("people.jsonl", lambda data: data.replace(b"guest", b"king"), "role cannot be king"),
    ],
)
def test_damaged_records_are_refused_and_store_nothing(equipped, private, path, change, cause):
    private.post("Hello.")
    with pytest.raises(AthenaError, match=cause):
        bring(changed(zipped(equipped, with_memories=True), path, change))
    assert not Persona.objects.filter(slug="moved").exists()


def test_an_export_of_the_first_format_opens_whole(db):
    found = detection.read_path(Path(__file__).parents[1] / "stored/persona-1.zip")
    moved = persona_transfer.bring_in(found, slug="moved", author="test")
    written = {name: len(list(found.records.rows(name))) for name in found.records.tables}
    assert {table.name: count for table in TABLES if (count := table.rows_of(moved).count())} == written
    assert (moved.stickers.count(), moved.revisions.count(), len(written) > 20) == (2, 2, True)


def test_she_does_not_join_in_on_talk_from_before_she_moved(real_embedder, persona, group):
    persona_files.edit(persona, changes={"persona.yaml": "interests: [beekeeping]"}, author="ann")
    for line in ("My bees swarmed", "Beekeeping is hard work", "Which hive suits a new beekeeper?"):
        group.post(line)
    moved = bring(zipped(persona, with_memories=True))
    vectors.embed_missing(moved.pk)
    interests.consider(moved.channels.get())
    assert not Stimulus.objects.filter(persona=moved).exists()
