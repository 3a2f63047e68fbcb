"""Reading tool calls that a model wrote as text, in its own markup, because its server has no parser for it."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from athena.llm import echoes
from athena.llm.schemas import parameters_of, wire_name
from athena.llm.types import Request, ToolRequest

UNREADABLE_CALL = "unreadable_call"

Call = tuple[str, dict[str, Any]]
Reading = tuple[list[Call], int]  # and where in the text they end

_BAR = r"[\s|｜‖│]"
_SPACE = rf"(?:{_BAR}{{0,8}}DSML{_BAR}{{0,8}}|\w{{1,20}}:)?"  # DeepSeek's namespace, or one such as minimax:
_NAME = r"(?:functions\.)?(?P<name>[\w.-]{1,80})"
_NAMED = r"""(?:\s*=|\s+name\s*=)\s*["']?"""
_WRAPPER = rf"{_SPACE}(?:tool[_-]?calls?|tool_use|function_?calls?)"


def _token(words: str) -> str:
    return rf"<{_BAR}{{1,4}}{words.replace('_', '[_▁ ]')}{_BAR}{{1,4}}>"


SYNTAX = re.compile(
    rf"</?{_BAR}{{0,8}}DSML|</?{_WRAPPER}\b|</?arg_(?:key|value)>|\[/?(?:TOOL_CALLS?|TOOL_REQUEST|ARGS)\]"
    rf"|<{_SPACE}(?:function|invoke|parameter){_NAMED}|</{_SPACE}(?:function|invoke|parameter)>|to=functions\."
    r"|<\s?[|｜‖│]{1,2}\s?[\w▁]{0,20}(?:tool|function|channel|constrain|python_|action)",
    re.I,
)
# With no markup around them: JSON, and Llama's Python.
_BARE = re.compile(
    rf'\{{\s*(?:"type"\s*:\s*"function"\s*,\s*)?"name"\s*:\s*"{_NAME}"\s*,\s*"(?:arguments|parameters)"'
    r"|\[(?P<function>[\w-]{1,80})\((?:\w+\s*=|\)\])"
)
_NOTHING = re.compile(r"\s*(?:```\w*)?\s*\[?\s*")
_PARAMETER = re.compile(
    rf"<{_SPACE}parameter{_NAMED}(?P<key>[^\"'<>]+)(?P<attributes>[^<>]*)>(?P<value>.*?)"
    rf"(?=</{_SPACE}parameter\s*>|<{_SPACE}parameter{_NAMED}|\Z)",
    re.S | re.I,
)
_PAIR = re.compile(r"<arg_key>(?P<key>[^<]*)</arg_key>(?P<attributes>\s*)<arg_value>(?P<value>.*?)</arg_value>", re.S)
_ELEMENT_END = re.compile(rf"</{_SPACE}(?:function|invoke|tool_call)\s*>", re.I)
_JSON = json.JSONDecoder(strict=False)  # models leave line breaks in their strings
_FENCE = r"\s*(?:```(?:json)?\s*)?"


class _Untyped(str):
    """A value that markup gave as text. The tool's schema says what it is."""


def read(text: str, request: Request) -> tuple[str, list[ToolRequest]]:
    """The text before any markup, and the calls. If one cannot be read, or only repeats someone else's, none runs."""
    tools = {name: tool for tool in request.tools for name in _names(tool)}
    start = _start(text, tools)
    if start is None:
        return text, []
    try:
        calls = list(_calls(text, start))
    except (ValueError, TypeError, SyntaxError, RecursionError):
        calls = []
    if not calls or any(_is_quoted(call, request) for call in calls):
        return text[:start], [ToolRequest(name=UNREADABLE_CALL, arguments=text[start:])]
    return text[:start], [
        ToolRequest(name=name, arguments=json.dumps(_typed(arguments, tools.get(name)), ensure_ascii=False))
        for name, arguments in calls
    ]


def _names(tool: dict[str, Any]) -> tuple[str, str]:
    return tool["function"]["name"], wire_name(tool["function"]["name"])


def _start(text: str, tools: dict[str, Any]) -> int | None:
    """Bare JSON in the middle of a text is a call only if it names one of her tools."""
    starts = [found.start() for found in [SYNTAX.search(text)] if found]
    for bare in _BARE.finditer(text):
        if (bare["name"] or bare["function"]) in tools or _NOTHING.fullmatch(text, 0, bare.start()):
            return min([bare.start(), *starts])
    return min(starts, default=None)


def _calls(text: str, position: int) -> Iterator[Call]:
    """From left to right, so that markup inside an argument stays a part of that argument."""
    while openings := [(found, reader) for opening, reader in _FORMS if (found := opening.search(text, position))]:
        found, reader = min(openings, key=lambda each: each[0].start())
        calls, position = reader(found)
        yield from calls


def _element(opening: re.Match[str]) -> Reading:
    """One that was not closed may have been cut off, so it is not read."""
    text = opening.string
    if text[opening.end() :].lstrip().startswith("{"):
        return _named_json(opening)
    if not (end := _ELEMENT_END.search(text, opening.end())):
        raise ValueError
    body, arguments = text[opening.end() : end.start()], {}
    for found in list(_PARAMETER.finditer(body)) or _PAIR.finditer(body):
        value = found["value"].removeprefix("\n").removesuffix("\n")
        is_json = 'string="false"' in found["attributes"]
        arguments[found["key"].strip()] = _parsed(value) if is_json else _Untyped(value)
    if body.strip() and not arguments:
        raise ValueError
    return [(opening["name"], arguments)], end.end()


def _named_json(opening: re.Match[str]) -> Reading:
    text = opening.string
    arguments, end = _JSON.raw_decode(text, text.index("{", opening.end()))
    return [(opening["name"], arguments)], end


def _whole_json(opening: re.Match[str]) -> Reading:
    value, end = _JSON.raw_decode(opening.string, opening.end())
    calls = []
    for each in value if isinstance(value, list) else [value]:
        match each.get("function", each) if isinstance(each, dict) else None:
            case {"name": str(name), **rest}:
                arguments: Any = rest.get("arguments", rest.get("parameters", rest.get("input"))) or {}
                calls.append((name, dict(_JSON.decode(arguments) if isinstance(arguments, str) else arguments)))
            case _:
                raise ValueError
    return calls, end


def _python(opening: re.Match[str]) -> Reading:
    end, calls = opening.string.rindex(")]") + 2, []
    listed = ast.parse(opening.string[opening.end() : end], mode="eval").body
    for each in getattr(listed, "elts", [None]):
        if not isinstance(each, ast.Call) or each.args:
            raise ValueError
        calls.append((ast.unparse(each.func), {str(word.arg): _literal(word.value) for word in each.keywords}))
    return calls, end


def _literal(node: ast.expr) -> Any:
    """Through JSON, which refuses the sets and bytes that Python allows."""
    return json.loads(node.id if isinstance(node, ast.Name) else json.dumps(ast.literal_eval(node)))


# How a call begins, and what reads the rest of it.
_OPENINGS: list[tuple[str, Callable[[re.Match[str]], Reading]]] = [
    # Qwen, Llama 3.1, DeepSeek's DSML, MiniMax, Claude
    (rf"<{_SPACE}(?:function|invoke){_NAMED}{_NAME}[\"']?\s*>", _element),
    # GLM
    (rf"<tool_call>\s*{_NAME}(?=\s*(?:<arg_key>|</tool_call>|\{{))", _element),
    # DeepSeek V3 and R1
    (rf"{_token('tool_call_begin')}\s*function{_token('tool_sep')}{_NAME}{_FENCE}(?=\{{)", _named_json),
    # DeepSeek V3.1, Kimi
    (
        rf"{_token('tool_call_begin')}\s*{_NAME}(?::\d+)?\s*{_token('tool_(?:sep|call_argument_begin)')}\s*(?=\{{)",
        _named_json,
    ),
    # Mistral
    (rf"\[TOOL_CALLS\]\s*{_NAME}(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?\s*(?=\{{)", _named_json),
    # gpt-oss
    (r"to=functions\.(?P<name>[\w.-]{1,80})[^{}]{0,80}(?=\{)", _named_json),
    # Hermes, older Mistral, Llama 3
    (rf"(?:<\|?{_WRAPPER}\|?>|\[TOOL_(?:CALLS?|REQUEST)\]|<\|python_tag\|>){_FENCE}(?=\[?\s*\{{)", _whole_json),
    (r'(?=\{\s*"(?:name"\s*:|type"\s*:\s*"function"))', _whole_json),
    # Llama 3.2 and 4
    (r"(?=\[[\w-]{1,80}\((?:\w+\s*=|\)))", _python),
]
_FORMS = [(re.compile(opening, re.I), reader) for opening, reader in _OPENINGS]


def _typed(arguments: dict[str, Any], tool: dict[str, Any] | None) -> dict[str, Any]:
    properties = parameters_of(tool)["properties"] if tool else {}

    def is_text(name: str) -> bool:
        schema = properties.get(name, {"type": "string"})
        return any(each["type"] == "string" for each in schema.get("anyOf", [schema]))

    return {
        name: _parsed(value) if isinstance(value, _Untyped) and not is_text(name) else value
        for name, value in arguments.items()
    }


def _parsed(value: str) -> Any:
    """What cannot be parsed stays text, and the tool's own check then tells the model so."""
    with suppress(ValueError, RecursionError):
        return _JSON.decode({"True": "true", "False": "false", "None": "null"}.get(value.strip(), value))
    return value


def _is_quoted(call: Call, request: Request) -> bool:
    """Whether one message or tool result holds markup with this name and these values, in whatever spelling."""
    wanted = [_letters(call[0]), *map(_letters, _values(call[1]))]
    marked = (each for each in echoes.passages(request) if SYNTAX.search(each) or _BARE.search(each))
    return any(all(each in passage for each in wanted) for passage in map(_letters, marked))


def _values(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [each for inner in (value.values() if isinstance(value, dict) else value) for each in _values(inner)]
    return [] if value is None else [str(value)]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", echoes.unescaped(text)).casefold()
