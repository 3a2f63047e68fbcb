"""A Satori message's elements, as a member reads them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from channels_app.platforms import notes
from channels_app.platforms.interface import Link, Media, Said
from channels_app.platforms.qq import cards, faces
from channels_app.platforms.qq.parts import Forward
from channels_app.platforms.satori import ON_QQ
from channels_app.platforms.satori.content import Element

_MEDIA = {"img": "image", "image": "image", "mface": "sticker", "audio": "voice", "video": "video", "file": "file"}


class Reading:
    """Of one message. `name_of` takes a person's id, and `address_of` a file's."""

    def __init__(
        self, link: Link, heading: Said, her: str, name_of: Callable[[str], str], address_of: Callable[[str], str]
    ) -> None:
        self.link, self.heading, self.her, self.name_of, self.address_of = link, heading, her, name_of, address_of
        self.platform = her.partition("/")[0]
        self.mentions: dict[str, str] = {}
        self.media: list[Media] = []
        self.nameless: list[str] = []

    def said(self, elements: Iterable[Element]) -> Said:
        text = self._words(elements)
        return replace(
            self.heading,
            text=text if text.strip() or self.media else notes.UNREADABLE,
            mentions_her=self.mentions.pop(self.her, None) is not None,
            mentions=self.mentions,
            media=self.media,
        )

    def _words(self, elements: Iterable[Element]) -> str:
        return "".join(map(self._word, elements))

    def _word(self, element: Element) -> str:
        tag, attributes, children = element
        match tag.rpartition(":")[2]:  # a platform's own elements have its name in front
            case "text" | "br":
                return attributes.get("text", "\n")
            case "at":
                return self._mention(attributes)
            case "sharp":
                return f"#{attributes.get('name') or attributes.get('id')}"
            case "emoji" | "face" if self.platform in ON_QQ:
                return faces.written(attributes.get("id"), name=attributes.get("name", ""))
            case "emoji" | "face":
                return f"[{attributes.get('name') or 'emoji'}]"
            case "p":
                return f"{self._words(children)}\n"
            case "quote":
                words = self._apart(children) if children else ""
                self.heading = replace(
                    self.heading, quotes=attributes.get("id") or self.heading.quotes, quoted_text=words
                )
            case "a":
                words, address = self._words(children), attributes.get("href", "")
                if words not in ("", address):
                    self.media.append(notes.titled("card", words, address=address))
                return words or address
            case "message" if "forward" in attributes:
                self.media.append(notes.forwarded(self._lines(element)))
            case "forward":
                self.media.append(notes.forwarded([]))
            case "json":
                card = cards.from_json(attributes.get("data"))
                lines = [notes.Line("", each) for each in card.preview] if isinstance(card, Forward) else []
                self.media.append(notes.forwarded(lines) if isinstance(card, Forward) else card)
            case kind if kind in _MEDIA:
                is_named = kind in ("file", "mface")
                note = next(filter(None, map(attributes.get, ("title", "name", "summary"))), "") if is_named else ""
                source = self.address_of(attributes.get("src") or attributes.get("url") or "")
                self.media.append(Media(_MEDIA[kind], note, self.link.fetcher(source)))
            case "author" | "message" if tag == "author" or not children:
                pass
            case kind:
                return self._words(children) or f"[{notes.one_line(kind, 40)}]"
        return ""

    def _mention(self, attributes: dict[str, str]) -> str:
        if not attributes.get("id"):
            return self.link.mention(
                False, attributes.get("name") or attributes.get("role") or attributes.get("type") or "all"
            )
        person = f"{self.platform}/{attributes['id']}"
        name = notes.plain_name(attributes.get("name") or self.name_of(person))
        if not name and person != self.her:
            self.nameless.append(person)
        self.mentions[person] = name or attributes["id"]
        return self.link.mention(person == self.her, self.mentions[person])

    def _apart(self, elements: list[Element]) -> str:
        """A message inside this one, whose mentions and media are not this one's."""
        said = Reading(self.link, self.heading, self.her, self.name_of, self.address_of).said(elements)
        return notes.in_words(said.text, said.media)

    def _lines(self, log: Element) -> list[notes.Line]:
        lines = []
        for message in (each for each in log.children if each.tag == "message"):
            name = next((each.attributes.get("name", "") for each in message.children if each.tag == "author"), "")
            inner = next((each for each in (message, *message.children) if "forward" in each.attributes), None)
            text = "[forward]" if inner else self._apart(message.children)
            lines.append(notes.Line(name, text, self._lines(inner) if inner else ()))
        return lines
