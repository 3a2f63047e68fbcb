"""The one line that code adds to her question about a held call, so that a yes is a yes to what will run."""

import re
import unicodedata

from athena.core.language import ENGLISH, catalogue, known, tr
from athena.core.text import quoted
from athena.mind.consent.addresses import without_loading_pictures
from channels_app.models import Channel, Person
from channels_app.plain_text import as_plain_text

LONGEST = 1500  # characters. Nobody checks more than this in a chat, so an operator decides
_OPENING = "If you say yes, I will: "
_LINES_READ = 5
_ADDRESS = re.compile(r"[!-~]{1,200}[/.@_-][0-9A-Za-z][!-~]*")


def line_for(deed: str) -> str:
    """The model wrote the arguments, so a picture among them must not load before anyone has said yes."""
    return f"[{tr(_OPENING)}{without_loading_pictures(deed)}]"


def shown(value: object) -> str:
    """On one line, with nothing invisible in it that could hide or reorder the rest."""
    return "".join(
        each.encode("unicode_escape").decode() if unicodedata.category(each) in ("Cf", "Cc") else each
        for each in quoted(value)
    )


def without_imitations(text: str) -> str:
    """She sees the line among her own messages, and must not be able to write one."""
    openings = "|".join(re.escape(catalogue(each).get(_OPENING, _OPENING).strip(":： ")) for each in known())
    imitation = re.compile(rf"[\[【［]\s*(?:{openings}).*", re.I)
    text = imitation.sub("", text)
    plain = as_plain_text(text)  # Markdown's marks inside it would not show
    return (imitation.sub("", plain) if imitation.search(plain) else text).strip()


def language_of(channel: Channel, person: Person) -> str:
    """That in which they have been writing there. Where their lines do not tell, it is hers."""
    theirs = channel.messages.filter(sender__person=person, position__isnull=False, act="").order_by("-position")
    for text in theirs.values_list("text", flat=True)[:_LINES_READ]:
        text = text[:LONGEST]
        for name in channel.persona.names:
            text = text.replace(name, " ")
        characters = len(re.findall("[\u4e00-\u9fff]", text))
        words = len(re.findall("[A-Za-z]{2,}", _ADDRESS.sub(" ", text)))
        if characters > words:
            return "zh"
        if words >= 2:
            return ENGLISH if channel.persona.language == "zh" else channel.persona.language
    return channel.persona.language
