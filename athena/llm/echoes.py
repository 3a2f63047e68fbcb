"""Recognising what a request showed the model, when it comes back in a reply or a refusal."""

import re
from itertools import groupby

from athena.core.text import storable
from athena.llm.types import Request

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|([nrt])|)")
# A stretch too long to be shared by chance.
_STRETCH = re.compile(r"(?=([ -~]{12}|[^ -~].{3}))", re.S)
_IN_QUOTES = re.compile(r"""["'`“‘「](?=([^"'`”’」]*)["'`”’」])""")


def passages(request: Request) -> list[str]:
    """What people and tools wrote. A chat message is one line of the prompt, in which it stands JSON-escaped."""
    results = (result for exchange in request.exchanges for result in exchange.results)
    return [unescaped(passage) for passage in (*request.user.split("\n"), *results)]


def unescaped(text: str) -> str:
    """Undo JSON's escapes, however many times they were made. Only for comparing: backslashes are lost."""
    return storable(_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " " if found[2] else "", text))


def without_quotes(refusal: str, request: Request) -> str:
    """A refusal is kept for longer than the chat that it may quote, so it must hold none of it."""
    own = (call.arguments for exchange in request.exchanges for call in exchange.reply.tool_requests)
    chat, words = " ".join([*passages(request), *map(unescaped, own)]), unescaped(refusal)
    pieces = [*_STRETCH.finditer(words), *_IN_QUOTES.finditer(words)]
    quoted = {at for each in pieces if re.search(r"\w", each[1]) and each[1] in chat for at in range(*each.span(1))}
    runs = groupby(range(len(words)), quoted.__contains__)
    return "".join("…" if is_quoted else "".join(words[at] for at in run) for is_quoted, run in runs)
