import ast
import gettext
import io
import json
import re

import pytest
from babel.messages.extract import extract
from babel.messages.pofile import read_po
from django.utils import translation
from django.utils.translation.template import templatize

from athena.console.recorded import LOCALES, translated
from athena.mind.attention import topics
from athena.mind.attention.lines import Line
from athena.mind.attention.replay import replay
from personas import mood
from personas.options import Options
from tests.support.installation import ROOT

CHINESE = LOCALES / "zh_Hans"
SOURCES = [
    file for package in ("athena", "personas", "memory", "channels_app") for file in (ROOT / package).rglob("*.py")
]
MARKERS = dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop"])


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


def test_every_recorded_sentence_is_still_written_somewhere():
    literals = (node for file in SOURCES for node in ast.walk(ast.parse(file.read_text())))
    source = "\n".join(
        node.value for node in literals if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    table = json.loads((CHINESE / "recorded.json").read_text())
    assert [english for english in table if not all(piece.strip(". ") in source for piece in english.split("{}"))] == []
    slots = {english: map(int, re.findall(r"\{(\d)", chinese)) for english, chinese in table.items()}
    assert [english for english, used in slots.items() if max(used, default=-1) >= english.count("{}")] == []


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
    with translation.override(language):
        assert translated("soul.md, line 2: `{1}` is already set on line 1.") == expected
