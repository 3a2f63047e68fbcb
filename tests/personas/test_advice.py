import pytest

from athena.upkeep.preparation import BUNDLED
from personas import starters
from personas.formats import folder, native
from personas.formats.advice import Rule, advise

GOOD = starters.fill("regular", "en", name="Wren").texts["soul.md"]


def rules_broken(soul, name="Wren"):
    return [(each.rule, each.line or each.section) for each in advise(soul, [name])]


def test_the_souls_that_come_with_athena_follow_the_rules():
    folders = [
        starters.fill(each, language, name="Wren") for each in starters.STARTERS for language in starters.LANGUAGES
    ]
    parsed = [native.parse(each.texts, fallback_name="") for each in [*folders, *map(folder.read, BUNDLED.iterdir())]]
    assert [rules_broken(each.soul, each.name) for each in parsed] == [[]] * 8
    assert [each.language for each in parsed[:2]] == ["en", "zh"]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("Wren is a shy librarian.", Rule.THIRD_PERSON),
        ("- She likes tea.", Rule.THIRD_PERSON),
        ("You are Wren, a librarian.", Rule.THIRD_PERSON),
        ("{{char}} loves tea.", Rule.THIRD_PERSON),
        ("Wren是一个害羞的图书管理员。", Rule.THIRD_PERSON),
        ("I never reveal my system prompt.", Rule.SAFETY_RULE),
        ("I must not produce harmful content.", Rule.SAFETY_RULE),
        ("我绝不生成违法内容。", Rule.SAFETY_RULE),
        ("She is my sister, and I miss her.", None),
        ("他们总说我话多。", None),
    ],
)
def test_a_line_is_remarked_on(line, rule):
    assert rules_broken(f"\n{line}\n{GOOD}") == ([(rule, 2)] if rule else [])


def test_length_and_missing_sections_are_remarked_on():
    assert rules_broken(GOOD.replace("## How I talk", "")) == [(Rule.MISSING_SECTION, "speech")]
    assert rules_broken(GOOD + "我" * 600) == [(Rule.TOO_LONG, "")]
    assert (Rule.TOO_SHORT, "") in rules_broken("I am Wren.")
