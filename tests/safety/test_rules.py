import pytest

from athena.safety import policy, rules
from athena.safety.answers import plain_answer
from athena.safety.rules import Level
from athena.safety.verdicts import Call, judge
from personas.errors import InvalidFile

RULES = rules.parse(
    """
tools:
  safe: [notes, memory_read, vault]
  confirm: [browser_action, send_message]
  forbidden: [credential_access, System_Modify]
  dangerous_patterns:
    - {pattern: "rm -rf", action: confirm}
    - {pattern: "DROP TABLE", action: forbid}
    - format
    - 删库
""",
    file="safety.yaml",
)


@pytest.mark.parametrize(
    ("call", "owner", "guest"),
    [
        (Call("notes"), "ALLOWED", "ALLOWED"),
        (Call("recall", categories=frozenset({"memory_read"})), "ALLOWED", "ALLOWED"),
        (Call("click", categories=frozenset({"browser_action"})), "NEED_CONFIRMATION", "UNAUTHORIZED"),
        (Call("vault", categories=frozenset({"credential_access"})), "FORBIDDEN", "FORBIDDEN"),
        (Call("system_modify"), "FORBIDDEN", "FORBIDDEN"),
        (Call("from_a_plugin"), "NEED_CONFIRMATION", "UNAUTHORIZED"),
        (Call("built_in", default_level=Level.SAFE), "ALLOWED", "ALLOWED"),
        (Call("send_message", {"text": "drop table"}, is_speech_here=True), "ALLOWED", "ALLOWED"),
        (Call("notes", {"path": "format.md"}, is_read_only_builtin=True), "ALLOWED", "ALLOWED"),
    ],
)
def test_verdicts(call, owner, guest):
    assert [judge(RULES, call, role=role).code for role in ("owner", "guest")] == [owner, guest]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"a": "sudo RM \t -RF /"}, "NEED_CONFIRMATION"),
        ({"a": {"b": ["rm", "-rf"]}}, "NEED_CONFIRMATION"),
        ({"a": "ｒｍ -r\u200bf"}, "NEED_CONFIRMATION"),
        ({"a": "请format一下"}, "NEED_CONFIRMATION"),
        ({"a": "马上删 库"}, "NEED_CONFIRMATION"),
        ({"a": "x;drop\ntable y"}, "FORBIDDEN"),
        ({"a": "information for material on the farm -rf"}, "ALLOWED"),
        ({"format": "plain"}, "ALLOWED"),
    ],
)
def test_patterns_match_values_from_the_start_of_a_word(arguments, code):
    assert judge(RULES, Call("notes", arguments), role="owner").code == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tools:\n  forbiden: [a]", "line 2: unknown key `forbiden`"),
        ("tools:\n  safe:\n  - a\n  - b: c", "line 4: each item of `safe` must be text"),
        ("tools:\n  forbidden: a, b", "line 2: 'a, b' is not the name"),
        ("tools:\n  dangerous_patterns:\n  - pattern: x\n    action: allow", "line 4: `action` must be"),
        ("tools:\n  dangerous_patterns:\n  - action: confirm", "line 3: `pattern` is missing"),
        ("interception:\n  silent: false", "line 2: `silent` can only be true"),
        ("", "is empty"),
    ],
)
def test_an_invalid_file_names_its_line_and_cause(text, message):
    with pytest.raises(InvalidFile, match=message):
        rules.parse(text, file="safety.yaml")


def test_the_last_good_file_stays_in_force(db, settings):
    settings.ATHENA_SAFETY_FILE.write_text("tools: {forbidden: [file_read]}")
    assert policy.in_force().problem == ""
    for spoil in (lambda: settings.ATHENA_SAFETY_FILE.write_text("tools: ["), settings.ATHENA_SAFETY_FILE.unlink):
        spoil()
        assert policy.in_force().rules.levels == {"file_read": Level.FORBIDDEN}
        assert "safety.yaml" in policy.in_force().problem


@pytest.mark.parametrize(
    ("answer", "texts"),
    [
        (
            "yes",
            [
                "yes",
                "Yes, please!",
                "@Iris ok",
                "yes Iris",
                "go ahead.",
                "好的",
                "确认！",
                "嗯嗯，可以",
                "是的",
                "ＯＫ",
            ],
        ),
        ("no", ["no", "No, don't.", "不要", "算了吧", "不行"]),
        (
            None,
            [
                "yes?",
                "yes but wait",
                "yesterday",
                "not ok",
                "好吗",
                "不确定",
                "是不是",
                "对了",
                "行了行了",
                "@bob yes",
                "<@12> ok",
                "你好",
                "please",
                "Iris",
                "",
            ],
        ),
    ],
)
def test_only_a_plain_answer_counts(answer, texts):
    assert {text: plain_answer(text, her_names=["Iris"]) for text in texts} == dict.fromkeys(texts, answer)
