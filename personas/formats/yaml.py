"""YAML as its author wrote it: every scalar stays text (`no`, `+3`, `2010-08-01`), and every value knows its line."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.representer import SafeRepresenter

from athena.core.phrases import phrase
from athena.core.text import MAX_NESTING, storable
from personas.errors import InvalidFile

MAX_EXPANDED_CHARACTERS = 1_000_000
_NULLS = {"", "~", "null", "Null", "NULL"}
_HARD_TO_SEE = {
    "\t": phrase("Indent with spaces, not tabs"),
    "\xa0": phrase("There is a no-break space here or just above; type an ordinary one"),
    "：": phrase("After a key, use : and a space, not the full-width ："),
    "```": phrase("Remove the ``` lines around it"),
}


@dataclass(frozen=True)
class Node:
    file: str
    line: int
    value: "str | list[Node] | dict[str, Node] | None"
    name: str = phrase("the file")
    size: int = field(default=1, repr=False)  # in characters, with aliases expanded

    def error(self, cause: str) -> InvalidFile:
        return InvalidFile(cause, file=self.file, line=self.line)

    def text(self) -> str:
        if isinstance(self.value, list | dict):
            raise self.error(phrase("{} must be text. If it holds a colon or brackets, put it in quotes.", self.name))
        return (self.value or "").strip()

    def items(self) -> list["Node"]:
        """A list's items. A lone value where a list belongs is a list of one."""
        found = self.value if isinstance(self.value, list) else [self]
        return [item for item in found if item.value is not None]

    def texts(self) -> list[str]:
        return [item.text() for item in self.items() if item.text()]

    def mapping(self) -> dict[str, "Node"]:
        if isinstance(self.value, str | list):
            raise self.error(phrase("{} must be a set of `key: value` lines.", self.name))
        return self.value or {}

    def __getitem__(self, key: str) -> "Node":
        """A key's value in any letter case, or an empty node."""
        found = (node for name, node in self.mapping().items() if name.lower() == key)
        return next(found, Node(self.file, self.line, None, f"`{key}`"))

    def number(self, low: float, high: float) -> float | None:
        if not self.text():
            return None
        try:
            if low <= (number := float(self.text())) <= high:
                return number
        except ValueError:
            pass
        raise self.error(phrase("{} must be a number from {:g} to {:g}, not {!r}.", self.name, low, high, self.text()))

    def allow_only(self, *keys: str) -> None:
        for name, node in self.mapping().items():
            if name.lower() not in keys:
                raise node.error(phrase("unknown key `{}`. The keys here are: {}.", name, ", ".join(keys)))

    def plain(self) -> Any:
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value


def load(text: str, *, file: str) -> Node:
    try:
        return _Reader(file, YAML(typ="safe", pure=True).parse(text)).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = phrase("not valid YAML: {}", error.problem)
        if error.context and error.context_mark:
            cause = phrase("{} ({} that starts on line {})", cause, error.context, error.context_mark.line + 1)
        nearby = "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]) if mark else ""
        for sign, advice in _HARD_TO_SEE.items():
            cause = phrase("{}. {}", cause, advice) if sign in nearby else cause
        raise InvalidFile(cause, file=file, line=mark.line + 1 if mark else None) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InvalidFile(phrase("holds a control character that YAML does not allow."), file=file, line=line) from None
    except (YAMLError, AssertionError, ValueError) as error:
        raise InvalidFile(phrase("not valid YAML: {}", error), file=file) from None


def dump(value: dict[str, Any]) -> str:
    """Text of several lines is written as a block, unless it would not be read back the same."""

    class Blocks(SafeRepresenter):
        def represent_str(self, data: str) -> Any:
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)

    Blocks.add_representer(str, Blocks.represent_str)
    writer = YAML(typ="safe", pure=True)
    writer.Representer, writer.default_flow_style, writer.width = Blocks, False, 100_000
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(value, written := io.StringIO())
    with suppress(InvalidFile):
        if load(written.getvalue(), file="").plain() == value:
            return written.getvalue()
    escaped = json.dumps(value, ensure_ascii=False, indent=2)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", escaped) + "\n"


class _Reader:
    """Builds nodes from the parser's events, so that limits apply before anything is expanded."""

    def __init__(self, file: str, stream: Iterator[Any]) -> None:
        self.file = file
        self.stream = stream
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.deepest = 0

    def document(self) -> Node:
        starts = (event for event in self.stream if isinstance(event, events.NodeEvent))
        found = [node for event in starts if (node := self.node(event, phrase("the file"), 0)).value is not None]
        if len(found) > 1:
            raise found[1].error(phrase("a second YAML document starts here. Remove the `---` above it."))
        return found[0] if found else Node(self.file, 1, None)

    def node(self, event: Any, name: str, depth: int, line: int | None = None) -> Node:
        line = line or event.start_mark.line + 1
        here = Node(self.file, line, None, name)
        outer_deepest, self.deepest = self.deepest, depth
        if depth > MAX_NESTING:
            raise here.error(phrase("is nested more than {} levels deep.", MAX_NESTING))
        value, size = self.content(event, here, depth)
        if size > MAX_EXPANDED_CHARACTERS:
            raise here.error(f"its aliases expand to more than {MAX_EXPANDED_CHARACTERS:,} characters.")
        node = Node(self.file, line, value, name, size)
        if event.anchor and not isinstance(event, events.AliasEvent):
            self.anchors[event.anchor] = (node, self.deepest - depth)
        self.deepest = max(self.deepest, outer_deepest)
        return node

    def content(self, event: Any, here: Node, depth: int) -> tuple[Any, int]:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise here.error(phrase("`*{}` is read as an alias. If it is text, put it in quotes.", event.anchor))
            target, height = self.anchors[event.anchor]
            self.deepest = depth + height
            if self.deepest > MAX_NESTING:
                raise here.error(phrase("is nested more than {} levels deep.", MAX_NESTING))
            return target.value, target.size
        if event.ctag is not None and not str(event.tag).startswith("tag:yaml.org,2002:"):
            raise here.error(phrase("a value that starts with `!` is read as a tag. Put it in quotes."))
        if isinstance(event, events.ScalarEvent):
            is_null = event.style is None and event.value in _NULLS
            return None if is_null else storable(event.value), len(event.value) + 1
        if isinstance(event, events.SequenceStartEvent):
            items = [self.node(inner, phrase("each item of {}", here.name), depth + 1) for inner in self.children()]
            return items, 1 + sum(item.size for item in items)
        pairs = self.pairs(depth + 1)
        return pairs, 1 + sum(len(key) + item.size for key, item in pairs.items())

    def pairs(self, depth: int) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for event in self.children():
            key = self.node(event, "a key", depth)
            value = self.node(next(self.stream), f"`{key.text()}`", depth, key.line)
            if key.text() == "<<":
                for source in reversed(value.items()):
                    merged |= source.mapping()
            elif key.text() in own:
                raise key.error(phrase("`{}` is already set on line {}.", key.text(), own[key.text()].line))
            else:
                own[key.text()] = value
        return merged | own

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event
