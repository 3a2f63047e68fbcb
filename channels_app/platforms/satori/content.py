"""Satori's message elements. They look like XML, and allow what only an HTML parser puts up with."""

from html.parser import HTMLParser

Element = tuple[str, dict[str, str]]


def elements_of(content: str) -> list[Element]:
    """Flat, with text as an element too, and without what a quote repeats."""
    parser = _Parser(has_quoted_part="</quote>" in content)
    parser.feed(content)
    parser.close()
    return parser.elements


class _Parser(HTMLParser):
    def __init__(self, *, has_quoted_part: bool) -> None:
        super().__init__()
        self.elements: list[Element] = []
        self.has_quoted_part, self.depth = has_quoted_part, 0

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self.depth:
            self.elements.append((tag, {name: value or "" for name, value in attrs}))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_startendtag(tag, attrs)
        self.depth += tag == "quote" and self.has_quoted_part

    def handle_endtag(self, tag: str) -> None:
        self.depth -= tag == "quote" and self.depth > 0
        if tag == "p":
            self.handle_data("\n")

    def handle_data(self, data: str) -> None:
        self.handle_startendtag("text", [("text", data)])
