"""Satori's message elements. They look like XML, and allow what only an HTML parser puts up with."""

from html.parser import HTMLParser
from typing import NamedTuple


class Element(NamedTuple):
    tag: str  # `text` for text, which is its attribute `text`
    attributes: dict[str, str]
    children: "list[Element]"


def elements_of(content: str) -> list[Element]:
    """A tag that is never closed has no children."""
    parser = _Parser()
    parser.feed(content)
    parser.close()
    return parser.elements


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.elements: list[Element] = []
        self.open: list[int] = []  # places in `elements`

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append(Element(tag, {name: value or "" for name, value in attrs}, []))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open.append(len(self.elements))
        self.handle_startendtag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        place = next((each for each in reversed(self.open) if self.elements[each].tag == tag), None)
        if place is not None:
            self.elements[place].children.extend(self.elements[place + 1 :])
            del self.elements[place + 1 :], self.open[self.open.index(place) :]

    def handle_data(self, data: str) -> None:
        self.handle_startendtag("text", [("text", data)])
