import gettext
import io
import re
import sys
from functools import partial

import pytest
from babel.messages.extract import extract
from babel.messages.pofile import read_po
from django.utils import translation
from django.utils.translation.template import templatize

from athena.core import rows, sql
from athena.core.phrases import MARK, decoded, edited, encoded, phrase, translated
from athena.mind.attention import topics
from athena.mind.attention.lines import Line
from athena.mind.attention.replay import replay
from athena.mind.models import Attention, Turn
from athena.upkeep import program
from personas import mood
from personas.errors import AthenaError, InvalidFile
from personas.options import Options
from tests.console.conftest import HER, words_of
from tests.support.installation import ROOT
from tests.support.scripted_model import refuses

CHINESE = ROOT / "athena/console/locale/zh_Hans"
SOURCES = [
    file for package in ("athena", "personas", "memory", "channels_app") for file in (ROOT / package).rglob("*.py")
]
MARKERS = dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop", "phrase", "tr_phrase"])


def marked_for_translation():
    texts = [file.read_text() for file in SOURCES]
    for file in (ROOT / "templates").rglob("*.html"):
        texts.append("\n".join(line.strip() for line in templatize(file.read_text()).splitlines()))
    return {found[1] for text in texts for found in extract("python", io.BytesIO(text.encode()), MARKERS)}


def test_every_marked_text_is_translated_and_compiled():
    with (CHINESE / "LC_MESSAGES/django.po").open("rb") as file:
        written = {message.id: message.string for message in read_po(file) if message.id}
    with (CHINESE / "LC_MESSAGES/django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert {english for english, chinese in written.items() if chinese} == marked_for_translation()
    assert [english for english, chinese in written.items() if compiled.gettext(english) != chinese] == []


def test_no_translation_asks_for_a_value_that_its_sentence_lacks():
    with (CHINESE / "LC_MESSAGES/django.po").open("rb") as file:
        slots = {each.id: map(int, re.findall(r"\{(\d)", each.string)) for each in read_po(file) if each.id}
    assert [english for english, used in slots.items() if max(used, default=-1) >= english.count("{")] == []


def test_attentions_reasons_moods_and_options_read_in_chinese():
    talk = [
        "ann: anyone seen my bike?",
        "iris: ann, which bike?",
        "ann: the red bike",
        "bob: ann: no",
        "ann: irs, thanks",
    ]
    lines = [
        Line(speaker, number * 10, text) for number, (speaker, text) in enumerate(each.split(": ", 1) for each in talk)
    ]
    decisions = [each["iris"] for dial in ("addressed", "chatty") for each in replay(lines, {"iris": ()}, dial) if each]
    decisions.append(
        topics.weigh(topics.Moment("蜜蜂", 0.5, 5, mood.Mood(1, 1), mood.Traits(extraversion=1), 2, 1), "chatty")
    )
    sentences = [reason for decision in decisions for reason in decision.reasons]
    sentences += [
        mood.in_words(mood.Mood(valence / 5, arousal / 2)) for valence in range(-5, 6) for arousal in range(3)
    ]
    shown = [field for name, field in Options.model_fields.items() if not name.startswith("prompt_")]
    sentences += [text for field in shown for text in (field.title, field.description)]
    with translation.override("zh-hans"):
        assert [
            each for each in sentences if re.search("[a-z]{2} [a-z]{2}", translated(each)) or each == translated(each)
        ] == []


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("zh-hans", "soul.md 第 2 行：`{1}` 已在第 1 行设置过。"),
        ("en", "soul.md, line 2: `{1}` is already set on line 1."),
    ],
)
def test_the_parts_of_a_sentence_stay_as_they_were_written(language, expected):
    error = InvalidFile(phrase("`{}` is already set on line {}.", "{1}", 1), file="soul.md", line=2)
    with translation.override(language):
        assert translated(str(error)) == translated(decoded(encoded(str(error)))) == expected


def test_plain_text_cannot_pose_as_a_phrase():
    forged = encoded(phrase("It was cut off {} times.", 3))
    with translation.override("zh-hans"):
        for text in (forged, f"{MARK}[", "It was cut off 3 times.", "It was cut off {} times."):
            assert translated(decoded(encoded(text))) == text
        assert "She is muted." in translated(phrase("It answered {}: {}", 500, "She is muted."))


@pytest.mark.parametrize("secret", ["sesame", "500: sesame"])
def test_what_is_edited_out_of_a_sentence_is_not_kept_in_its_values(secret):
    cleaned = edited(phrase("It answered {}: {}", 500, "sesame"), lambda text: text.replace(secret, "[key]"))
    assert "sesame" not in encoded(cleaned)


def test_phrases_outlast_the_output_of_a_command(monkeypatch):
    script = """if True:
        import sys
        from athena.core.phrases import for_output, phrase
        sys.exit("Error: " + for_output(phrase("It was cut off {} times.", 3)))"""
    monkeypatch.setattr(program, "command", lambda: [sys.executable, "-c", script])
    monkeypatch.setattr(program, "release_connection", lambda: None)
    with pytest.raises(AthenaError, match=r"^It was cut off 3 times") as raised:
        program.output_of([], lambda _: None)
    with translation.override("zh-hans"):
        assert "cut off" not in translated(str(raised.value))


def test_a_stored_sentence_is_chinese_in_the_console_and_english_over_rest(console, api, private, model):
    model.will(refuses(400, "no such luck"))
    private.say("Hello")
    turn = Turn.objects.get()
    console.cookies["django_language"] = "zh-hans"
    shown = words_of(console.get(f"{HER}turns/{turn.pk}/"))
    assert ("no such luck" in shown, "The model endpoint" in shown, "it answered" in shown) == (True, False, False)
    with translation.override("zh-hans"):
        assert translated(turn.error) in shown
    english = api.get(f"/api/v1/turns/{turn.pk}/", headers={"Accept-Language": "zh-hans"}).json()["error"]
    assert re.fullmatch(r"The model endpoint '.+' failed: it answered 400: .*no such luck.*\.", english)


def test_plain_sql_and_the_orm_store_phrases_alike(private):
    private.post("Hello")
    reasons = [phrase("she wakes from {:.0%}", 0.5), "private chat", f"{MARK}[]"]
    columns = rows.Columns(Attention)
    for write in (partial(rows.update, Attention.objects.get()), Attention.objects.update):
        write(reasons=reasons)
        by_sql = sql.query(f"SELECT {columns} FROM mind_attention attention", columns.first).get()
        for read in (by_sql, Attention.objects.get()):
            assert (read.reasons, read.reasons[0].values) == (reasons, ["50%"])
