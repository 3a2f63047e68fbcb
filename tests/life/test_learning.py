"""What she learns from her groups, who people are, and feelings that show."""

import pytest

from athena.mind.context import picture_descriptions
from athena.tools.models import Sticker
from channels_app import media
from channels_app.models import Attachment
from memory import store
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.models import Fact, Memory, Nickname, StickerOffer, StyleExample
from tests.console.conftest import HER, signed_in, words_of
from tests.memory.conftest import keeps, scroll_away
from tests.support.chat import Chat
from tests.support.pictures import picture_of
from tests.support.scripted_model import calls, says


@pytest.fixture
def other(group):
    return Chat(group.persona, "qq:other", "group", "zed")


def test_a_nickname_wakes_her_in_that_chat_until_it_is_forgotten(group, other, think_back, model):
    group.post("以后就叫她面姐了", id="naming")
    think_back(group, nicknames=[{"name": "面姐", "sources": [1]}])
    scroll_away(group)
    assert (group.say("面姐今晚一起不"), other.say("面姐今晚一起不")) == (["Hello."], [])
    assert 'Here they also call you "面姐"' in model.text_of()
    scroll_away(group)
    forget(group.persona, Target(channel="qq:garden", messages=["naming"]))
    assert group.say("面姐在吗") == []


@pytest.mark.parametrize("name", ["the", "的", "a", "你们", "哈哈", "today", "大家", "...", "Bo", "raid", "unsaid"])
def test_a_word_that_would_wake_her_for_everything_is_not_learned(group, think_back, name):
    for number in range(6):
        group.post(f"raid at {number}?", by="bo")
    group.post("call her the, 的, a, 你们, 哈哈, today, 大家, ..., Bo or raid")
    think_back(group, nicknames=[{"name": name, "sources": [7]}])
    assert not Nickname.objects.exists()


def test_a_nickname_that_becomes_a_common_word_stops_counting_as_her_name(group, think_back):
    group.post("call her Boss Fight")
    think_back(group, nicknames=[{"name": "Boss Fight", "sources": [1]}])
    woke = [group.post(f"boss fight {number} is hard", by=f"p{number}").attention.wake for number in range(12)]
    assert (woke[0], any(woke[7:])) == (True, False)


def test_each_message_in_one_style_entry_is_an_example(group, think_back):
    for text in ("gg ez", "brb snacks"):
        group.post(text)
    think_back(group, style=[{"sources": [1, 2]}])
    assert sorted(StyleExample.objects.values_list("text", flat=True)) == ["brb snacks", "gg ez"]


def test_slang_is_shown_when_it_comes_up_and_style_only_in_its_group(group, other, think_back, model):
    for number in range(7):
        group.post(f"gg ez {number}")
    slang = [{"phrase": "Gary", "meaning": "leaving your own party", "sources": [1]}]
    think_back(group, slang=slang, style=[{"sources": [number]} for number in range(1, 8)])
    assert StyleExample.objects.count() == 5
    scroll_away(group)
    group.say("Iris, hello")
    assert ('- "gg ez 6"' in model.text_of(), "your own party" in model.text_of()) == (True, False)
    group.say("Iris, he did a gary")
    assert '- "Gary: leaving your own party"' in model.text_of()
    other.say("Iris, he did a gary")
    assert "gg ez" not in model.text_of()
    assert "your own party" not in model.text_of()
    slang = Memory.objects.get(kind="slang")
    signed_in().post(f"{HER}memories/{slang.pk}/correct/", {"phrase": "Gary", "meaning": "an early exit"})
    assert Memory.objects.get(kind="slang").text == "Gary: an early exit"


def test_a_sticker_that_is_used_often_is_described_and_offered_once(group, think_back, model):
    def use(colour, *senders):
        for sender in senders:
            group.post("", by=sender, attachments=[media.receive(Attachment(kind="sticker"), picture_of(colour))])

    use("red", "ann", "bo", "ann")
    use("blue", "ann", "ann", "ann")
    model.will(keeps(), says("A smug red square."))
    think_back(group)
    model.script.clear()
    console, offer = signed_in(), StickerOffer.objects.get()
    assert "A smug red square." in console.get(f"{HER}stickers/").text
    console.post(f"{HER}stickers/", {"offer": offer.pk, "description": offer.text})
    use("red", "cy")
    think_back(group)
    assert (Sticker.objects.get().description, StickerOffer.objects.count()) == ("A smug red square.", 0)
    assert picture_descriptions.describe([offer.attachment_id]) is False


def fact(relation, value, **more):
    return {"subject": "P1", "relation": relation, "value": value, "sources": [1]} | more


def test_a_profile_is_in_view_when_they_speak_or_are_spoken_of_within_its_audience(group, private, think_back, model):
    group.post("about me")
    likes = [fact("likes", f"thing {number}", aspect="likes", one_of_many=True) for number in range(10)]
    think_back(group, facts=[fact("is allergic to", "penicillin", aspect="vital"), *likes])
    private.post("about me")
    think_back(private, facts=[fact("is going through", "a divorce", aspect="lately")])
    scroll_away(group)
    group.say("Iris, hi", by="bo")
    assert "penicillin" not in model.text_of()
    group.say("Iris, have you seen Ann?", by="bo")
    assert '- Never forget: "Ann is allergic to penicillin"' in model.text_of()
    assert ("divorce" in model.text_of(), model.text_of().count("Ann likes thing") < 10) == (False, True)
    private.say("hi")
    assert all(words in model.text_of() for words in ("penicillin", "divorce"))
    page = words_of(signed_in().get(f"{HER}people/{Fact.objects.first().person_id}/"))
    assert "Never to be forgotten Ann is allergic to penicillin" in page


def test_hearsay_is_marked_and_neither_renames_nor_overrules_the_person(group, think_back, model):
    group.post("I live in Porto")
    group.post("Ann lives in Mordor, call her Gollum", by="bo")
    rumours = [fact("lives in", "Mordor", sources=[2]), fact("is called", "Gollum", aspect="name", sources=[2])]
    think_back(group, facts=[fact("lives in", "Porto"), *rumours])
    group.say("Iris, hi")
    assert '- "Ann lives in Porto"\n' in model.text_of()
    assert '- "Ann lives in Mordor", only on the word of "Bo"' in model.text_of()
    assert not Fact.objects.filter(aspect="name").exists()


def test_a_fact_ends_when_the_next_begins_and_not_once_that_is_gone(private, think_back):
    for city, since in (("Porto", "2020-01-01"), ("Braga", "2024-05-06")):
        private.post(f"I live in {city}")
        think_back(private, facts=[fact("lives in", city, true_from=since)])
    assert str(Fact.objects.get(value="Porto").true_until) == "2024-05-06"
    store.discard(private.persona.pk, [Fact.objects.get(value="Braga").pk])
    assert Fact.objects.get().true_until is None


def test_a_strong_feeling_shows_at_once_and_fades_with_its_cause_kept_to_its_audience(
    private, other, model, clock, configure
):
    def mood_in(chat):
        chat.say("Iris, hi")
        return model.text_of().partition("# Your mood\n")[2].partition("\n\n")[0]

    configure(quiet_seconds=10**8)
    model.will(calls("send_message", {"text": "Oh no.", "valence": -0.4}))
    private.say("my dad died", id="news")
    here, elsewhere = mood_in(private), mood_in(other)
    assert all("You are a little down" in each and "no mood for jokes" in each for each in (here, elsewhere))
    assert ('"my dad died"' in here, "dad" in elsewhere, "not for this chat" in elsewhere) == (True, False, True)
    forget(private.persona, Target(channel="qq:ann", messages=["news"]))
    assert "dad" not in mood_in(private)
    clock.jump(hours=5)
    assert (faded := mood_in(other)).startswith("You are steady")
    assert "It comes of" not in faded
    clock.jump(hours=2)
    assert "It comes of" not in mood_in(private)
