from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.mind.attention.topics import Moment, weigh
from athena.mind.models import MoodChange
from athena.upkeep import persona_files
from memory.consolidation import service
from personas.errors import InvalidFile
from personas.mood import Mood, Traits, after_feeling, drifted, resting
from tests.memory.conftest import keeps
from tests.support.scripted_model import calls

AVERAGE, AWFUL = Traits(), Mood(-1, 1)
MOMENT = Moment("bees", 0.41, 0, resting(AVERAGE), AVERAGE, 0, 0)


def urge(**changes):
    return weigh(replace(MOMENT, **changes), "sociable").score


def test_the_resting_point_follows_the_published_equations():
    rest = resting(Traits(openness=1, extraversion=1, agreeableness=0.5, neuroticism=-0.5))
    assert (rest.valence, rest.arousal) == pytest.approx((0.21 + 0.295 + 0.095, (0.15 + 0.15 - 0.285 + 1) / 2))


def test_each_trait_has_its_stated_effect():
    def swing(traits, *, duty=False):
        return -after_feeling(Mood(0, 0.5), AWFUL, traits, was_a_duty=duty).valence

    def left_after_two_hours(traits):
        return (drifted(AWFUL, traits, timedelta(hours=2)).valence - resting(traits).valence) / (
            -1 - resting(traits).valence
        )

    assert urge(traits=Traits(openness=1)) > urge()
    assert swing(Traits(conscientiousness=1), duty=True) > swing(Traits(conscientiousness=1)) == swing(AVERAGE)
    assert urge(traits=Traits(extraversion=1)) > urge()
    assert resting(Traits(agreeableness=1)).valence > resting(AVERAGE).valence
    assert swing(Traits(neuroticism=1)) > swing(AVERAGE)
    assert left_after_two_hours(Traits(neuroticism=1)) > left_after_two_hours(AVERAGE) == pytest.approx(0.5)


def test_mood_company_and_her_own_talk_shift_how_readily_she_joins():
    assert urge(mood=Mood(-0.8, 0.1)) < urge() < urge(mood=Mood(0.8, 0.9))
    assert urge(her_recent_messages=3) < urge() < urge(bond=8)
    assert [weigh(MOMENT, dial).wake for dial in ("sociable", "chatty")] == [False, True]


_TRAITS = st.builds(Traits, *[st.floats(-1, 1)] * 5)


@given(_TRAITS, st.lists(st.tuples(st.floats(-1, 1), st.floats(0, 1)), max_size=8))
def test_mood_stays_in_range_and_comes_back_to_rest(traits, feelings):
    mood = resting(traits)
    for felt in feelings:
        mood = after_feeling(mood, Mood(*felt), traits, was_a_duty=True)
        assert (-1 <= mood.valence <= 1, 0 <= mood.arousal <= 1) == (True, True)
    assert drifted(mood, traits, timedelta(days=3)).valence == pytest.approx(resting(traits).valence, abs=1e-3)


def test_a_feeling_costs_no_call_shows_elsewhere_without_its_cause_and_marks_the_message(private, group, model):
    model.will(calls("send_message", {"text": "Oh no.", "valence": -1, "arousal": "0.9"}))
    assert (private.say("My dog died"), len(model.requests), MoodChange.objects.count()) == (["Oh no."], 1, 1)
    group.say("Iris?")
    assert ("You are uneasy and restless" in model.text_of(), "dog" in model.text_of()) == (True, False)
    model.will(keeps())
    service.consolidate_now(private.channel.pk)
    assert '"My dog died" (this moved you' in model.text_of()


def test_a_nonsense_feeling_does_not_spoil_the_reply(private, model):
    model.will(calls("send_message", {"text": "Hm.", "valence": "sad", "arousal": [1]}))
    assert (private.say("Hi"), MoodChange.objects.count()) == (["Hm."], 0)


def test_traits_come_from_her_file(persona):
    persona_files.edit(
        persona, changes={"persona.yaml": "traits: [kind]\nbig_five: {Extraversion: +0.5}"}, author="tests"
    )
    assert persona.traits == Traits(extraversion=0.5)
    with pytest.raises(InvalidFile, match="line 2: `openness` must be a number from -1 to 1"):
        persona_files.edit(persona, changes={"persona.yaml": "big_five:\n  openness: 80"}, author="tests")
