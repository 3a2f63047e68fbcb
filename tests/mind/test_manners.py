import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.mind.models import Turn
from athena.mind.turn import model_calls
from channels_app import chats
from channels_app.bubbles import split_bubbles
from memory.models import Timer
from tests.support.scripted_model import calls, calls_several, says

LEAD = "I went down to the harbour this morning and there was nobody there at all. "
CHINESE = "今天早上我去了一趟码头，那里一个人都没有，风还特别大。"


@pytest.mark.parametrize(
    ("filler", "whole"),
    [
        (LEAD, "See https://example.com/a?b=1.5 for the times."),
        (CHINESE, "她说：“你好！”然后走了。"),
        (CHINESE, "看这里 https://example.com/a?b=1.5!x 就行。"),
        (LEAD, 'He said "Stop. Wait. Not yet." and left.'),
        (LEAD, "Ask Dr. Holm, e.g. on Monday."),
        (LEAD, "Run:\n```\nmake. Then\n\nmake install\n```"),
        (LEAD, "Bring these:\n1. Rope. A long one.\n2. Tea"),
    ],
)
def test_bubbles_do_not_break_links_quotes_or_code(filler, whole):
    bubbles = split_bubbles(f"{filler * 2}{whole}\n\n{filler * 2}", 20)
    assert len(bubbles) > 2
    assert any(whole in bubble for bubble in bubbles)
    assert not any(bubble[0] in "”」)）" for bubble in bubbles)


@given(
    st.lists(
        st.sampled_from([LEAD, CHINESE, "“", "”", "！", "\n\n", "```", " ", "(", "1. ", "http://a.b/c. "]), min_size=1
    ),
    st.integers(1, 6),
)
def test_splitting_loses_only_white_space(pieces, most):
    bubbles = split_bubbles(text := "".join(pieces), most)
    assert ("".join("".join(bubbles).split()), len(bubbles) <= most) == ("".join(text.split()), True)


def test_a_long_reply_goes_out_in_order_and_a_short_one_whole(private, model):
    model.will(says(LEAD * 4), says("Yes. No. Maybe."))
    bubbles = private.say("Tell me")
    assert (len(bubbles) > 1, " ".join(bubbles)) == (True, (LEAD * 4).strip())
    assert private.say("Well?") == ["Yes. No. Maybe."]


@pytest.fixture
def meanwhile(monkeypatch):
    """Things that happen while the model is thinking, one for each call."""
    happenings = []
    record = "athena.mind.traces.trace_store.record_reply"
    monkeypatch.setattr(record, lambda *_: happenings and happenings.pop(0)())
    return happenings


@pytest.mark.parametrize("stale", [says("Try the blue pot."), calls("send_message", {"text": "Try the blue pot."})])
def test_she_sees_new_messages_before_a_stale_reply_goes_out(private, model, meanwhile, stale):
    meanwhile.append(lambda: private.post("Never mind, found it"))
    model.will(stale, says("Good."))
    assert (private.say("Where is my key?"), Turn.objects.count()) == (["Good."], 1)
    assert all(text in model.text_of() for text in ("Never mind, found it", 'not been sent: "Try the blue pot."'))


def test_others_talk_counts_when_she_was_slow_and_she_still_gets_a_word_in(group, model, meanwhile, monkeypatch):
    def others():
        group.post("found it", by="bob")
        group.post("great", by="cyd")

    meanwhile.extend([others] * 9)
    monkeypatch.setattr(model_calls, "SLOW_SECONDS", 600)
    assert (group.say("Iris, where is it?"), len(model.requests)) == (["Hello."], 1)
    monkeypatch.setattr(model_calls, "SLOW_SECONDS", 0)
    chats.change_settings(group.channel, dial="addressed")
    assert (group.say("Iris, and now?"), len(model.requests)) == (["Hello."], 4)


def test_an_exchange_with_a_bot_ends_until_a_person_speaks(group, model):
    def bot_round():
        return [len(group.say("Iris, and you?", by="bot", sender_is_bot=True, mentions_persona=True)) for _ in range(7)]

    assert bot_round() == [1, 1, 1, 1, 0, 0, 0]
    assert group.say("Iris, stop that") == ["Hello."]
    assert bot_round() == [1, 1, 1, 0, 0, 0, 0]


def test_a_reply_that_also_acts_is_not_held(private, model, meanwhile):
    meanwhile.append(lambda: private.post("thanks"))
    timer = ("persona_decide", {"action": "schedule", "in_minutes": 5, "note": "tea"})
    model.will(calls_several(timer, ("send_message", {"text": "Set."})))
    assert (private.say("Remind me")[0], Timer.objects.count()) == ("Set.", 1)
