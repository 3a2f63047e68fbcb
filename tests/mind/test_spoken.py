"""What models really write, and what of it may reach a chat."""

from datetime import timedelta

import pytest
from django.utils import timezone

from athena.mind.turn.reply_text import spoken, spoken_so_far
from memory.models import Timer
from tests.support.scripted_model import calls, calls_several, says

NAMES, OTHERS = ["牧濑红莉栖", "Iris"], ["Ann", "小李"]
COPIES = [
    ('[12-29 20:05] you: "Tea at four."', "Tea at four."),
    ('[Tue 20:05] you: "Tea at four.\\nBring \\"the\\" cake."', 'Tea at four.\nBring "the" cake.'),
    ('[周二 20:05] 你: "四点喝茶。"', "四点喝茶。"),
    ('[Tue 20:05] "Iris", answering "Ann: when?": "Tea at four."', "Tea at four."),
    ('"Iris: Tea at four."', "Tea at four."),
    ("[Tue 20:05] Iris: Tea at four.", "Tea at four."),
    ('you: "Tea at four."', "Tea at four."),
    ("牧濑红莉栖: 四点喝茶。", "四点喝茶。"),
    ("牧濑红莉栖：“四点喝茶。”", "四点喝茶。"),
    ("**Iris:** Tea at four.\n**Iris:** Be there.", "Tea at four.\nBe there."),
    ('[Tue 20:05] you: "Tea at four."\n[Tue 20:06] "Ann": "Thanks!"', "Tea at four."),
    ('"Ann": "Tea at four."', "Tea at four."),
    ('"小李"：“四点喝茶。”', "四点喝茶。"),
    ('Tea at four.\n"Ann": "Thanks!"', "Tea at four."),
    ('(you used persona_decide with {"action": "silence"})', ""),
    ('Done.\n| file_read | {"path": "a"} | {"success": true} |', "Done."),
    ("Tea at four. [silent]", "Tea at four."),
    *((marker, "") for marker in ("[silent]", "[Silence].", "[沉默]", "NO_REPLY", "**NO_REPLY**", "[no response]")),
    *(
        (marker, "")
        for marker in ("HEARTBEAT_OK", "<silent/>", "(silence)", "（沉默）", "【不回复】", 'you: "[silent]"')
    ),
]


@pytest.mark.parametrize(("written", "words"), COPIES)
def test_only_her_words_are_left(written, words):
    assert spoken(written, NAMES, OTHERS).words == words


@pytest.mark.parametrize(
    "written",
    [
        "Note: tea is at four.",
        '"tea": "茶"\n"cake": "蛋糕"',
        "Ann: tea is at four.",
        "Happy birthday to you\nHappy birthday to you",
        "[20:05] is when it starts.",
        "You: I'll sleep early\nAlso you: 3 a.m.",
        "It went like this.\nIris: no\nAnn: yes",
        "The bot answers NO_REPLY when it has nothing to say.",
        "（沉默）……好吧。",
        '```\n[Tue 20:05] you: "a log"\n[silent]\n```',
        "| day | plan | who |\n| Mon | tea | Ann |",
        "  two\n\n  paragraphs".strip(),
    ],
)
def test_speech_that_only_looks_like_it_stays(written):
    assert spoken(written, NAMES, OTHERS).words == written


@pytest.mark.parametrize(("written", "words"), [each for each in COPIES if "\\" not in each[0]])
def test_no_draft_shows_what_will_be_taken_out(written, words):
    drafts = {spoken_so_far(written[:end], NAMES, OTHERS) for end in range(len(written) + 1)}
    assert [draft for draft in drafts if not words.startswith(draft)] == []


@pytest.mark.parametrize("way", [says, lambda text: calls("send_message", {"text": text})])
def test_a_chat_gets_her_words_whether_they_come_as_text_or_in_a_call(private, model, way):
    model.will(way('[Tue 20:05] you: "Tea at four."'), way("[silent]"), way('"Ann": "Here."'))
    assert [private.say("When?"), private.say("ok"), private.say("Where?")] == [["Tea at four."], [], ["Here."]]
    assert len(model.requests) == 3
    assert set(private.channel.turns.values_list("state", flat=True)) == {"done"}


def test_her_reason_for_silence_stays_out_of_a_group_and_a_private_goodnight_is_not_lost(group, private, model):
    model.will(says("That was meant for Bo, not me.\n[silent]"), says("Good night.\n[silent]"))
    assert group.say("Bo, are you there?", mentions_persona=True) == []
    assert private.say("night") == ["Good night."]


def test_the_same_words_are_said_once(private, model):
    hello = ("send_message", {"text": "Hello."})
    model.will(calls_several(hello, hello, hello), calls_several(hello, ("persona_introspect", {})), says("hello."))
    assert [private.say("hi"), private.say("hi again")] == [["Hello."], ["Hello."]]


@pytest.mark.parametrize(("word", "in_the_group"), [("chat", "Yes."), ("private", "Not here."), ("Ann", "Not here.")])
def test_a_word_for_a_channel_means_this_chat_unless_it_may_be_an_aside(group, private, model, word, in_the_group):
    answer = calls("send_message", {"text": "Yes.", "channel": word})
    model.will(answer, answer, says("Not here."))
    assert [private.say("Tell me"), group.say("Iris, tell me")] == [["Yes."], [in_the_group]]


def test_a_paragraph_that_a_model_loops_on_is_said_once():
    paragraph = "I am at the desk tonight, and I am not sure what she is looking for. I will ask her to clarify."
    assert spoken(f"{paragraph}\n\n" * 9 + paragraph[:-20]).words == paragraph


@pytest.mark.parametrize("order", [1, -1])
def test_setting_a_reminder_and_saying_so_costs_one_call(private, model, order):
    schedule = ("persona_decide", {"action": "schedule", "in_minutes": 20, "note": "bread"})
    model.will(calls_several(*[schedule, ("send_message", {"text": "Will do."})][::order]))
    assert private.say("Remind me of the bread in 20 minutes") == ["Will do."]
    assert (len(model.requests), Timer.objects.get().text) == (1, "bread")


def test_she_does_not_say_that_a_reminder_is_set_when_it_is_not(private, model):
    schedule = ("persona_decide", {"action": "schedule", "at": "soonish", "note": "bread"})
    model.will(calls_several(("send_message", {"text": "Will do."}), schedule), says("When, exactly?"))
    assert private.say("Remind me of the bread") == ["When, exactly?"]
    assert [each["error_code"] for each in model.tool_results()] == ["FAILED", "FAILED"]


@pytest.mark.parametrize("form", ["%H:%M", "%Y-%m-%dT%H:%M:00Z"])
def test_a_reminder_whose_time_passes_while_the_model_writes_is_due_now(clock, private, model, form):
    due = (timezone.now() + timedelta(minutes=1)).replace(second=0, microsecond=0) + timedelta(minutes=1)

    def slowly(request):
        clock.traveller.move_to(due + timedelta(seconds=2))
        schedule = ("persona_decide", {"action": "schedule", "at": due.strftime(form), "note": "bread"})
        return calls_several(schedule, ("send_message", {"text": "Will do."}))

    clock.jump_to(due - timedelta(seconds=5))
    model.default = slowly
    assert (private.say("Remind me"), Timer.objects.get().due_at) == (["Will do."], due)
