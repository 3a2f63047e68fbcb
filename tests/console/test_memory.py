import pytest

from athena.console.memory.memory_forms import ADDABLE, FIELDS
from athena.upkeep import operations
from athena.upkeep.models import Operation
from channels_app.models import Message, Person
from memory.corrections import add_memories
from memory.models import Fact, Memory
from tests.console.conftest import HER, words_of


def found(console, query, channel=None):
    return words_of(console.get(f"{HER}search/", {"q": query, "channel": channel.pk if channel else ""}))


def test_search_finds_only_what_she_could_in_that_channel(console, private, group):
    private.post("My birthday is on the ninth")
    group.post("hello", by="bob")
    assert ["ninth" in found(console, "birthday", each) for each in (private.channel, group.channel, None)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("kind", ADDABLE)
def test_each_kind_is_added_and_corrected(console, group, kind):
    group.post("hello")
    group.post("hello", by="bob")

    def written(word):
        return dict.fromkeys(FIELDS[kind], word) | {"aspect": "", "closeness": 4, "person": "qq:ann", "other": "qq:bob"}

    page = console.post(f"{HER}memories/add/{kind}/", written("quince") | {"where": group.channel.pk})["Location"]
    assert "only in qq:garden" in words_of(console.get(page))
    assert "quince" in console.get(f"{page}correct/").text
    console.post(f"{page}correct/", written("medlar"))
    memory = Memory.objects.get(is_authored=False)
    assert ("medlar" in memory.text, "quince" in memory.text, memory.origins) == (True, False, [group.channel.pk])


def test_a_correction_keeps_its_sources_and_is_what_she_finds(console, private, persona):
    told = private.post("I have moved")
    fact = {"subject": "Ann", "relation": "lives in", "value": "Oslo", "sources": [told.external_id]}
    [kept] = add_memories(persona, private.channel, {"facts": [fact]})
    console.post(f"{HER}memories/{kept.pk}/correct/", fact | {"value": "Bergen"})
    assert list(Fact.objects.get().sources.all()) == [told]
    assert "lives in Bergen" in found(console, "Bergen", private.channel)


def test_a_memory_needs_its_audience_chosen_and_room(console, configure):
    assert "required" in console.post(f"{HER}memories/add/diary/", {"text": "A quiet day"}).text
    configure(diary_capacity=0)
    refused = console.post(f"{HER}memories/add/diary/", {"text": "A quiet day", "where": "anywhere"}).text
    assert ("is full" in refused, "A quiet day" in refused, Memory.objects.filter(kind="diary").count()) == (
        True,
        True,
        0,
    )


def test_forgetting_shows_a_preview_needs_a_yes_and_leaves_no_name_in_the_audit_log(console, private):
    private.post("My oboe is lost", name="Annika")
    page = f"{HER}memories/forget/person/{Person.objects.get().pk}/"
    console.post(f"{HER}roles/", {"identity": "qq:ann", "role": "trusted"})
    assert "Annika" in console.get("/admin/audit/").text
    assert "My oboe is lost" in console.post(page).text
    assert not Operation.objects.exists()

    assert "Submitted Forgetting" in words_of(console.post(page, {"sure": "on"}, follow=True))
    operations.run(Operation.objects.get().pk)
    assert "Done Forgetting" in words_of(console.get(f"{HER}work/"))
    assert (Message.objects.count(), "Annika" in console.get("/admin/audit/").text) == (0, False)


def test_accounts_are_linked_and_unlinked(console, group):
    ann, bob = (group.post("hello", by=name).sender for name in ("ann", "bob"))
    page = f"{HER}people/{ann.person_id}/"
    assert "knows nobody" in console.post(page, {"same_as": "qq:eve"}, follow=True).text
    console.post(page, {"same_as": "qq:bob"})
    assert Person.objects.count() == 1
    console.post(page, {"unlink": bob.pk})
    assert Person.objects.count() == 2


def test_the_graph_draws_the_closer_nearer(console, group, persona):
    for name in ("ann", "bob", "cy"):
        group.post("hello", by=name)
    bonds = [
        {"person": "qq:ann", "closeness": 1},
        {"person": "qq:ann", "closeness": 9},
        {"person": "qq:bob", "closeness": 2},
    ]
    add_memories(
        persona,
        group.channel,
        {"relationships": bonds, "ties": [{"people": ["qq:bob", "qq:cy"], "description": "twins"}]},
    )
    response = console.get(f"{HER}relationships/")
    nearest_first = sorted(response.context["nodes"], key=lambda node: (node.x / 1.35) ** 2 + node.y**2)
    assert [node.name for node in nearest_first] == ["Ann", "Bob", "Cy"]
    assert response.text.count('class="tie"') == 1


def test_a_fact_whose_subject_is_corrected_moves_to_that_person(console, group, persona):
    bob = [group.post("hello", by=name) for name in ("ann", "bob")][1].sender.person
    fact = {"subject": "qq:ann", "relation": "plays", "value": "oboe"}
    [kept] = add_memories(persona, group.channel, {"facts": [fact]})
    console.post(f"{HER}memories/{kept.pk}/correct/", fact | {"subject": "Bob"})
    assert Fact.objects.get().person == bob
