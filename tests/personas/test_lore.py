import pytest

from personas.formats import lorebooks
from personas.formats.json_files import Loose
from personas.lore import macros
from personas.lore.selection import EntryInBook, choose


def chosen(entries, *talk, tokens=1000, related=(), **book):
    """Entries are World Info's, and each one's content defaults to its number."""
    listed = {str(number): {"content": str(number)} | each for number, each in enumerate(entries)}
    read = lorebooks.read(Loose({"entries": listed, **book}, "book"))
    shelf = [EntryInBook(each, "book") for each in read.entries]
    return choose(shelf, talk, unread=1, related=related, tokens=tokens, budgets={"book": read.tokens})


@pytest.mark.parametrize(
    ("entry", "talk", "is_chosen"),
    [
        ({"key": ["灯塔"], "matchWholeWords": True}, "我们去灯塔看看", True),
        ({"key": ["NERV"], "matchWholeWords": True}, "他在NERV工作", True),
        ({"key": ["cat"], "matchWholeWords": True}, "a category", False),
        ({"key": ["cat"]}, "a CATegory", True),
        ({"key": ["Rose"], "caseSensitive": True}, "he rose", False),
        ({"key": "fog, mist"}, "some mist", True),
        ({"key": ["/gr[ae]y (gull|tern)/i"]}, "a Grey tern", True),
        ({"key": ["a.c"], "use_regex": True, "extensions": {"position": 0}}, "abc", False),
        ({"key": ["fog|mist"], "use_regex": True}, "mist", True),
        ({"key": ["/(/"]}, "/(/", True),
        ({"key": ["fog"], "disable": True}, "fog", False),
        ({"key": ["fog"], "keysecondary": ["x"], "selective": False}, "fog", True),
        *[
            ({"key": ["fog"], "keysecondary": ["sea", "moor"], "selectiveLogic": logic}, talk, verdict == "y")
            for logic, verdicts in enumerate(["nyy", "yyn", "ynn", "nny"])
            for talk, verdict in zip(["fog", "sea fog", "sea fog, moor"], verdicts, strict=True)
        ],
    ],
)
def test_keys(entry, talk, is_chosen):
    assert chosen([entry], talk) == ["0"] * is_chosen


def test_depth_order_budget_and_recursion():
    assert chosen([{"key": ["fog"]}, {"key": ["fog"], "scanDepth": 3}], "fog", "a", "b") == ["1"]
    entries = [{"key": ["fog"], "order": order, "content": f"{order} " * 12} for order in (30, 10, 20)]
    assert [each[:2] for each in chosen(entries, "fog")] == ["10", "20", "30"]
    assert [each[:2] for each in chosen(entries, "fog", token_budget=22)] == ["20", "30"]
    chain = [{"key": ["fog"], "content": "bell"}, {"key": ["bell"]}, {"key": ["bell"], "excludeRecursion": True}]
    assert (chosen(chain, "fog"), chosen(chain, "fog", recursive_scanning=True)) == (["bell"], ["bell", "1"])
    assert chosen([{"key": ["x"]}, {"key": ["x"], "keysecondary": ["y"]}], "fog", related=[0, 1]) == ["0"]


def test_no_pattern_can_hang_a_turn():
    """Left to run, each of these would outlast the test run."""
    patterns = ["/(a|aa)+$/", "/^(a*)*\\1b$/", "/((a{999}){999}){999}/", "/(?R)/", "/(x+x+)+y/"] * 40
    assert chosen([*({"key": [each]} for each in patterns), {"key": ["fog"]}], "a" * 2000 + "x" * 1000 + " fog") == [
        "200"
    ]


def test_macros():
    text = (
        "{{Char}} {{user}} {{user2}} {{// x}}{{reverse:ba}} {{pick:{{char}},{{char}}}} {{roll:1}} {{moon}} {{original}}"
    )
    assert macros.expand([text], char="Wren", user="A\\1") == ["Wren A\\1 A\\1 2 ab Wren 1 {{moon}} "]
    assert macros.expand("{{random:a,b}}", char="", user="") in ("a", "b")
