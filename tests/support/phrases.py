"""Every English phrase that a model can be shown, and so that a catalogue must hold."""

import ast
from pathlib import Path

from athena.core import language
from channels_app.connections import abilities
from channels_app.models import Attachment
from channels_app.platforms.description import Ability
from channels_app.platforms.registry import platforms
from memory.models import Memory, Timer
from personas import mood
from personas.formats import native

ROOT = Path(__file__).parents[2]
PACKAGES = ("athena", "personas", "memory", "channels_app")


def sources():
    return [file for package in PACKAGES for file in (ROOT / package).rglob("*.py") if "migrations" not in file.parts]


def templates():
    return [file for folder in ("prompt", "memory", "tools") for file in (ROOT / "templates" / folder).rglob("*.jinja")]


def every_phrase():
    marked = (phrase for file in templates() for phrase in language.PHRASE.findall(file.read_text()))
    written = (phrase for file in sources() for phrase in _written_in(file))
    return list(dict.fromkeys([*marked, *written, *_words_in_data()]))


def _written_in(file):
    tree = ast.parse(file.read_text())
    constants = {ast.unparse(each.targets[0]): each.value for each in tree.body if isinstance(each, ast.Assign)}
    is_a_tool = "tools" in file.relative_to(ROOT).parts
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and is_a_tool:
            yield from language.PHRASE.findall(node.value)
        if not isinstance(node, ast.Call):
            continue
        shown = {"tr": node.args[:1], "tr_phrase": node.args[:1], "Tool": node.args[1:2]}.get(
            ast.unparse(node.func), []
        )
        if is_a_tool and ast.unparse(node.func) == "Field":
            shown = [each.value for each in node.keywords if each.arg == "description"]
        for each in (constants.get(ast.unparse(each), each) for each in shown):
            if isinstance(each, ast.Constant):
                yield each.value


def _words_in_data():
    from athena.mind.turn import tool_calls

    yield from [*tool_calls._REFUSALS.values(), tool_calls._OPERATOR_DECIDES, tool_calls._ONE_AT_A_TIME]
    yield from (mood.in_words(mood.Mood(across / 5, up / 5)) for across in range(-5, 6) for up in range(6))
    yield from [*Memory.Kind.values, *Timer.Purpose.values, *Attachment.Kind.values]
    yield from filter(None, (platform.why_lacks(each) for platform in platforms().values() for each in Ability))
    yield from abilities._NOT_IN.values()
    for file in sorted((ROOT / "personas").glob(f"**/{native.MANNER}")):
        parsed = native.parse({native.SOUL: "I am.", native.MANNER: file.read_text()}, fallback_name="her")
        yield from _keys_in(native.voice_in(parsed.manner))


def _keys_in(value):
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield key.replace("_", " ")
        yield from _keys_in(inner)
