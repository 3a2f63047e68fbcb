from collections import Counter

import pytest

from personas.formats import lorebooks
from personas.formats.json_files import Loose
from personas.lore import macros
from personas.lore.activation import Line
from personas.lore.selection import EntryInBook, choose


def chosen(entries, *talk, tokens=1000, related=(), **book):
    """Entries are World Info's, and each one's content defaults to its number. A line that starts with > is hers."""
    listed = {str(number): {"content": str(number)} | each for number, each in enumerate(entries)}
    read = lorebooks.read(Loose({"entries": listed, **book}, "book"))
    shelf = [EntryInBook(each, "book") for each in read.entries]
    lines = [Line(text, number, text.startswith(">")) for number, text in enumerate(talk, 1)]
    found = choose(shelf, lines, unread=1, related=related, tokens=tokens, budgets={"book": read.tokens})
    return [each.content for each in found]


def over_many_messages(entries):
    return Counter(text for number in range(400) for text in chosen(entries, f"fog {number}"))


@pytest.mark.parametrize(
    ("entry", "talk", "is_chosen"),
    [
        ({"key": ["灯塔"], "matchWholeWords": True}, "我们去灯塔看看", True),
        ({"key": ["NERV"], "matchWholeWords": True}, "他在NERV工作", True),
        ({"key": ["cat"], "matchWholeWords": True}, "a category", False),
        ({"key": ["кот"], "matchWholeWords": True}, "который скот", False),
        ({"key": ["кот"], "matchWholeWords": True}, "который Кот?", True),
        ({"key": ["γάτα"], "matchWholeWords": True}, "αγριόγάτα", False),
        ({"key": ["caf"], "matchWholeWords": True}, "café", False),
        ({"key": ["कम"], "matchWholeWords": True}, "कमी", False),
        ({"key": ["タワー"], "matchWholeWords": True}, "タワーへ行く", True),
        ({"key": ["fog"], "scanDepth": 0}, "fog", False),
        ({"key": ["fog"], "probability": 0, "useProbability": False}, "fog", True),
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
    assert (chosen(chain, "fog", recursive_scanning=False), chosen(chain, "fog")) == (["bell"], ["bell", "1"])
    assert chosen([{"key": ["x"]}, {"key": ["x"], "keysecondary": ["y"]}], "fog", related=[0, 1]) == ["0"]


def test_a_chain_runs_until_an_entry_stops_it():
    chain = [{"key": [key], "content": after} for key, after in zip("abcde", "bcdef", strict=True)]
    assert chosen(chain, "a") == list("bcdef")
    chain[1]["preventRecursion"] = True
    assert chosen(chain, "a") == list("bc")
    assert chosen([{"constant": True, "content": "bell"}, {"key": ["bell"]}], "fog") == ["1"]


def test_a_delayed_entry_waits_for_recursion_and_for_its_level():
    delayed = {"key": ["fog"], "delayUntilRecursion": True}
    assert chosen([delayed], "fog", related=[0]) == []
    assert chosen([delayed, {"key": ["fog"]}], "fog") == ["0", "1"]
    rivals = [delayed | {"delayUntilRecursion": level, "group": "g", "groupOverride": level == 2} for level in (2, 1)]
    assert chosen([*rivals, {"key": ["fog"]}], "fog") == ["1", "2"]
    assert chosen([rivals[0], delayed | {"key": ["x"]}, {"key": ["fog"]}], "fog") == ["0", "2"]


def test_a_group_gives_one_entry_by_weight_by_priority_or_by_score():
    fog = {"key": ["fog"], "group": "weather"}
    counts = over_many_messages([fog | {"groupWeight": weight} for weight in (300, 100, 0)])
    assert (counts.total(), 260 < counts["0"] < 340, counts["2"]) == (400, True, 0)
    preferred = [fog | {"groupOverride": order < 9, "order": order} for order in (1, 2, 9)]
    assert over_many_messages(preferred) == {"1": 400}
    scored = [fog | {"useGroupScoring": True, "key": keys} for keys in (["fog"], ["fog", "og"])]
    assert over_many_messages(scored) == {"1": 400}
    assert chosen([fog | {"group": "a, weather", "content": "bell"}, fog | {"key": ["bell"]}], "fog") == ["bell"]


def test_chance_comes_from_the_message():
    counts = over_many_messages(entries := [{"key": ["fog"], "probability": each} for each in (25, 0)])
    assert (70 < counts["0"] < 130, counts["1"], over_many_messages(entries)) == (True, 0, counts)


@pytest.mark.parametrize(
    ("effects", "said", "active"),
    [
        ({"sticky": 4}, "f...f", "yyyny"),
        ({"sticky": 2}, "ff..", "yynn"),  # its key does not renew it
        ({"cooldown": 4}, "fffff", "ynnyn"),
        ({"delay": 4}, "fff", "nny"),
        ({"sticky": 3, "cooldown": 2, "delay": 2}, "fffff", "nyyny"),
    ],
)
def test_timed_effects_count_her_messages_too(effects, said, active):
    talk = [line for each in said for line in ("fog" if each == "f" else "sun", "> yes")]
    found = [chosen([{"key": ["fog"]} | effects], *talk[:end]) for end in range(1, len(talk), 2)]
    assert "".join("y" if each else "n" for each in found) == active


def test_a_sticky_entry_keeps_its_group():
    entries = [{"key": ["fog"], "group": "g", "sticky": 2}, {"key": ["sun"], "group": "g", "groupOverride": True}]
    assert chosen(entries, "fog", "> yes", "sun") == ["0"]


def test_what_is_followed_is_not_listed_as_lost_and_survives_as_a_card():
    entry = {"key": ["a"], "content": "b", "position": 4, "depth": 2, "role": 0, "probability": 50, "group": "g"}
    entry |= {"groupWeight": 5, "sticky": 1, "cooldown": 2, "delay": 3, "delayUntilRecursion": 2}
    book = lorebooks.read(root := Loose({"entries": {"0": entry}}, "book"))
    in_card = lorebooks.as_card_entries(root)
    assert (book.unused, lorebooks.read(Loose({"entries": in_card}, "card"))) == ([], book)
    assert {"group_weight", "delay_until_recursion"} < in_card[0]["extensions"].keys()


@pytest.mark.parametrize(
    ("entry", "position"),
    [
        ({"position": "after_char"}, 1),
        ({"position": 4.0}, 4),
        ({"position": "after_char", "extensions": {"position": 0}}, 0),
    ],
)
def test_positions(entry, position):
    assert lorebooks.read(Loose({"entries": [{"content": "a"} | entry]}, "book")).entries[0].position == position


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
    assert macros.expand("{{roll:2d1+3}}", char="", user="") == "5"
    drawn = [macros.expand(["{{random:a,b}}", "{{pick:a,b}}"], char="", user="", seed=str(each)) for each in range(20)]
    assert [len(set(each)) for each in zip(*drawn, strict=True)] == [2, 1]
    assert macros.expand("{{random:a,b}}", char="", user="") in ("a", "b")
