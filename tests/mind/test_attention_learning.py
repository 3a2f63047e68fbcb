import random
from dataclasses import replace

import pytest

from athena.mind.attention import fits, learning
from athena.mind.attention.learning import Example, Heard, examples, try_a_fit
from athena.mind.attention.lines import Line
from athena.mind.models import AttentionFit, AttentionMark
from athena.upkeep import operations, periodic
from channels_app import outbox
from channels_app.models import Message
from tests.console.conftest import HER, signed_in, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import says


def labelled(count, rule, *, is_marked=False, seed=0):
    """Lines that the shipped model gives 27%, half of them questions."""
    dice = random.Random(seed)
    asks = [dice.random() < 0.5 for _ in range(count)]
    return [Example({"always": 1, "asks": each}, -1, rule(each, dice), is_marked) for each in asks]


def questions(asks, _):
    return asks


def statements(asks, _):
    return not asks


def test_a_habit_that_lasts_is_learned():
    trial = try_a_fit(labelled(100, questions), {})
    assert (trial.is_better, trial.later_labels, trial.new_score, trial.weights["asks"] > 1) == (True, 30, 1, True)


def test_a_fit_that_fails_on_later_messages_is_not_used():
    trial = try_a_fit([*labelled(70, questions), *labelled(30, statements)], {})
    assert (trial.weights, trial.new_score < trial.old_score) == ({}, True)


def test_noise_is_seldom_taken_for_a_habit():
    noise = (labelled(80, lambda _, dice: dice.random() < 0.3, seed=seed) for seed in range(40))
    assert sum(try_a_fit(each, {}).is_better for each in noise) <= 2


def test_an_earlier_fit_stays_until_it_is_beaten_and_goes_once_the_shipped_model_beats_it():
    earlier = try_a_fit(labelled(100, questions), {}).weights
    assert try_a_fit(labelled(100, questions, seed=1), earlier).weights == earlier
    assert try_a_fit([*labelled(70, questions), *labelled(30, statements)], earlier).weights == {}


def test_a_group_that_ats_her_all_day_does_not_teach_her_to_wake_for_everything():
    ats, plain = labelled(300, lambda asks, dice: asks or dice.random() < 0.6), labelled(300, lambda *_: None)
    trial = try_a_fit([each for pair in zip(ats, plain, strict=True) for each in pair], {})
    weights = learning._fit([*ats, *plain])
    assert trial.later_labels == 90
    assert weights["always"] + weights["asks"] / 2 < 0.3


def test_marks_do_move_the_level():
    trial = try_a_fit(labelled(100, lambda _, dice: dice.random() < 0.8, is_marked=True), {})
    assert trial.weights["always"] > 1


def test_too_few_labels_change_nothing():
    trial = try_a_fit(labelled(learning.FEWEST_LABELS - 1, questions), {"asks": 1})
    assert (trial.weights, trial.new_score) == ({"asks": 1}, None)


def test_the_example_is_the_line_without_its_quote_or_at():
    start = [Heard(Line("bob", 0, "早"), "bob"), Heard(Line("her", 5, "早上好"), "iris")]
    plain = Heard(Line("ann", 9, "吃了没"), "ann")
    ways = [
        plain,
        replace(plain, line=replace(plain.line, quotes="her")),
        replace(plain, line=replace(plain.line, text="@Iris 吃了没"), mentions_her=True),
        replace(plain, line=replace(plain.line, quotes="bob")),
        replace(plain, line=replace(plain.line, text="@Bob Lee 吃了没", mentions=("Bob Lee",))),
        replace(plain, line=replace(plain.line, quotes="her"), mark=False),
    ]
    found = [list(examples([*start, each], "her", ["iris"]))[-1] for each in ways]
    assert [each.is_for_her for each in found] == [None, True, True, False, False, False]
    assert all(each.signs == found[0].signs for each in found)


def a_round(group, number, *, quotes):
    """In this group, whoever speaks straight after her is talking to Bob, and the next person answers her."""
    asked = group.post(f"Iris 第{number}题怎么做", by="bob")
    outbox.add(group.channel, [outbox.Bubble("先画一张图")], answers=asked)
    hers = group.channel.messages.latest("position")
    aside = group.post("那你画好了吗", by="cyd", reply_to=asked.external_id if quotes else None)
    return aside, group.post("还是不会", by="dee", reply_to=hers.external_id if quotes else None)


def test_a_group_teaches_her_its_habits_in_the_background(group, persona, api, monkeypatch):
    monkeypatch.setattr(fits, "NEW_MESSAGES", 150)
    other = Chat(persona, "qq:other", "group")
    for number in range(37):
        a_round(group, number, quotes=True)
    periodic.make_round()
    assert not AttentionFit.objects.exists()
    before = [each.attention for each in a_round(group, 37, quotes=False)]
    periodic.make_round()
    after, elsewhere = ([each.attention for each in a_round(chat, 38, quotes=False)] for chat in (group, other))
    assert [[each.wake for each in pair] for pair in (before, after)] == [[True, False], [False, True]]
    assert ["the chance is adjusted to this group" in each[1].reasons for each in (after, elsewhere)] == [True, False]

    fit = AttentionFit.objects.get()
    periodic.make_round()
    assert AttentionFit.objects.get().tried_at == fit.tried_at
    [listed] = api.get("/api/v1/attention/fits/").json()["results"]
    assert (listed["channel"], listed["is_better"], listed["new_score"]) == ("qq:garden", True, fit.new_score)
    scores = f"The new fit {fit.labels} Scored on the last {fit.later_labels} {fit.old_score:.2f} {fit.new_score:.2f}"
    assert scores in words_of(signed_in().get(f"{HER}attention/"))


@pytest.fixture
def follow_up(group, model):
    model.will(says("Here."))
    group.say("Iris?")
    return group.post("what a day", id="theirs")


def test_a_mark_in_the_console_is_shown_learned_from_and_taken_away(follow_up):
    console, address = signed_in(), f"{HER}attention/mark/{follow_up.pk}/"
    assert signed_in(read_only=True).post(address, {"for_her": "no"}).status_code == 403
    answer = console.post(address, {"for_her": "no"}, follow=True)
    assert 'aria-pressed="true">This was not for her' in answer.text
    periodic.make_round()
    assert (AttentionMark.objects.get().is_for_her, AttentionFit.objects.get().labels) == (False, 1)
    console.post(address, {"for_her": ""})
    periodic.make_round()
    assert (AttentionMark.objects.count(), AttentionFit.objects.get().labels) == (0, 0)


def test_a_mark_over_rest_goes_when_its_message_is_forgotten(follow_up, api, private):
    def mark(id, channel="qq:garden"):
        said = {"persona": "iris", "channel": channel, "id": id, "is_for_her": True}
        return api.post("/api/v1/attention/marks/", said).status_code

    alone, hers = private.post("hello"), Message.objects.get(sender=None)
    refused = [mark("nothing"), mark(hers.external_id), mark(alone.external_id, str(private.key))]
    assert (refused, mark("theirs"), AttentionMark.objects.get().is_for_her) == ([404, 400, 400], 204, True)
    receipt = api.post("/api/v1/forget/", {"persona": "iris", "channel": "qq:garden", "messages": ["theirs"]})
    operations.run(receipt.json()["operation"])
    assert (Message.objects.filter(pk=follow_up.pk).exists(), AttentionMark.objects.exists()) == (False, False)
